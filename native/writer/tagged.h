// How the encoders hand over their numbers: one list for all streams, in which each number carries its stream.
#ifndef RIG_TAGGED_H
#define RIG_TAGGED_H

#include "../common/kernel.h"

enum { STREAM_BITS = 5, STREAMS = 1 << STREAM_BITS };

// `value` is from 0 to below 2^43.
static inline int64_t tagged(int stream, int64_t value) { return value * STREAMS + stream; }

// 0, -1, 1, -2, 2 become 0, 1, 2, 3, 4.
static inline int64_t folded(int64_t value) { return value < 0 ? -2 * value - 1 : 2 * value; }

static inline int bit_length(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

// `bits(value, most)` of docs/codecs.md.
static inline int whole_bits(double value, int most) {
    return value < (double)((int64_t)1 << most) ? bit_length((uint64_t)(int64_t)value) : most;
}

#endif
