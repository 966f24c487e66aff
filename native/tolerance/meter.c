// With palettes P, points p and weights w, and a prime for the rounded model, a point's error is
//
//     Σ w' (P' - P) p'  +  Σ w' P (p' - p)  +  Σ (w' - w) P p.
//
// The first sum is bounded once for a tile, from the ball around it. The other two are at most the point's own shift
// and change of weight, times factors that hold for the tile too. Only a point whose bound is above the errors that
// have been met is skinned.
#include "meter.h"

static const double BOUND_SLACK = 1.0001; // Covers weights whose sum is not quite 1, and rounding in the bound itself.

// What rounding did to a point, or the most that it did to those of a patch.
typedef struct {
    double shift;
    double reweight; // The change of all weights but the first, without signs.
} Change;

typedef struct {
    Ball ball; // Holds both versions of the points.
    Change most;
    double imbalance; // The largest change of the weights' sum.
} Patch;

// One of the two models.
typedef struct {
    const RigShape* shape;
    Poser poser;
    Matrix* earlier_worlds; // Of the group before, whose last instant may start this one's first panel.
    Wide* earlier_weights;
    Matrix* table; // Palettes and then world matrices, with control points in place of middles.
} Side;

typedef struct {
    WideMask middles;
    Wide worst; // Of the points and origins, at each instant of the group.
    Side sides[2];
    const RigTiles* tiling;
    const double* axis_lengths;
    Patch* patches;
    Change* changes;
    bool* is_used; // For each matrix, and the three below where it is.
    Matrix* differences;
    Wide* stretches;
    Wide* difference_stretches;
    size_t* active_targets;
    double* by_node; // The row of the group's clip.
    double floor_metres;
    bool has_middles;
    bool by_nodes;
} Meter;

enum { EXACT, ROUNDED };

static void measure_patch(Meter* meter, size_t index) {
    const RigTiles* tiling = meter->tiling;
    const RigShape *exact = meter->sides[EXACT].shape, *rounded = meter->sides[ROUNDED].shape;
    Patch patch = {.ball = patch_ball(tiling, exact, index)};
    for (int64_t point = tiling->point_offsets[index]; point < tiling->point_offsets[index + 1]; point++) {
        double square = 0, reweight = 0, sum = 0;
        for (int64_t i = 3 * point; i < 3 * point + 3; i++) {
            double step = (double)rounded->positions[i] - exact->positions[i];
            square += step * step;
        }
        for (int lane = 0; lane < RIG_INFLUENCES; lane++) {
            int64_t i = RIG_INFLUENCES * point + lane;
            double step = (double)rounded->influences[i] - exact->influences[i];
            reweight += lane ? fabs(step) : 0;
            sum += step;
        }
        Change change = meter->changes[point] = (Change){sqrt(square), reweight};
        if (change.shift > patch.most.shift) patch.most.shift = change.shift;
        if (change.reweight > patch.most.reweight) patch.most.reweight = change.reweight;
        if (fabs(sum) > patch.imbalance) patch.imbalance = fabs(sum);
    }
    patch.ball.radius += patch.most.shift;
    meter->patches[index] = patch;
}

// Replaces each middle by the Bézier control point of the parabola through it and its two neighbours.
static inline Wide control_point(Wide value, Wide earlier, WideMask middles) {
    Wide before = __builtin_shufflevector(earlier, value, 3, 4, 5, 6);
    Wide after = __builtin_shufflevector(value, value, 1, 2, 3, 3);
    return wide_select(middles, value + value - (before + after) * 0.5, value);
}

static void pose_side(Meter* meter, Side* side, const Group* group) {
    const RigTiles* tiling = meter->tiling;
    Matrix *earlier = side->poser.worlds, *worlds = side->table + tiling->joints;
    side->poser.worlds = side->earlier_worlds;
    side->earlier_worlds = earlier;
    memcpy(side->earlier_weights, side->poser.weights, tiling->weights * sizeof(Wide));
    poser_sample(&side->poser, group);
    poser_compose(&side->poser);

    WideMask middles = meter->middles;
    if (!meter->has_middles) memcpy(worlds, side->poser.worlds, tiling->nodes * sizeof(Matrix));
    for (size_t node = 0; meter->has_middles && node < tiling->nodes; node++) {
        for (int row = 0; row < 3; row++) {
            const Wide *now = side->poser.worlds[node].at[row], *before = earlier[node].at[row];
            for (int i = 0; i < 4; i++) worlds[node].at[row][i] = control_point(now[i], before[i], middles);
        }
    }
    for (size_t joint = 0; joint < tiling->joints; joint++) {
        if (meter->is_used[joint]) tile_matrix(&side->table[joint], tiling, side->shape, worlds, (int64_t)joint);
    }
}

