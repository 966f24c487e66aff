// The CURVES codec: each curve's ends, then the keys half way between those known, level by level.
#ifndef RIG_READER_CURVES_H
#define RIG_READER_CURVES_H

#include "streams.h"

// Writes the rows, of `width` 1, 3 or 4, of `curves` curves in the codec's order. A curve has a slot in `rest`; a count
// of keys, whose times start at its clock; and rows from its first on, a stride apart, three to a key if it is cubic.
RIG_API RigFault rig_decode_curves(float* rows, const RigStreams* streams, int64_t* cursors, const float* rest,
                                   const float* times, const int64_t* slots, const int64_t* keys, const int64_t* clocks,
                                   const bool* cubic, const int64_t* first_rows, const int64_t* strides,
                                   size_t row_count, size_t width, size_t slot_count, size_t time_count, size_t curves);

#endif
