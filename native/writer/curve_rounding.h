// The keys of the CURVES codec. See docs/codecs.md.
#ifndef RIG_CURVE_ROUNDING_H
#define RIG_CURVE_ROUNDING_H

#include "../runtime/curves.h"

// Rounds each key against a prediction from keys as they decode, so that errors do not add up.
//
// `decoded` and `residuals` are laid out as the table's values, and `room` is their number. A rotation's fourth
// residual says whether its guess was negated. A curve whose code is 0, or whose residuals would be too large, keeps
// its floats, and gets 0 in `codes`. `smooth` tells whether a cubic predicts it, and `bits` is its rough cost.
// `axis_codes` are added to a rotation's code. `factors` are sixteenths of the step, from the finest level up.
RIG_API RigStatus rig_round_curves(float* decoded, int32_t* residuals, size_t room, uint8_t* smooth, int64_t* bits,
                                   int64_t* codes, const RigCurves* table, const int64_t* tangent_codes,
                                   const int64_t* axis_codes, const uint8_t* factors, const float* rest_transforms,
                                   const float* rest_weights);

#endif
