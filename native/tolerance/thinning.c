#include "thinning.h"

#include <string.h>

enum { PATHS = RIG_WEIGHTS + 1 };

// Which keys of a curve stay.
typedef struct {
    const float* importance;
    double threshold;
    size_t count;
} Choice;

static Choice choose_keys(const Curve* curve, const float* importance, double threshold, bool still, double most_kept) {
    size_t count = 1;
    for (size_t key = 1; !still && key < curve->count; key++) count += importance[key] > threshold;
    if (!still && ((double)count > most_kept * (double)curve->count || curve->interpolation == RIG_CUBIC)) {
        count = curve->count;
    }
    return (Choice){importance, threshold, count};
}

static void steady_signs(float* rotations, size_t count, const float* rest) {
    float before[4];
    for (int i = 0; i < 4; i++) before[i] = rest[3] < 0 ? -rest[i] : rest[i];
    for (float* rotation = rotations; rotation < rotations + 4 * count; rotation += 4) {
        double cosine = 0;
        for (int i = 0; i < 4; i++) cosine += (double)before[i] * rotation[i];
        for (int i = 0; i < 4; i++) before[i] = rotation[i] = cosine < 0 ? -rotation[i] : rotation[i];
    }
}

// Each row is copied as four floats, of which the next row replaces any surplus. Returns how many rows there are.
static size_t copy_keys(float* values, float* times, const Curve* curve, const Choice* choice) {
    if (choice->count == curve->count && curve->count > 1) {
        size_t rows = curve->count * curve_rows_per_key(curve);
        for (size_t row = 0; row < rows; row++) {
            memcpy(values + row * curve->width, curve->rows + row * curve->stride, 4 * sizeof(float));
        }
        return rows;
    }
    for (size_t key = 0, kept = 0; kept < choice->count; key++) {
        if (key && !(choice->importance[key] > choice->threshold)) continue;
        memcpy(values + kept * curve->width, curve_value(curve, key), 4 * sizeof(float));
        times[kept++] = curve->times[key];
    }
    return choice->count;
}

void rig_thin_curves(uint8_t* interpolations, int64_t* key_counts, int64_t* first_keys, int64_t* first_values,
                     float* times, float* values, int64_t* ends, size_t time_room, size_t value_room,
                     const RigCurves* table, const float* importance, size_t ranks, const double* thresholds,
                     const uint8_t* still, const float* rest_rotations, double most_kept) {
    (void)time_room, (void)value_room, (void)ranks;
    memcpy(times, table->times, table->keys * sizeof(float));
    size_t time_count = table->keys, value_count = 0;
    for (int path = 0; path < PATHS; path++) {
        const float* own_importance = importance;
        for (size_t i = 0; i < table->curves; own_importance += table->key_counts[i++]) {
            if (table->paths[i] != path) continue;
            Curve curve = curve_at(table, i);
            Choice choice = choose_keys(&curve, own_importance, thresholds[i], still[i], most_kept);
            size_t rows = copy_keys(values + value_count, times + time_count, &curve, &choice);
            bool is_cubic = curve.interpolation == RIG_CUBIC;
            if (path == RIG_ROTATION && !is_cubic) {
                steady_signs(values + value_count, rows, rest_rotations + 4 * curve.slot);
            }
            bool has_own_times = choice.count > 1 && choice.count < curve.count;
            interpolations[i] = is_cubic && choice.count == 1 ? RIG_LINEAR : curve.interpolation;
            key_counts[i] = (int64_t)choice.count;
            first_keys[i] = has_own_times ? (int64_t)time_count : table->first_keys[i];
            first_values[i] = (int64_t)value_count;
            time_count += has_own_times ? choice.count : 0;
            value_count += rows * curve.width;
        }
        ends[path] = (int64_t)value_count;
    }
    memset(values + value_count, 0, RIG_CURVE_PADDING * sizeof(float));
    ends[PATHS] = (int64_t)time_count;
}
