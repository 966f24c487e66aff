// Four floats side by side: one vector, one row of a matrix, or one component of four vectors.
#ifndef RIG_LANES_H
#define RIG_LANES_H

#include <math.h>

#include "../../common/kernel.h"

enum { LANES = 4 };

typedef float Lanes __attribute__((vector_size(16)));
typedef int32_t LaneMask __attribute__((vector_size(16))); // All bits set where a test holds.
typedef float LooseLanes __attribute__((vector_size(16), aligned(4), may_alias));

#define SPREAD(lanes, at) __builtin_shufflevector(lanes, lanes, at, at, at, at)

static inline Lanes lanes_of(float value) { return (Lanes){value, value, value, value}; }
static inline Lanes lanes_at(const float* four) { return *(const LooseLanes*)four; }
static inline Lanes lanes_from_three(const float* three) { return (Lanes){three[0], three[1], three[2], 0}; }
static inline void lanes_store(float* four, Lanes lanes) { *(LooseLanes*)four = lanes; }
static inline void lanes_store_three(float* three, Lanes lanes) { __builtin_memcpy(three, &lanes, 3 * sizeof(float)); }

static inline Lanes lanes_select(LaneMask chosen, Lanes yes, Lanes no) {
    return (Lanes)((chosen & (LaneMask)yes) | (~chosen & (LaneMask)no));
}

static inline Lanes lanes_abs(Lanes a) { return (Lanes)((LaneMask)a & INT32_MAX); }
static inline Lanes lanes_min(Lanes a, Lanes b) { return lanes_select(a < b, a, b); }
static inline Lanes lanes_max(Lanes a, Lanes b) { return lanes_select(a > b, a, b); }

// Negates the lanes in which `signs` is negative.
static inline Lanes lanes_signed(Lanes a, Lanes signs) { return (Lanes)((LaneMask)a ^ ((LaneMask)signs & INT32_MIN)); }

static inline bool lanes_any(LaneMask holds) {
    typedef int64_t Halves __attribute__((vector_size(16)));
    return (((Halves)holds)[0] | ((Halves)holds)[1]) != 0;
}

// Turns four vectors of four components into four components of four vectors, and back.
static inline void lanes_transpose(Lanes rows[LANES]) {
    Lanes low = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    Lanes high = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    Lanes later_low = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    Lanes later_high = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    rows[0] = __builtin_shufflevector(low, later_low, 0, 1, 4, 5);
    rows[1] = __builtin_shufflevector(low, later_low, 2, 3, 6, 7);
    rows[2] = __builtin_shufflevector(high, later_high, 0, 1, 4, 5);
    rows[3] = __builtin_shufflevector(high, later_high, 2, 3, 6, 7);
}

// These take the first three lanes as a vector.
static inline float vector_dot(Lanes a, Lanes b) {
    Lanes terms = a * b;
    return terms[0] + terms[1] + terms[2];
}

static inline Lanes vector_cross(Lanes a, Lanes b) {
    Lanes turned = a * __builtin_shufflevector(b, b, 1, 2, 0, 3) - __builtin_shufflevector(a, a, 1, 2, 0, 3) * b;
    return __builtin_shufflevector(turned, turned, 1, 2, 0, 3);
}

// Turns the three rows of a matrix into its four columns.
static inline void columns_from_rows(Lanes columns[LANES], Lanes x, Lanes y, Lanes z) {
    columns[0] = x;
    columns[1] = y;
    columns[2] = z;
    columns[3] = lanes_of(0);
    lanes_transpose(columns);
}

// Without the translation.
static inline Lanes turned_by(const Lanes columns[3], Lanes vector) {
    return columns[0] * SPREAD(vector, 0) + columns[1] * SPREAD(vector, 1) + columns[2] * SPREAD(vector, 2);
}

#endif
