// Copies glTF accessors out of their buffers. The formats are those of the specification's section 3.6.2.2, and
// normalised integers are read as in section 3.11. Buffers are little-endian, as every supported processor is.
#ifndef RIG_COMPONENTS_H
#define RIG_COMPONENTS_H

#include "../common/kernel.h"

// Reads accessors as floats. The one at `chosen[i]` fills `values` from `offsets[i]` to `offsets[i + 1]`, but only if
// its data is in `buffer`, whose number is `source`. `table` is that of accessor_table.h.
// False if an accessor does not fit the buffer.
RIG_API bool rig_gather_accessors(float* values, const int64_t* offsets, const int64_t* chosen, size_t count,
                                  const int64_t* table, size_t accessors, const uint8_t* buffer, size_t bytes,
                                  int64_t source);

#endif
