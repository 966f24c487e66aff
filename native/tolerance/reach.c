#include "reach.h"

enum { NEAR_LEVELS = 16 };             // A node counts for this many ancestors, and for the last with all below it.
static const double LEVER_SLACK = 1.1; // A tile that cannot lengthen a lever by more than this is passed over.

static inline void raise_to(double* figure, Wide values) {
    double largest = wide_largest(wide_nan_to_infinity(values));
    if (largest > *figure) *figure = largest;
}

static inline Wide longest_axis(const Matrix* world) {
    Wide square = wide_max(matrix_column_dot(world, 0, 0), matrix_column_dot(world, 1, 1));
    return wide_sqrt(wide_max(square, matrix_column_dot(world, 2, 2)));
}

// Poses the group from `*start` on, and moves past it. False at the end.
static bool pose_next(Poser* poser, const RigInstants* instants, size_t* start) {
    Group group;
    group_at(&group, instants, *start, WIDE);
    if (!group.count) return false;
    poser_sample(poser, &group);
    poser_compose(poser);
    *start += group.count;
    return true;
}

RigStatus rig_raise_gains(double* gains, double* morph_loads, const RigSkeleton* skeleton, const RigCurves* table,
                          const RigInstants* instants, const int64_t* weight_offsets) {
    Scratch scratch = {0};
    Poser poser = poser_in(&scratch, skeleton, table);
    for (size_t start = 0; !scratch.failed && pose_next(&poser, instants, &start);) {
        for (size_t node = 0; node < skeleton->nodes; node++) {
            raise_to(&gains[node], longest_axis(&poser.worlds[node]));
            int targets = (int)(weight_offsets[node + 1] - weight_offsets[node]);
            if (targets) raise_to(&morph_loads[node], wide_squares(poser.weights + weight_offsets[node], targets));
        }
    }
    return scratch_finish(&scratch);
}

// `bind` is NULL for a rigid tile.
static void raise_by_point(double own_reach[3], const float* bind, const float* position, double weight) {
    double squares[3];
    for (int row = 0; row < 3; row++) {
        double placed = bind ? bind[4 * row + 3] : position[row];
        for (int i = 0; bind && i < 3; i++) placed += (double)bind[4 * row + i] * position[i];
        squares[row] = placed * weight * (placed * weight);
    }
    for (int axis = 0; axis < 3; axis++) {
        double square = squares[(axis + 1) % 3] + squares[(axis + 2) % 3];
        if (square > own_reach[axis] * own_reach[axis]) own_reach[axis] = sqrt(square);
    }
}

void rig_raise_own_reach(double* own_reach, const RigTiles* tiling, const RigShape* shape) {
    for (size_t tile = 0; tile < tiling->tiles; tile++) {
        const int64_t* span = tiling->point_offsets + tiling->tile_patches[tile];
        int lanes = tiling->tile_lanes[tile];
        for (int lane = 0; lane < (lanes ? lanes : 1); lane++) {
            int64_t matrix = tiling->tile_matrices[RIG_INFLUENCES * tile + lane];
            const float* bind = matrix < (int64_t)tiling->joints ? shape->inverse_binds + 12 * matrix : NULL;
            for (int64_t point = span[0]; point < span[1]; point++) {
                double weight = lanes ? shape->influences[RIG_INFLUENCES * point + lane] : 1;
                raise_by_point(own_reach + 3 * matrix_node(tiling, matrix), bind, shape->positions + 3 * point, weight);
            }
        }
    }
}

typedef struct {
    Wide axes[3][3]; // Of unit length.
    Wide reach[3];
    Wide own_radius;
    Wide whole_radius; // No point at or below the node is further from its origin.
} Limb;

static void start_limb(Limb* limb, const Matrix* world, const double* own_reach) {
    Wide gain = longest_axis(world);
    for (int axis = 0; axis < 3; axis++) {
        Wide factor = 1 / wide_max(wide_sqrt(matrix_column_dot(world, axis, axis)), wide_of(1e-300));
        for (int i = 0; i < 3; i++) limb->axes[axis][i] = world->at[i][axis] * factor;
        limb->reach[axis] = gain * own_reach[axis];
    }
    limb->own_radius = limb->whole_radius = wide_max(wide_max(limb->reach[0], limb->reach[1]), limb->reach[2]);
}

