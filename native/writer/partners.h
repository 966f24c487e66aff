// Finds which joint stands for which across a mirror plane, for the INFLUENCES codec of docs/codecs.md.
#ifndef RIG_PARTNERS_H
#define RIG_PARTNERS_H

#include "../common/kernel.h"

// The last `images` of `points` points mirror their `sources`. For each of `joint_count` joints, finds the one that
// most often has its weight in an image; the lowest if several do, and itself if none does. Then says which images
// differ from their source with its joints exchanged. The weighted joints of a point are distinct.
RIG_API RigStatus rig_find_partners(int64_t* partners, bool* differs, const uint16_t* joints, const float* weights,
                                    const int64_t* sources, size_t points, size_t images, size_t joint_count);

#endif