static void compare_matrices(Meter* meter) {
    const Matrix *exact = meter->sides[EXACT].table, *rounded = meter->sides[ROUNDED].table;
    for (size_t i = 0; i < meter->tiling->matrices; i++) {
        if (!meter->is_used[i]) continue;
        matrix_subtract(&meter->differences[i], &rounded[i], &exact[i]);
        meter->stretches[i] = wide_nan_to_infinity(matrix_stretch(&exact[i]));
        meter->difference_stretches[i] = matrix_stretch(&meter->differences[i]);
    }
}

static inline void blame(Meter* meter, int64_t node, double error) {
    const int32_t* parents = meter->sides[EXACT].poser.skeleton->parents;
    for (; node >= 0 && meter->by_node[node] < error; node = parents[node]) meter->by_node[node] = error;
}

// Children come first, since their errors tend to be the larger.
static void measure_nodes(Meter* meter) {
    size_t joints = meter->tiling->joints;
    Wide worst_square = wide_of(0);
    for (size_t step = meter->tiling->nodes; step-- > 0;) {
        int32_t node = meter->sides[EXACT].poser.skeleton->order[step];
        Matrix apart;
        matrix_subtract(&apart, &meter->sides[ROUNDED].table[joints + node], &meter->sides[EXACT].table[joints + node]);
        Wide square = wide_nan_to_infinity(matrix_column_dot(&apart, 3, 3));
        worst_square = wide_max(worst_square, square);
        for (int axis = 0; axis < 3; axis++) {
            Wide tip[3];
            for (int i = 0; i < 3; i++) tip[i] = apart.at[i][3] + apart.at[i][axis] * meter->axis_lengths[node];
            square = wide_max(square, wide_nan_to_infinity(wide_squares(tip, 3)));
        }
        double known = meter->by_node[node];
        if (!wide_all(wide_at_most(square, wide_of(known * known)))) blame(meter, node, sqrt(wide_largest(square)));
    }
    meter->worst = wide_sqrt(worst_square);
}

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

// Lists the points of a tile whose bound is above `threshold` in some pose.
static size_t list_suspects(size_t* suspects, const Meter* meter, size_t tile, double threshold) {
    const RigTiles* tiling = meter->tiling;
    const int64_t* matrices = tiling->tile_matrices + RIG_INFLUENCES * tile;
    const Matrix* table = meter->sides[EXACT].table;
    const Patch* patch = &meter->patches[tiling->tile_patches[tile]];
    int lanes = tiling->tile_lanes[tile];
    Wide shared = wide_of(0), gain = wide_of(0), lever = wide_of(0);
    for (int lane = 0; lane < (lanes ? lanes : 1); lane++) {
        int64_t i = matrices[lane];
        shared = wide_max(shared, ball_reach(&patch->ball, &meter->differences[i], meter->difference_stretches[i]));
        gain = wide_max(gain, meter->stretches[i]);
        if (lane) lever = wide_max(lever, ball_parting(&patch->ball, &table[i], &table[matrices[0]]));
    }
    if (patch->imbalance > 0) shared += patch->imbalance * ball_reach(&patch->ball, &table[matrices[0]], gain);

    Wide room = threshold * (1 / BOUND_SLACK) - shared;
    if (wide_all(wide_at_most(gain * patch->most.shift + lever * patch->most.reweight, room))) return 0;
    const int64_t* span = tiling->point_offsets + tiling->tile_patches[tile];
    size_t count = 0;
    for (int64_t point = span[0]; point < span[1]; point++) {
        const Change* change = &meter->changes[point];
        suspects[count] = (size_t)point;
        count += !wide_all(wide_at_most(gain * change->shift + lever * change->reweight, room));
    }
    return count;
}

