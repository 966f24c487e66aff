// The INFLUENCES codec, which holds joints and weights together, and the BOXES codec, which follows from them.
#ifndef RIG_READER_JOINT_SETS_H
#define RIG_READER_JOINT_SETS_H

#include "streams.h"

// Writes four joints and four weights for each point. The last `images` points have `sources`.
RIG_API RigFault rig_decode_influences(uint16_t* joints, float* weights, const RigStreams* streams, int64_t* cursors,
                                       const uint32_t* sources, size_t points, size_t images);

// Writes the box of each of `joint_count` joints. Each of the `runs` is the vertices from a first to an end, as a skin
// draws them whose joints start at a base.
RIG_API RigFault rig_decode_boxes(float* boxes, const float* positions, const uint16_t* joints, const float* weights,
                                  const int64_t* firsts, const int64_t* ends, const int64_t* bases, size_t joint_count,
                                  size_t vertices, size_t runs);

#endif
