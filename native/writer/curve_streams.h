// The residuals of the CURVES codec, each in its stream. See docs/codecs.md.
#ifndef RIG_CURVE_STREAMS_H
#define RIG_CURVE_STREAMS_H

#include "../runtime/curves.h"

// Lists the residuals of some curves of one path, in the codec's order, as tagged numbers. Returns how many there are:
// at most one for each of their residuals. Returns -1 without memory.
RIG_API int64_t rig_list_residuals(int64_t* numbers, size_t number_room, const RigCurves* table,
                                   const int32_t* residuals, size_t room, const int64_t* order, size_t count);

#endif
