#include "key_folding.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { ROTATION = 1, PATHS = 4, QUATERNION = 4 };
enum { CUBIC_PARTS = 3 }; // A key's in-tangent, value and out-tangent.

static bool is_finite(const float* values, size_t count) {
    int beyond = 0;
    for (size_t i = 0; i < count; i++) beyond |= !(fabsf(values[i]) <= FLT_MAX);
    return !beyond;
}

static bool repeats(const float* values, size_t count, size_t period) {
    if (count > period && values[0] != values[period]) return false; // Spares most moving tracks the loop.
    int changes = 0;
    for (size_t i = period; i < count; i++) changes |= values[i] != values[i - period];
    return !changes;
}

static inline float length_error(const float* q) {
    return fabsf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1);
}

static inline uint8_t normalize_keys(float* first, size_t count, size_t stride, float rounding, float noticeable) {
    int off = 0;
    for (size_t key = 0; key < count; key++) off |= length_error(first + key * stride) > rounding;
    uint8_t marks = 0;
    for (size_t key = 0; off && key < count; key++) {
        float *q = first + key * stride, error = length_error(q);
        if (!(error > rounding)) continue;
        double x = q[0], y = q[1], z = q[2], w = q[3], length = sqrt(x * x + y * y + z * z + w * w);
        for (int i = 0; length > 0 && i < QUATERNION; i++) q[i] = (float)(q[i] / length);
        marks |= length == 0 ? TRACK_ZERO_ROTATION : (error > noticeable ? TRACK_LOOSE_ROTATION : 0);
    }
    return marks;
}

int64_t rig_fold_keys(float* kept, int64_t* spans, uint8_t* marks, const float* values, const int64_t* offsets,
                      const int64_t* key_counts, const int64_t* paths, const bool* cubic, size_t tracks, float rounding,
                      float noticeable) {
    int64_t room[PATHS] = {0}, start = 0, all_marks = 0;
    for (size_t track = 0; track < tracks; track++) room[paths[track]] += offsets[track + 1] - offsets[track];
    for (int path = 0; path < PATHS; start += room[path++]) spans[2 * path] = spans[2 * path + 1] = start;

    for (size_t track = 0; track < tracks; track++) {
        const float* own = values + offsets[track];
        size_t count = (size_t)(offsets[track + 1] - offsets[track]), keys = (size_t)key_counts[track];
        size_t width = count / keys / (cubic[track] ? CUBIC_PARTS : 1); // Floats in one value.
        bool constant = cubic[track] ? keys == 1 : repeats(own, count, width);
        uint8_t mark = constant ? TRACK_CONSTANT : 0;
        if (!is_finite(own, constant && !cubic[track] ? width : count)) mark |= TRACK_NOT_FINITE;

        int64_t* end = spans + 2 * paths[track] + 1;
        float* copy = kept + *end;
        count = constant ? width : count;
        memcpy(copy, own + (constant && cubic[track] ? width : 0), count * sizeof(float));
        *end += (int64_t)count;
        if (paths[track] == ROTATION && width == QUATERNION) {
            bool tangents = cubic[track] && !constant; // They have any length.
            mark |= tangents ? normalize_keys(copy + QUATERNION, keys, CUBIC_PARTS * QUATERNION, rounding, noticeable)
                             : normalize_keys(copy, count / QUATERNION, QUATERNION, rounding, noticeable);
        }
        all_marks |= marks[track] = mark;
    }
    return all_marks;
}

void rig_keep_timelines(int32_t* new_timelines, int32_t* lengths, float* kept_times, int64_t* sizes, int32_t* numbers,
                        const int64_t* of_track, const bool* constant, size_t tracks, const int64_t* offsets,
                        size_t timelines, const float* times) {
    static const float START = 0;
    for (size_t i = 0; i <= timelines; i++) numbers[i] = -1;
    for (size_t track = 0; track < tracks; track++) numbers[constant[track] ? timelines : (size_t)of_track[track]] = 0;
    size_t kept = 0, keys = 0;
    for (size_t i = 0; i <= timelines; i++) {
        if (numbers[i] < 0) continue;
        size_t length = i < timelines ? (size_t)(offsets[i + 1] - offsets[i]) : 1;
        memcpy(kept_times + keys, i < timelines ? times + offsets[i] : &START, length * sizeof(float));
        keys += length;
        lengths[kept] = (int32_t)length;
        numbers[i] = (int32_t)kept++;
    }
    for (size_t track = 0; track < tracks; track++)
        new_timelines[track] = numbers[constant[track] ? timelines : (size_t)of_track[track]];
    sizes[0] = (int64_t)kept;
    sizes[1] = (int64_t)keys;
}
