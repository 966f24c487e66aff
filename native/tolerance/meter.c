// With palettes P, points p and weights w, and a prime for the rounded model, a point's error is
//
//     Σ w' (P' - P) p'  +  Σ w' P (p' - p)  +  Σ (w' - w) P p.
//
// The first sum is bounded once for a tile, from the ball around it. The other two are at most the point's own shift
// and change of weight, times factors that hold for the tile too. Only a point whose bound is above the errors that
// have been met is skinned.
#include "meter.h"

#include "point_errors.h"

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

typedef struct {
    Pair pair;
    Wide worst; // Of the points and origins, at each instant of the group.
    const RigTiles* tiling;
    const double* axis_lengths;
    Patch* patches;
    Change* changes;
    Matrix* differences; // These three are for each matrix that is used.
    Wide* stretches;
    Wide* difference_stretches;
    size_t* active_targets;
    double* by_node; // The row of the group's clip.
    double floor_metres;
    bool by_nodes;
} Meter;

static void measure_patch(Meter* meter, size_t index) {
    const RigTiles* tiling = meter->tiling;
    const RigShape *exact = meter->pair.sides[EXACT].shape, *rounded = meter->pair.sides[ROUNDED].shape;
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

static void compare_matrices(Meter* meter) {
    const Matrix *exact = meter->pair.sides[EXACT].table, *rounded = meter->pair.sides[ROUNDED].table;
    for (size_t i = 0; i < meter->tiling->matrices; i++) {
        if (!meter->pair.is_used[i]) continue;
        matrix_subtract(&meter->differences[i], &rounded[i], &exact[i]);
        meter->stretches[i] = wide_nan_to_infinity(matrix_stretch(&exact[i]));
        meter->difference_stretches[i] = matrix_stretch(&meter->differences[i]);
    }
}

static inline void blame(Meter* meter, int64_t node, double error) {
    const int32_t* parents = meter->pair.sides[EXACT].poser.skeleton->parents;
    for (; node >= 0 && meter->by_node[node] < error; node = parents[node]) meter->by_node[node] = error;
}

// Children come first, since their errors tend to be the larger.
static void measure_nodes(Meter* meter) {
    size_t joints = meter->tiling->joints;
    Wide worst_square = wide_of(0);
    for (size_t step = meter->tiling->nodes; step-- > 0;) {
        int32_t node = meter->pair.sides[EXACT].poser.skeleton->order[step];
        Matrix apart;
        matrix_subtract(&apart, &meter->pair.sides[ROUNDED].table[joints + node],
                        &meter->pair.sides[EXACT].table[joints + node]);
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

// Lists the points of a tile whose bound is above `threshold` in some pose.
static size_t list_suspects(size_t* suspects, const Meter* meter, size_t tile, double threshold) {
    const RigTiles* tiling = meter->tiling;
    const int64_t* matrices = tiling->tile_matrices + RIG_INFLUENCES * tile;
    const Matrix* table = meter->pair.sides[EXACT].table;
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
    size_t active = tiling->target_counts[tile] ? list_active_targets(meter->active_targets, &meter->pair, tile) : 0;
    size_t suspects[TILE_POINTS];
    size_t count = active ? 0 : list_suspects(suspects, meter, tile, threshold_of(meter, matrices, followed));
    if (!active && !count) return;
    Wide square;
    if (active) {
        morphed_square(&square, &meter->pair, tile, meter->active_targets, active);
    } else {
        plain_square(&square, &meter->pair, tile, suspects, count);
    }
    Wide errors = wide_sqrt(square);
    meter->worst = wide_max(meter->worst, errors);
    double worst = wide_largest(errors);
    for (int lane = 0; lane < followed; lane++) blame(meter, matrix_node(tiling, matrices[lane]), worst);
    if (active) blame(meter, tiling->tile_holders[tile], worst);
}

static void prepare(Meter* meter, Scratch* scratch) {
    const RigTiles* tiling = meter->tiling;
    meter->patches = scratch_take(scratch, tiling->patches, sizeof(Patch));
    meter->changes = scratch_take(scratch, tiling->points, sizeof(Change));
    meter->differences = scratch_take(scratch, tiling->matrices, sizeof(Matrix));
    meter->stretches = scratch_take(scratch, tiling->matrices, sizeof(Wide));
    meter->difference_stretches = scratch_take(scratch, tiling->matrices, sizeof(Wide));
    meter->active_targets = scratch_take(scratch, tiling->weights, sizeof(size_t));
    if (scratch->failed) return;
    for (size_t patch = 0; patch < tiling->patches; patch++) measure_patch(meter, patch);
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
    Side exact = side_in(&scratch, tiling, exact_skeleton, exact_table, exact_shape);
    Side rounded = side_in(&scratch, tiling, rounded_skeleton, rounded_table, rounded_shape);
    pair_start(&meter.pair, &scratch, tiling, &exact, &rounded);
    prepare(&meter, &scratch);
    memset(by_node, 0, rows * tiling->nodes * sizeof(double));

    Group group;
    for (size_t start = 0; start < instants->poses && !scratch.failed; start += group.count) {
        pair_pose(&meter.pair, &group, instants, middles, start);
        meter.by_node = by_node + (size_t)(group.clip - first_clip) * tiling->nodes;
        compare_matrices(&meter);
        measure_nodes(&meter);
        for (size_t tile = 0; tile < tiling->tiles; tile++) measure_tile(&meter, tile);
        wide_store(by_instant + start, 1, group.count, &meter.worst, 1);
        double worst = wide_largest(meter.worst);
        if (wanted == RIG_WORST_OF_ALL && worst > meter.floor_metres) meter.floor_metres = worst;
    }
    return scratch_finish(&scratch);
}
