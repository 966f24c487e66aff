#include "point_errors.h"

// A rigid tile has no `lanes`, and follows its first matrix with weight 1.
static inline void skin(Wide moved[3], const Matrix* const* matrices, int lanes, const RigShape* shape, size_t index,
                        const Wide point[3]) {
    matrix_apply(moved, matrices[0], point);
    if (!lanes) return;
    const float* weights = shape->influences + RIG_INFLUENCES * index;
    for (int i = 0; i < 3; i++) moved[i] *= (double)weights[0];
    for (int lane = 1; lane < lanes; lane++) {
        Wide part[3];
        matrix_apply(part, matrices[lane], point);
        for (int i = 0; i < 3; i++) moved[i] += part[i] * (double)weights[lane];
    }
}

void plain_square(Wide* square, const Pair* pair, size_t tile, const size_t* points, size_t count) {
    const Matrix* matrices[2][RIG_INFLUENCES];
    for (int side = 0; side < 2; side++) {
        for (int lane = 0; lane < RIG_INFLUENCES; lane++) {
            matrices[side][lane] = &pair->sides[side].table[pair->tiling->tile_matrices[RIG_INFLUENCES * tile + lane]];
        }
    }
    int lanes = pair->tiling->tile_lanes[tile];
    Wide worst = wide_of(0);
    for (size_t i = 0; i < count; i++) {
        Wide point[3], moved[2][3];
        for (int side = 0; side < 2; side++) {
            shape_point(point, pair->sides[side].shape, points[i]);
            skin(moved[side], matrices[side], lanes, pair->sides[side].shape, points[i], point);
        }
        for (int axis = 0; axis < 3; axis++) point[axis] = moved[ROUNDED][axis] - moved[EXACT][axis];
        worst = wide_max(worst, wide_nan_to_infinity(wide_squares(point, 3)));
    }
    *square = worst;
}

size_t list_active_targets(size_t* targets, const Pair* pair, size_t tile) {
    size_t count = 0, first = (size_t)pair->tiling->first_weights[tile];
    for (size_t target = 0; target < (size_t)pair->tiling->target_counts[tile]; target++) {
        bool idle = true;
        for (const Side* side = pair->sides; side < pair->sides + 2; side++) {
            idle &= wide_is_zero(side->poser.weights[first + target]);
            if (pair->has_middles) idle &= side->earlier_weights[first + target][WIDE - 1] == 0;
        }
        if (!idle) targets[count++] = target;
    }
    return count;
}

// Adds `sign` times the place of each point of a morphed tile, in this group or the one before.
static void add_morphed(Wide (*sums)[3], const Pair* pair, const Side* side, size_t tile, const size_t* targets,
                        size_t active, bool earlier, double sign) {
    const RigTiles* tiling = pair->tiling;
    const Matrix* worlds = earlier ? side->earlier_worlds : side->poser.worlds;
    const Wide* weights = (earlier ? side->earlier_weights : side->poser.weights) + tiling->first_weights[tile];
    int lanes = tiling->tile_lanes[tile];
    Matrix own[RIG_INFLUENCES];
    const Matrix* matrices[RIG_INFLUENCES] = {own, own + 1, own + 2, own + 3};
    for (int lane = 0; lane < (lanes ? lanes : 1); lane++) {
        tile_matrix(&own[lane], tiling, side->shape, worlds, tiling->tile_matrices[RIG_INFLUENCES * tile + lane]);
    }
    int64_t patch = tiling->tile_patches[tile], first = tiling->point_offsets[patch];
    for (int64_t index = first; index < tiling->point_offsets[patch + 1]; index++) {
        Wide point[3], moved[3];
        shape_point(point, side->shape, (size_t)index);
        for (const size_t* target = targets; target < targets + active; target++) {
            int64_t row = tiling->first_deltas[index] + (int64_t)*target * tiling->delta_strides[patch];
            for (int i = 0; i < 3; i++) point[i] += weights[*target] * (double)side->shape->deltas[3 * row + i];
        }
        skin(moved, matrices, lanes, side->shape, (size_t)index, point);
        for (int i = 0; i < 3; i++) sums[index - first][i] += sign * moved[i];
    }
}

// A morphed point is not linear in the pose, so its control point is made from its errors and not from the matrices.
void morphed_square(Wide* square, const Pair* pair, size_t tile, const size_t* targets, size_t active) {
    const int64_t* span = pair->tiling->point_offsets + pair->tiling->tile_patches[tile];
    size_t count = (size_t)(span[1] - span[0]);
    Wide errors[2][TILE_POINTS][3];
    for (int earlier = 0; earlier < 2; earlier++) {
        memset(errors[earlier], 0, count * sizeof errors[0][0]);
        if (earlier && !pair->middles[0]) break;
        add_morphed(errors[earlier], pair, &pair->sides[ROUNDED], tile, targets, active, earlier, 1);
        add_morphed(errors[earlier], pair, &pair->sides[EXACT], tile, targets, active, earlier, -1);
    }
    Wide worst = wide_of(0);
    for (size_t point = 0; point < count; point++) {
        Wide error[3];
        for (int i = 0; i < 3; i++) error[i] = control_point(errors[0][point][i], errors[1][point][i], pair->middles);
        worst = wide_max(worst, wide_nan_to_infinity(wide_squares(error, 3)));
    }
    *square = worst;
}
