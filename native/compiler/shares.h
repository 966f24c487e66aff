// Orders the influences of vertices, and rounds their weights to whole shares.
#ifndef RIG_SHARES_H
#define RIG_SHARES_H

#include "../common/kernel.h"

// Puts the lanes with a weight above 0 first, in rising order of joint. The others get joint 0 and weight 0.
RIG_API void rig_sort_influences(uint16_t* sorted_joints, float* sorted_weights, const uint16_t* joints,
                                 const float* weights, size_t vertices);

// Whole shares that add up to each vertex's total exactly, or zeros if it has no weight; and the weights that they
// stand for. The largest remainders are rounded up. Of equal ones, that with the lower `ties` goes first.
RIG_API void rig_round_shares(int64_t* shares, float* rounded, const float* weights, const int64_t* totals,
                              const int32_t* ties, size_t vertices);

#endif
