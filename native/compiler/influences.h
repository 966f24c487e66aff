#ifndef RIG_INFLUENCES_H
#define RIG_INFLUENCES_H

#include "../common/kernel.h"

// The rules that a vertex can break, as bits.
enum {
    WEIGHT_NOT_FINITE = 1,
    WEIGHT_NEGATIVE = 2,     // Only with finite weights.
    WEIGHT_UNNORMALIZED = 4, // Likewise.
    JOINT_OUTSIDE = 8,       // In any lane, with weight or without.
    JOINT_TWICE = 16,        // With positive weights.
};

// Marks each vertex, which has `lanes` joints and weights. Those of primitive i, from `vertex_offsets[i]` on, must have
// joints below `limits[i]` and weights that sum to within `slacks[i]` of 1. Returns the union of all marks.
RIG_API int64_t rig_mark_influences(uint8_t* marks, const uint16_t* joints, const float* weights, size_t lanes,
                                    const int64_t* vertex_offsets, const int64_t* limits, const float* slacks,
                                    size_t primitives);

// Copies four valid lanes a vertex. Weights whose positive sum is further than `rounding` from 1 are divided by it,
// and a lane without weight gets joint 0.
RIG_API void rig_normalize_influences(uint16_t* new_joints, float* new_weights, const uint16_t* joints,
                                      const float* weights, size_t vertices, float rounding);

#endif
