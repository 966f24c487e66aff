#include "influences.h"

#include <float.h>
#include <math.h>

// Free of branches, so that with a constant number of lanes it is vectorised over vertices.
static inline uint8_t mark_of(const uint16_t* joints, const float* weights, size_t lanes, int32_t limit, float slack) {
    int not_finite = 0, negative = 0, outside = 0, twice = 0;
    float sum = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        sum += weights[lane];
        not_finite |= !(fabsf(weights[lane]) <= FLT_MAX);
        negative |= weights[lane] < 0;
        outside |= joints[lane] >= limit;
#pragma GCC unroll 4 // Or else GCC vectorises this loop, and not the one over vertices.
        for (size_t other = 0; other < lane; other++)
            twice |= (joints[other] == joints[lane]) & (weights[other] > 0) & (weights[lane] > 0);
    }
    int finite_faults = negative * WEIGHT_NEGATIVE | (fabsf(sum - 1) > slack) * WEIGHT_UNNORMALIZED;
    return (uint8_t)((not_finite ? WEIGHT_NOT_FINITE : finite_faults) | outside * JOINT_OUTSIDE | twice * JOINT_TWICE);
}

static inline uint8_t mark_run(uint8_t* restrict marks, const uint16_t* joints, const float* weights, size_t lanes,
                               size_t count, int32_t limit, float slack) {
    uint8_t all_marks = 0;
    for (size_t i = 0; i < count; i++)
        all_marks |= marks[i] = mark_of(joints + i * lanes, weights + i * lanes, lanes, limit, slack);
    return all_marks;
}

int64_t rig_mark_influences(uint8_t* marks, const uint16_t* joints, const float* weights, size_t lanes,
                            const int64_t* vertex_offsets, const int64_t* limits, const float* slacks,
                            size_t primitives) {
    int64_t all_marks = 0;
    for (size_t i = 0; i < primitives; i++) {
        size_t first = (size_t)vertex_offsets[i], count = (size_t)vertex_offsets[i + 1] - first, at = first * lanes;
        int32_t limit = limits[i] > UINT16_MAX ? UINT16_MAX + 1 : (int32_t)limits[i];
        all_marks |= lanes == RIG_INFLUENCES
                         ? mark_run(marks + first, joints + at, weights + at, RIG_INFLUENCES, count, limit, slacks[i])
                         : mark_run(marks + first, joints + at, weights + at, lanes, count, limit, slacks[i]);
    }
    return all_marks;
}

void rig_normalize_influences(uint16_t* new_joints, float* new_weights, const uint16_t* joints, const float* weights,
                              size_t vertices, float rounding) {
    for (size_t at = 0; at < vertices * RIG_INFLUENCES; at += RIG_INFLUENCES) {
        const float* own = weights + at;
        float sum = own[0] + own[1] + own[2] + own[3];
        for (int lane = 0; lane < RIG_INFLUENCES; lane++) new_weights[at + lane] = own[lane];
        if (!(fabsf(sum - 1) > rounding && sum > 0)) continue;
        double exact_sum = (double)own[0] + own[1] + own[2] + own[3];
        for (int lane = 0; lane < RIG_INFLUENCES; lane++) new_weights[at + lane] = (float)(own[lane] / exact_sum);
    }
    for (size_t at = 0; at < vertices * RIG_INFLUENCES; at++) new_joints[at] = joints[at] * (new_weights[at] > 0);
}