// The largest squared error of some points of a tile that no morph moves.
static Wide plain_square(const Meter* meter, size_t tile, const size_t* points, size_t count) {
    const Matrix* matrices[2][RIG_INFLUENCES];
    for (int side = 0; side < 2; side++) {
        for (int lane = 0; lane < RIG_INFLUENCES; lane++) {
            matrices[side][lane] =
                &meter->sides[side].table[meter->tiling->tile_matrices[RIG_INFLUENCES * tile + lane]];
        }
    }
    int lanes = meter->tiling->tile_lanes[tile];
    Wide worst = wide_of(0);
    for (size_t i = 0; i < count; i++) {
        Wide point[3], moved[2][3];
        for (int side = 0; side < 2; side++) {
            shape_point(point, meter->sides[side].shape, points[i]);
            skin(moved[side], matrices[side], lanes, meter->sides[side].shape, points[i], point);
        }
        for (int axis = 0; axis < 3; axis++) point[axis] = moved[ROUNDED][axis] - moved[EXACT][axis];
        worst = wide_max(worst, wide_nan_to_infinity(wide_squares(point, 3)));
    }
    return worst;
}

// Lists the morph targets of a tile whose weight is not 0 throughout.
static size_t list_active_targets(Meter* meter, size_t tile) {
    size_t count = 0, first = (size_t)meter->tiling->first_weights[tile];
    for (size_t target = 0; target < (size_t)meter->tiling->target_counts[tile]; target++) {
        bool idle = true;
        for (const Side* side = meter->sides; side < meter->sides + 2; side++) {
            idle &= wide_is_zero(side->poser.weights[first + target]);
            if (meter->has_middles) idle &= side->earlier_weights[first + target][WIDE - 1] == 0;
        }
        if (!idle) meter->active_targets[count++] = target;
    }
    return count;
}

// Adds `sign` times the place of each point of a morphed tile, in this group or the one before.
static void add_morphed(Wide (*sums)[3], const Meter* meter, const Side* side, size_t tile, size_t active, bool earlier,
                        double sign) {
    const RigTiles* tiling = meter->tiling;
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
        for (const size_t* target = meter->active_targets; target < meter->active_targets + active; target++) {
            int64_t row = tiling->first_deltas[index] + (int64_t)*target * tiling->delta_strides[patch];
            for (int i = 0; i < 3; i++) point[i] += weights[*target] * (double)side->shape->deltas[3 * row + i];
        }
        skin(moved, matrices, lanes, side->shape, (size_t)index, point);
        for (int i = 0; i < 3; i++) sums[index - first][i] += sign * moved[i];
    }
}

// A morphed point is not linear in the pose, so its control point is made from its errors and not from the matrices.
static Wide morphed_square(const Meter* meter, size_t tile, size_t active) {
    const int64_t* span = meter->tiling->point_offsets + meter->tiling->tile_patches[tile];
    size_t count = (size_t)(span[1] - span[0]);
    Wide errors[2][TILE_POINTS][3];
    for (int earlier = 0; earlier < 2; earlier++) {
        memset(errors[earlier], 0, count * sizeof errors[0][0]);
        if (earlier && !meter->middles[0]) break;
        add_morphed(errors[earlier], meter, &meter->sides[ROUNDED], tile, active, earlier, 1);
        add_morphed(errors[earlier], meter, &meter->sides[EXACT], tile, active, earlier, -1);
    }
    Wide worst = wide_of(0);
    for (size_t point = 0; point < count; point++) {
        Wide error[3];
        for (int i = 0; i < 3; i++) error[i] = control_point(errors[0][point][i], errors[1][point][i], meter->middles);
        worst = wide_max(worst, wide_nan_to_infinity(wide_squares(error, 3)));
    }
    return worst;
}

// An error of the tile up to this would change no figure that is wanted.
static inline double threshold_of(const Meter* meter, const int64_t* matrices, int count) {
    double least = meter->by_nodes ? INFINITY : 0;
    for (int lane = 0; meter->by_nodes && lane < count; lane++) {
        double known = meter->by_node[matrix_node(meter->tiling, matrices[lane])];
        least = known < least ? known : least;
    }
    return least > meter->floor_metres ? least : meter->floor_metres;
}

