// Poses are taken four at a time, and only what differs from the four before is worked out again: a probe moves only
// the points under its joint. Points and ties are taken in runs, and a run of ties keeps its largest gaps.
#include "largest_gaps.h"

#include "../common/scratch.h"

enum { RUN = 64, TIE_CORNERS = 6 };

// For each run, the distinct things that it depends on.
typedef struct {
    uint32_t* sources;
    size_t* starts;
} Needs;

typedef struct {
    FourMatrices* matrices;
    Four* weights;
    FourPoints* points;
    Four* run_squares;
    bool *matrix_changed, *run_changed;
    Needs matrices_of_points, runs_of_ties;
    bool weights_changed;
    size_t active_weights; // None from here on is other than 0.
    bool is_first;         // Nothing has been worked out yet.
} Block;

static size_t runs_of(size_t count) { return (count + RUN - 1) / RUN; }

static size_t run_end(size_t run, size_t count) { return (run + 1) * RUN < count ? (run + 1) * RUN : count; }

// Each of `count` rows has `width` indices, and depends on those of `sources` things that they give when divided.
static Needs needs_in(Scratch* scratch, const uint32_t* indices, size_t count, size_t width, uint32_t divisor,
                      size_t sources) {
    Needs needs = {
        .sources = scratch_take(scratch, count * width, sizeof(uint32_t)),
        .starts = scratch_zeros(scratch, runs_of(count) + 1, sizeof(size_t)),
    };
    size_t* last_runs = scratch_zeros(scratch, sources, sizeof(size_t)); // Counted from 1.
    for (size_t run = 0, listed = 0; !scratch->failed && run < runs_of(count); run++) {
        for (size_t at = run * RUN * width; at < run_end(run, count) * width; at++) {
            uint32_t source = indices[at] / divisor;
            if (last_runs[source] <= run) needs.sources[listed++] = source;
            last_runs[source] = run + 1;
        }
        needs.starts[run + 1] = listed;
    }
    return needs;
}

static bool any_changed(const Needs* needs, size_t run, const bool* changed) {
    for (size_t at = needs->starts[run]; at < needs->starts[run + 1]; at++) {
        if (changed[needs->sources[at]]) return true;
    }
    return false;
}

static void load_poses(Block* block, const double* palettes, size_t matrices, const double* morph_weights,
                       size_t weights, size_t poses_left) {
    for (size_t matrix = 0; matrix < matrices; matrix++) {
        Four* entries = (Four*)(block->matrices + matrix);
        const double* own = palettes + matrix * MATRIX_ENTRIES;
        bool changed = load_four(entries, entries, MATRIX_ENTRIES, own, matrices * MATRIX_ENTRIES, poses_left);
        block->matrix_changed[matrix] = changed || block->is_first;
    }
    block->weights_changed = load_four(block->weights, block->weights, weights, morph_weights, weights, poses_left);
    block->active_weights = weights;
    while (block->active_weights && wide_is_zero(block->weights[block->active_weights - 1])) block->active_weights--;
}

// Tells whether the point had to be posed.
static bool pose_point(Block* block, const RigTiedPoints* tied, const RigMorphedPoints* morphed, size_t point) {
    const uint32_t* slots = tied->slots + RIG_INFLUENCES * point;
    bool changed = block->weights_changed && has_morphs(morphed, point);
    for (int lane = 0; lane < RIG_INFLUENCES; lane++) changed |= block->matrix_changed[slots[lane]];
    if (!changed) return false;
    FourPoints unskinned = morphed_point(morphed, point, block->weights, block->active_weights), skinned = {0};
    for (size_t lane = 0; lane < RIG_INFLUENCES; lane++) {
        double weight = tied->influences[RIG_INFLUENCES * point + lane];
        if (weight != 0) add_share(&skinned, weight, transformed(&block->matrices[slots[lane]], unskinned));
    }
    block->points[point] = skinned;
    return true;
}

static void pose_points(Block* block, const RigTiedPoints* tied, const RigMorphedPoints* morphed) {
    for (size_t run = 0; run < runs_of(tied->points); run++) {
        bool changed = false;
        if (block->weights_changed || any_changed(&block->matrices_of_points, run, block->matrix_changed)) {
            size_t end = run_end(run, tied->points);
            for (size_t point = run * RUN; point < end; point++) changed |= pose_point(block, tied, morphed, point);
        }
        block->run_changed[run] = changed;
    }
}

static inline Four squared_gaps(const Block* block, const RigTiedPoints* tied, size_t tie, size_t place) {
    FourPoints gap = block->points[tie];
    size_t first = TIE_CORNERS * tie + 3 * place;
    for (size_t at = first; at < first + 3; at++) add_share(&gap, -tied->shares[at], block->points[tied->corners[at]]);
    return squared_length(gap);
}

static Four largest_of_run(const Block* block, const RigTiedPoints* tied, size_t first, size_t end) {
    Four largest = {0};
    for (size_t tie = first; tie < end; tie++) {
        Four second = squared_gaps(block, tied, tie, 1);
        if (wide_all(wide_at_most(second, largest))) continue; // The other place could only lower it.
        Four first_place = wide_nan_to_infinity(squared_gaps(block, tied, tie, 0));
        largest = wide_max(largest, wide_min(second, first_place));
    }
    return largest;
}

static Four largest_of_block(Block* block, const RigTiedPoints* tied) {
    Four largest = {0};
    for (size_t run = 0; run < runs_of(tied->ties); run++) {
        if (block->run_changed[run] || any_changed(&block->runs_of_ties, run, block->run_changed)) {
            block->run_squares[run] = largest_of_run(block, tied, run * RUN, run_end(run, tied->ties));
        }
        largest = wide_max(largest, block->run_squares[run]);
    }
    return largest;
}

RigStatus rig_largest_gaps(double* squares, double* posed, const RigTiedPoints* tied, const RigMorphedPoints* morphed,
                           const double* palettes, const double* morph_weights, size_t poses, size_t weights) {
    Scratch scratch = {0};
    Block block = {
        .matrices = scratch_zeros(&scratch, tied->matrices, sizeof(FourMatrices)),
        .weights = scratch_zeros(&scratch, weights, sizeof(Four)),
        .points = (FourPoints*)posed,
        .run_squares = scratch_take(&scratch, runs_of(tied->ties), sizeof(Four)),
        .matrix_changed = scratch_take(&scratch, tied->matrices, sizeof(bool)),
        .run_changed = scratch_take(&scratch, runs_of(tied->points), sizeof(bool)),
    };
    block.matrices_of_points = needs_in(&scratch, tied->slots, tied->points, RIG_INFLUENCES, 1, tied->matrices);
    block.runs_of_ties = needs_in(&scratch, tied->corners, tied->ties, TIE_CORNERS, RUN, runs_of(tied->points));
    for (size_t first = 0; !scratch.failed && first < poses; first += WIDE) {
        block.is_first = first == 0;
        load_poses(&block, palettes + first * tied->matrices * MATRIX_ENTRIES, tied->matrices,
                   morph_weights + first * weights, weights, poses - first);
        pose_points(&block, tied, morphed);
        Four largest = largest_of_block(&block, tied);
        for (size_t i = 0; i < WIDE && first + i < poses; i++) squares[first + i] = largest[i];
    }
    return scratch_finish(&scratch);
}
