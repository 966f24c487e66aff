#ifndef RIG_JOINT_PAIRS_H
#define RIG_JOINT_PAIRS_H

#include "../common/kernel.h"

// Numbers the unordered pairs of joints that share a point, one of them in its first `choice` lanes. `slots` is
// (points, lanes), and `pair_of` is (points, choice, lanes). The first `count[0]` rows of `pairs`, which is (room, 2),
// get each pair's lower and higher joint. `room` must be enough for any pairs: as many as `pair_of` has entries, or as
// the joints can form. It is below 2^32.
RIG_API RigStatus rig_joint_pairs(uint32_t* pair_of, uint32_t* pairs, int64_t* count, const uint32_t* slots,
                                  size_t points, size_t choice, size_t lanes, size_t joints, size_t room);

#endif
