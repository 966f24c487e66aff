// Most probes leave both joints of a pair as they are in the first pose, and those poses are only counted.
#include "pair_forms.h"

#include "../common/scratch.h"

enum { TILE_BLOCKS = 32 }; // All pairs take this many blocks before the next, so that the matrices stay in cache.

// A joint in the blocks of a tile.
typedef struct {
    uint32_t rows[TILE_BLOCKS];
    uint32_t moved; // A bit for each block.
} Track;

// 1 for each pose of a block, and 0 for a filler.
static Four counted_poses(const RigPoseTable* table, size_t block) {
    const int64_t* numbers = table->numbers + block * WIDE;
    return (Four){numbers[0] >= 0, numbers[1] >= 0, numbers[2] >= 0, numbers[3] >= 0};
}

static inline void add_block(Four sums[FORM_ENTRIES], const FourMatrices* a, const FourMatrices* b, Four counts) {
    for (int row = 0; row < 3; row++) {
        Four gaps[4];
        for (int i = 0; i < 4; i++) gaps[i] = a->at[row][i] - b->at[row][i];
        int entry = 0;
        for (int i = 0; i < 4; i++) {
            Four counted = gaps[i] * counts;
            for (int j = i; j < 4; j++) sums[entry++] += counted * gaps[j];
        }
    }
}

static double total(Four values) { return (values[0] + values[1]) + (values[2] + values[3]); }

static void add_totals(double* form, const Four sums[FORM_ENTRIES]) {
    for (size_t entry = 0; entry < FORM_ENTRIES; entry++) form[entry] += total(sums[entry]);
}

// Fills in the tile that starts at block `first`, and returns how many poses it has.
static double load_tile(Track* tracks, Four counts[TILE_BLOCKS], const RigPoseTable* table, size_t first) {
    double poses = 0;
    for (size_t joint = 0; joint < table->joints; joint++) tracks[joint].moved = 0;
    for (size_t i = 0; i < TILE_BLOCKS && first + i < table->blocks; i++) {
        counts[i] = counted_poses(table, first + i);
        poses += total(counts[i]);
        for (size_t joint = 0; joint < table->joints; joint++) {
            tracks[joint].rows[i] = table->row_of[(first + i) * table->joints + joint];
            tracks[joint].moved |= (uint32_t)(tracks[joint].rows[i] != joint) << i;
        }
    }
    return poses;
}

// Adds the blocks in which either joint has moved, and returns how many poses those have.
static double add_moved(double* form, const RigPoseTable* table, const Track* a, const Track* b, const Four* counts) {
    Four sums[FORM_ENTRIES] = {0}, added = {0};
    for (uint32_t left = a->moved | b->moved; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        add_block(sums, table_row(table, a->rows[i]), table_row(table, b->rows[i]), counts[i]);
        added += counts[i];
    }
    add_totals(form, sums);
    return total(added);
}

RigStatus rig_add_pair_forms(double* forms, const RigPoseTable* table, const uint32_t* pairs, size_t count) {
    Scratch scratch = {0};
    Track* tracks = scratch_take(&scratch, table->joints, sizeof(Track));
    double* added = scratch_zeros(&scratch, count, sizeof(double)); // Poses, for each pair.
    if (scratch.failed) return scratch_finish(&scratch);
    double poses = 0;
    for (size_t first = 0; first < table->blocks; first += TILE_BLOCKS) {
        Four counts[TILE_BLOCKS];
        poses += load_tile(tracks, counts, table, first);
        for (size_t pair = 0; pair < count; pair++) {
            const Track *a = &tracks[pairs[2 * pair]], *b = &tracks[pairs[2 * pair + 1]];
            if (a->moved | b->moved) added[pair] += add_moved(forms + pair * FORM_ENTRIES, table, a, b, counts);
        }
    }
    for (size_t pair = 0; pair < count; pair++) {
        Four sums[FORM_ENTRIES] = {0}, unmoved = {poses - added[pair], 0, 0, 0};
        add_block(sums, table_row(table, pairs[2 * pair]), table_row(table, pairs[2 * pair + 1]), unmoved);
        add_totals(forms + pair * FORM_ENTRIES, sums);
    }
    return scratch_finish(&scratch);
}