static void measure_tile(Meter* meter, size_t tile) {
    const RigTiles* tiling = meter->tiling;
    const int64_t* matrices = tiling->tile_matrices + RIG_INFLUENCES * tile;
    int followed = tiling->tile_lanes[tile] ? tiling->tile_lanes[tile] : 1;
    size_t active = list_active_targets(meter, tile), suspects[TILE_POINTS];
    size_t count = active ? 0 : list_suspects(suspects, meter, tile, threshold_of(meter, matrices, followed));
    if (!active && !count) return;
    Wide errors = wide_sqrt(active ? morphed_square(meter, tile, active) : plain_square(meter, tile, suspects, count));
    meter->worst = wide_max(meter->worst, errors);
    double worst = wide_largest(errors);
    for (int lane = 0; lane < followed; lane++) blame(meter, matrix_node(tiling, matrices[lane]), worst);
    if (active) blame(meter, tiling->tile_holders[tile], worst);
}

// A group does not end on a middle, whose panel would lack its end.
static void next_group(Meter* meter, Group* group, const RigInstants* instants, const uint8_t* middles, size_t start) {
    group_at(group, instants, start, WIDE);
    if (middles && group->count == WIDE && middles[start + WIDE - 1]) group_at(group, instants, start, WIDE - 1);
    meter->has_middles = false;
    for (size_t at = 0; at < WIDE; at++) {
        bool is_middle = middles && at < group->count && middles[start + at];
        meter->middles[at] = is_middle ? -1 : 0;
        meter->has_middles |= is_middle;
    }
}

static Side side_in(Scratch* scratch, const RigTiles* tiling, const RigSkeleton* skeleton, const RigCurves* table,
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

static void prepare(Meter* meter, Scratch* scratch) {
    const RigTiles* tiling = meter->tiling;
    meter->patches = scratch_take(scratch, tiling->patches, sizeof(Patch));
    meter->changes = scratch_take(scratch, tiling->points, sizeof(Change));
    meter->is_used = scratch_zeros(scratch, tiling->matrices, sizeof(bool));
    meter->differences = scratch_take(scratch, tiling->matrices, sizeof(Matrix));
    meter->stretches = scratch_take(scratch, tiling->matrices, sizeof(Wide));
    meter->difference_stretches = scratch_take(scratch, tiling->matrices, sizeof(Wide));
    meter->active_targets = scratch_take(scratch, tiling->weights, sizeof(size_t));
    if (scratch->failed) return;
    for (size_t patch = 0; patch < tiling->patches; patch++) measure_patch(meter, patch);
    for (size_t i = 0; i < RIG_INFLUENCES * tiling->tiles; i++) meter->is_used[tiling->tile_matrices[i]] = true;
}

RigStatus rig_measure_errors(double* by_node, double* by_instant, const RigTiles* tiling,
                             const RigSkeleton* exact_skeleton, const RigCurves* exact_table,
                             const RigShape* exact_shape, const RigSkeleton* rounded_skeleton,
                             const RigCurves* rounded_table, const RigShape* rounded_shape, const RigInstants* instants,
                             const uint8_t* middles, const double* axis_lengths, int64_t first_clip, size_t rows,
                             uint8_t wanted, double floor_metres) {
    Scratch scratch = {0};
    Meter meter = {.tiling = tiling, .axis_lengths = axis_lengths, .floor_metres = floor_metres};
    meter.by_nodes = wanted == RIG_WORST_BELOW_NODES;
    meter.sides[EXACT] = side_in(&scratch, tiling, exact_skeleton, exact_table, exact_shape);
    meter.sides[ROUNDED] = side_in(&scratch, tiling, rounded_skeleton, rounded_table, rounded_shape);
    prepare(&meter, &scratch);
    memset(by_node, 0, rows * tiling->nodes * sizeof(double));

    Group group;
    for (size_t start = 0; start < instants->poses && !scratch.failed; start += group.count) {
        next_group(&meter, &group, instants, middles, start);
        meter.by_node = by_node + (size_t)(group.clip - first_clip) * tiling->nodes;
        pose_side(&meter, &meter.sides[EXACT], &group);
        pose_side(&meter, &meter.sides[ROUNDED], &group);
        compare_matrices(&meter);
        measure_nodes(&meter);
        for (size_t tile = 0; tile < tiling->tiles; tile++) measure_tile(&meter, tile);
        wide_store(by_instant + start, 1, group.count, &meter.worst, 1);
        double worst = wide_largest(meter.worst);
        if (wanted == RIG_WORST_OF_ALL && worst > meter.floor_metres) meter.floor_metres = worst;
    }
    return scratch_finish(&scratch);
}