// Every node below this one must have had its turn.
static void count_for_ancestors(Limb* limbs, const Matrix* worlds, const int32_t* parents, int32_t node) {
    int32_t above = parents[node];
    for (int level = 1; level <= NEAR_LEVELS && above >= 0; level++, above = parents[above]) {
        Limb* limb = &limbs[above];
        Wide arm[3], squares[3];
        for (int i = 0; i < 3; i++) arm[i] = worlds[node].at[i][3] - worlds[above].at[i][3];
        for (int axis = 0; axis < 3; axis++) {
            Wide along = limb->axes[axis][0] * arm[0] + limb->axes[axis][1] * arm[1] + limb->axes[axis][2] * arm[2];
            squares[axis] = along * along;
        }
        Wide radius = level < NEAR_LEVELS ? limbs[node].own_radius : limbs[node].whole_radius;
        for (int axis = 0; axis < 3; axis++) {
            Wide distance = wide_sqrt(squares[(axis + 1) % 3] + squares[(axis + 2) % 3]);
            limb->reach[axis] = wide_max(limb->reach[axis], distance + radius);
        }
        if (level == 1)
            limb->whole_radius = wide_max(limb->whole_radius, wide_length(arm, 3) + limbs[node].whole_radius);
    }
}

RigStatus rig_raise_axis_reach(double* axis_reach, const RigSkeleton* skeleton, const RigCurves* table,
                               const RigInstants* instants, const double* own_reach) {
    Scratch scratch = {0};
    Poser poser = poser_in(&scratch, skeleton, table);
    size_t nodes = skeleton->nodes;
    Limb* limbs = scratch_take(&scratch, nodes, sizeof(Limb));
    for (size_t start = 0; !scratch.failed && pose_next(&poser, instants, &start);) {
        for (size_t node = 0; node < nodes; node++) start_limb(&limbs[node], &poser.worlds[node], own_reach + 3 * node);
        for (size_t step = nodes; step-- > 0;) {
            int32_t node = skeleton->order[step];
            count_for_ancestors(limbs, poser.worlds, skeleton->parents, node);
            for (int axis = 0; axis < 3; axis++) raise_to(&axis_reach[3 * node + axis], limbs[node].reach[axis]);
        }
    }
    return scratch_finish(&scratch);
}

static void raise_lever(double* lever, const RigTiles* tiling, const RigShape* shape, size_t patch, const Matrix* a,
                        const Matrix* b) {
    Matrix apart;
    matrix_subtract(&apart, a, b);
    Wide square = wide_of(0);
    for (int64_t index = tiling->point_offsets[patch]; index < tiling->point_offsets[patch + 1]; index++) {
        Wide point[3], gap[3];
        shape_point(point, shape, (size_t)index);
        matrix_apply(gap, &apart, point);
        square = wide_max(square, wide_squares(gap, 3));
    }
    raise_to(lever, wide_sqrt(square));
}

RigStatus rig_raise_levers(double* levers, const RigSkeleton* skeleton, const RigCurves* table,
                           const RigInstants* instants, const RigTiles* tiling, const RigShape* shape,
                           const int64_t* tile_sets, size_t sets) {
    (void)sets;
    Scratch scratch = {0};
    Poser poser = poser_in(&scratch, skeleton, table);
    Matrix* matrices = scratch_take(&scratch, tiling->matrices, sizeof(Matrix));
    Ball* balls = scratch_take(&scratch, tiling->patches, sizeof(Ball));
    if (scratch.failed) return scratch_finish(&scratch);
    poser.worlds = matrices + tiling->joints;
    for (size_t patch = 0; patch < tiling->patches; patch++) balls[patch] = patch_ball(tiling, shape, patch);

    for (size_t start = 0; pose_next(&poser, instants, &start);) {
        for (int64_t i = 0; i < (int64_t)tiling->joints; i++) tile_matrix(&matrices[i], tiling, shape, poser.worlds, i);
        for (size_t tile = 0; tile < tiling->tiles; tile++) {
            const int64_t* own = tiling->tile_matrices + RIG_INFLUENCES * tile;
            size_t patch = (size_t)tiling->tile_patches[tile];
            for (int lane = 1; lane < tiling->tile_lanes[tile]; lane++) {
                double* lever = &levers[tile_sets[tile]];
                Wide bound = ball_parting(&balls[patch], &matrices[own[lane]], &matrices[own[0]]);
                if (wide_all(wide_at_most(bound, wide_of(LEVER_SLACK * *lever)))) continue;
                raise_lever(lever, tiling, shape, patch, &matrices[own[lane]], &matrices[own[0]]);
            }
        }
    }
    return scratch_finish(&scratch);
}
