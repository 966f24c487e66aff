// The TRANSFORMS and BINDS codecs: the nodes' rest transforms, and inverse binds predicted from them.
#ifndef RIG_READER_TRANSFORMS_H
#define RIG_READER_TRANSFORMS_H

#include "streams.h"

RIG_API RigFault rig_decode_transforms(float* rows, const RigStreams* streams, int64_t* cursors, size_t nodes);

// `transforms` has each joint's row of NTRS.
RIG_API RigFault rig_decode_binds(float* rows, const RigStreams* streams, int64_t* cursors, const float* transforms,
                                  size_t joints);

#endif
