#ifndef RIG_UNIT_LENGTHS_H
#define RIG_UNIT_LENGTHS_H

#include "../common/kernel.h"

// For each of `count` vectors of three floats, how far its squared length is from 1, worked out in float32.
// Returns how many are further than `slack`, which NaN is not.
RIG_API size_t rig_length_errors(float* errors, const float* vectors, size_t count, float slack);

// For each of the runs that `offsets` cuts vectors of three floats into, whether one of them is zero.
RIG_API void rig_runs_with_zero(bool* found, const float* vectors, const int64_t* offsets, size_t runs);

#endif
