#include "tiles.h"

static void enclose(float low[3], float high[3], const float* point, bool is_first) {
    for (int i = 0; i < 3; i++) {
        low[i] = is_first || point[i] < low[i] ? point[i] : low[i];
        high[i] = is_first || point[i] > high[i] ? point[i] : high[i];
    }
}

// Moves the points in the lower half of the box's longest side to the front, and counts them.
static size_t halve(int64_t* order, size_t count, const float* positions) {
    float low[3] = {0}, high[3] = {0};
    for (size_t i = 0; i < count; i++) enclose(low, high, positions + 3 * order[i], i == 0);
    int axis = high[1] - low[1] > high[0] - low[0];
    if (high[2] - low[2] > high[axis] - low[axis]) axis = 2;
    float middle = (low[axis] + high[axis]) / 2;
    size_t lower = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t vertex = order[i];
        order[i] = order[lower];
        order[lower] = vertex;
        lower += positions[3 * vertex + axis] < middle;
    }
    return lower > 0 && lower < count ? lower : count / 2;
}

// Only the smaller part is a call of its own, which keeps the stack short.
static void cut(uint8_t* starts, int64_t* order, size_t count, const float* positions) {
    while (count > TILE_POINTS) {
        size_t lower = halve(order, count, positions);
        if (2 * lower < count) {
            cut(starts, order, lower, positions);
            starts += lower;
            order += lower;
            count -= lower;
        } else {
            cut(starts + lower, order + lower, count - lower, positions);
            count = lower;
        }
    }
    if (count) *starts = 1;
}

void rig_cut_patches(uint8_t* starts, int64_t* order, const int64_t* run_offsets, const float* positions, size_t points,
                     size_t runs, size_t vertices) {
    (void)vertices;
    memset(starts, 0, points);
    for (size_t run = 0; run < runs; run++) {
        int64_t first = run_offsets[run];
        cut(starts + first, order + first, (size_t)(run_offsets[run + 1] - first), positions);
    }
}

bool rig_tiles_are_sound(const RigTiles* tiling, const RigShape* shape) {
    for (size_t patch = 0; patch < tiling->patches; patch++) {
        int64_t count = tiling->point_offsets[patch + 1] - tiling->point_offsets[patch];
        if (count < 1 || count > TILE_POINTS) return false;
    }
    for (size_t tile = 0; tile < tiling->tiles; tile++) {
        int64_t targets = tiling->target_counts[tile], patch = tiling->tile_patches[tile];
        if (!targets) continue;
        if (tiling->first_weights[tile] + targets > (int64_t)tiling->weights) return false;
        for (int64_t point = tiling->point_offsets[patch]; point < tiling->point_offsets[patch + 1]; point++) {
            int64_t first = tiling->first_deltas[point], stride = tiling->delta_strides[patch];
            if (first < 0 || first >= (int64_t)shape->delta_rows || stride < 1) return false;
            if (targets - 1 > ((int64_t)shape->delta_rows - 1 - first) / stride) return false;
        }
    }
    return tiling->matrices == tiling->joints + tiling->nodes;
}

Ball patch_ball(const RigTiles* tiling, const RigShape* shape, size_t patch) {
    const float* first = shape->positions + 3 * tiling->point_offsets[patch];
    const float* end = shape->positions + 3 * tiling->point_offsets[patch + 1];
    float low[3] = {0}, high[3] = {0};
    for (const float* point = first; point < end; point += 3) enclose(low, high, point, point == first);
    Ball ball;
    for (int i = 0; i < 3; i++) ball.centre[i] = ((double)low[i] + high[i]) / 2;
    double largest = 0;
    for (const float* point = first; point < end; point += 3) {
        double x = point[0] - ball.centre[0], y = point[1] - ball.centre[1], z = point[2] - ball.centre[2];
        double square = x * x + y * y + z * z;
        largest = square > largest ? square : largest;
    }
    ball.radius = sqrt(largest);
    return ball;
}
