#ifndef RIG_PALETTE_GROWTH_H
#define RIG_PALETTE_GROWTH_H

#include "../common/kernel.h"

// Grows a palette of at most `limit` joints from each of up to `seeds` ends of the mesh, by closing the joint that has
// the fewest neighbours outside it. `needs` is (count, width); compiler/fit/palettes.py explains the words.
//
// `grown` is (seeds, limit): each palette's joints in the order in which it took them. `closed` is (seeds, limit + 1):
// for each size that a palette had after a step, how many of its joints were then closed, and 0 for other sizes.
RIG_API RigStatus rig_palette_growth(uint32_t* grown, uint32_t* closed, const uint32_t* needs, size_t count,
                                     size_t width, size_t joints, size_t limit, size_t seeds);

#endif
