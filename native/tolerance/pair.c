#include "pair.h"

Side side_in(Scratch* scratch, const RigTiles* tiling, const RigSkeleton* skeleton, const RigCurves* table,
             const RigShape* shape) {
    Side side = {.shape = shape, .poser = poser_in(scratch, skeleton, table)};
    side.earlier_worlds = scratch_take(scratch, tiling->nodes, sizeof(Matrix));
    side.earlier_weights = scratch_take(scratch, tiling->weights, sizeof(Wide));
    side.table = scratch_take(scratch, tiling->matrices, sizeof(Matrix));
    if (scratch->failed) return side;
    memset(side.poser.worlds, 0, tiling->nodes * sizeof(Matrix)); // The first group has these as its earlier ones.
    memset(side.poser.weights, 0, tiling->weights * sizeof(Wide));
    return side;
}

void pair_start(Pair* pair, Scratch* scratch, const RigTiles* tiling, const Side* exact, const Side* rounded) {
    *pair = (Pair){.sides = {*exact, *rounded}, .tiling = tiling};
    pair->is_used = scratch_zeros(scratch, tiling->matrices, sizeof(bool));
    if (scratch->failed) return;
    for (size_t i = 0; i < RIG_INFLUENCES * tiling->tiles; i++) pair->is_used[tiling->tile_matrices[i]] = true;
}

static void pose_side(Pair* pair, Side* side, const Group* group) {
    const RigTiles* tiling = pair->tiling;
    Matrix *earlier = side->poser.worlds, *worlds = side->table + tiling->joints;
    side->poser.worlds = side->earlier_worlds;
    side->earlier_worlds = earlier;
    memcpy(side->earlier_weights, side->poser.weights, tiling->weights * sizeof(Wide));
    poser_sample(&side->poser, group);
    poser_compose(&side->poser);

    WideMask middles = pair->middles;
    if (!pair->has_middles) memcpy(worlds, side->poser.worlds, tiling->nodes * sizeof(Matrix));
    for (size_t node = 0; pair->has_middles && node < tiling->nodes; node++) {
        for (int row = 0; row < 3; row++) {
            const Wide *now = side->poser.worlds[node].at[row], *before = earlier[node].at[row];
            for (int i = 0; i < 4; i++) worlds[node].at[row][i] = control_point(now[i], before[i], middles);
        }
    }
    for (size_t joint = 0; joint < tiling->joints; joint++) {
        if (pair->is_used[joint]) tile_matrix(&side->table[joint], tiling, side->shape, worlds, (int64_t)joint);
    }
}

// A group does not end on a middle, whose panel would lack its end.
static void next_group(Pair* pair, Group* group, const RigInstants* instants, const uint8_t* middles, size_t start) {
    group_at(group, instants, start, WIDE);
    if (middles && group->count == WIDE && middles[start + WIDE - 1]) group_at(group, instants, start, WIDE - 1);
    pair->has_middles = false;
    for (size_t at = 0; at < WIDE; at++) {
        bool is_middle = middles && at < group->count && middles[start + at];
        pair->middles[at] = is_middle ? -1 : 0;
        pair->has_middles |= is_middle;
    }
}

void pair_pose(Pair* pair, Group* group, const RigInstants* instants, const uint8_t* middles, size_t start) {
    next_group(pair, group, instants, middles, start);
    pose_side(pair, &pair->sides[EXACT], group);
    pose_side(pair, &pair->sides[ROUNDED], group);
}
