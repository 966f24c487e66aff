// The calls and the arithmetic in which docs/codecs.md describes the decoders.
#ifndef RIG_READING_H
#define RIG_READING_H

#include "streams.h"

#include <math.h>
#include <string.h>

#define RUNS_OUT "runs out of numbers"

typedef double Pair __attribute__((vector_size(16), aligned(8)));

// After a fault, reading goes on with zeros, so no loop's end may depend on the numbers alone. The first fault stays.
typedef struct {
    const RigStreams* streams;
    int64_t* cursors;
    RigFault fault;
} Reader;

static inline bool expect(Reader* reader, bool holds, RigFault otherwise) {
    if (!holds && !reader->fault) reader->fault = otherwise;
    return holds;
}

static inline int64_t numbers_left(const Reader* reader, int stream) {
    return reader->streams->starts[stream + 1] - reader->cursors[stream];
}

// The number that is held as `held`: from 0 to below 2^52, as every unpacked number is.
static inline int64_t number_held_as(const RigStreams* streams, uint32_t held) {
    if (__builtin_expect(held < FIRST_LARGE, 1)) return held;
    size_t place = held - FIRST_LARGE;
    return place < streams->large_count ? streams->large[place] & (((int64_t)1 << 52) - 1) : 0;
}

static inline int64_t number_at(const Reader* reader, int64_t place) {
    return number_held_as(reader->streams, reader->streams->numbers[place]);
}

static inline int64_t next_number(Reader* reader, int stream) {
    if (!expect(reader, numbers_left(reader, stream) > 0, RUNS_OUT)) return 0;
    return number_at(reader, reader->cursors[stream]++);
}

static inline int64_t as_signed(int64_t number) { return (number >> 1) ^ -(number & 1); }

static inline int64_t next_signed(Reader* reader, int stream) { return as_signed(next_number(reader, stream)); }

static inline int64_t wrapping_sum(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }

// Adds the next signed number to a running total, and returns that.
static inline int64_t next_total(Reader* reader, int stream, int64_t* total) {
    return *total = wrapping_sum(*total, next_signed(reader, stream));
}

// Copied as bits, so that every NaN stays as it is.
static inline void next_floats(Reader* reader, int stream, float* values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = (uint32_t)next_number(reader, stream);
        memcpy(&values[i], &bits, sizeof bits);
    }
}

static inline uint16_t step_code(Reader* reader, int64_t code) {
    return expect(reader, code >= 0 && code < 512, "has a step out of range") ? (uint16_t)code : 0;
}

static inline double step_of(uint16_t code) {
    uint64_t bits = (uint64_t)(code + 4 * (1023 - 62)) << 50; // The exponent, then two bits of the fraction.
    double step;
    memcpy(&step, &bits, sizeof step);
    return step;
}

static inline double step_for(Reader* reader, int64_t code) { return step_of(step_code(reader, code)); }

// The bits in the whole part of a value that is not negative, but at most `most`.
static inline int magnitude(double value, int most) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int exponent = (int)(bits >> 52 & 0x7FF) - 1022;
    return exponent < 0 ? 0 : exponent < most ? exponent : most;
}

static inline Pair roots_of(Pair squares) { return (Pair){sqrt(squares[0]), sqrt(squares[1])}; }

static inline float stored(double value) { return (float)(value + 0.0); }

// Applies offsets to a guess of 1 or 3 components, or turns a quaternion by them: two guesses, side by side.
static inline __attribute__((always_inline)) void correct(Pair* guess, const Pair* offsets, size_t width) {
    if (width < 4) {
        for (size_t i = 0; i < width; i++) guess[i] += offsets[i];
        return;
    }
    Pair x = guess[0], y = guess[1], z = guess[2], w = guess[3] + 1e-30;
    Pair i = offsets[0], j = offsets[1], k = offsets[2], r = (1 - (i * i + j * j + k * k)) * 0.5;
    Pair turned[4] = {x * r + w * i + y * k - z * j, y * r + w * j + z * i - x * k, z * r + w * k + x * j - y * i,
                      w * r - x * i - y * j - z * k};
    Pair length =
        roots_of(turned[0] * turned[0] + turned[1] * turned[1] + turned[2] * turned[2] + turned[3] * turned[3]);
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++) guess[part] = turned[part] / length;
}

#endif
