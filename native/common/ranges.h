// The checks that the loader makes on an array of indices before a kernel sees it.
#ifndef RIG_RANGES_H
#define RIG_RANGES_H

#include "kernel.h"

// Whether each of `count` values is at least `low` and below `high`.
RIG_API bool rig_within_u8(const uint8_t* values, size_t count, int64_t low, int64_t high);
RIG_API bool rig_within_u16(const uint16_t* values, size_t count, int64_t low, int64_t high);
RIG_API bool rig_within_u32(const uint32_t* values, size_t count, int64_t low, int64_t high);
RIG_API bool rig_within_i32(const int32_t* values, size_t count, int64_t low, int64_t high);
RIG_API bool rig_within_i64(const int64_t* values, size_t count, int64_t low, int64_t high);

// Whether `count` offsets start at `first`, never fall, and end at `total`.
RIG_API bool rig_are_offsets(const int64_t* offsets, size_t count, int64_t first, int64_t total);

#endif
