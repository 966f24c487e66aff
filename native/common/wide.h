// Four doubles that go through the same steps side by side: most often one value in four poses. The width is the same
// for every instruction set, and so are the results.
#ifndef RIG_WIDE_H
#define RIG_WIDE_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { WIDE = 4 };

typedef double Wide __attribute__((vector_size(WIDE * sizeof(double))));
typedef int64_t WideMask __attribute__((vector_size(WIDE * sizeof(double)))); // All bits set where a test holds.

static inline Wide wide_of(double value) { return (Wide){value, value, value, value}; }

static inline Wide wide_select(WideMask chosen, Wide yes, Wide no) {
    return (Wide)((chosen & (WideMask)yes) | (~chosen & (WideMask)no));
}

// wide_max and wide_min give `b` where either is NaN.
#ifdef __AVX2__
#include <immintrin.h>
static inline Wide wide_sqrt(Wide a) { return _mm256_sqrt_pd(a); }
static inline Wide wide_max(Wide a, Wide b) { return _mm256_max_pd(a, b); }
static inline Wide wide_min(Wide a, Wide b) { return _mm256_min_pd(a, b); }
static inline bool wide_all(WideMask holds) { return _mm256_movemask_pd((Wide)holds) == 15; }
static inline Wide wide_from_floats(const float* four) { return _mm256_cvtps_pd(_mm_loadu_ps(four)); }
#else
static inline Wide wide_sqrt(Wide a) { return (Wide){sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])}; }
static inline Wide wide_max(Wide a, Wide b) { return wide_select((WideMask)(a > b), a, b); }
static inline Wide wide_min(Wide a, Wide b) { return wide_select((WideMask)(a < b), a, b); }
static inline bool wide_all(WideMask holds) { return (holds[0] & holds[1] & holds[2] & holds[3]) != 0; }
static inline Wide wide_from_floats(const float* four) { return (Wide){four[0], four[1], four[2], four[3]}; }
#endif

static inline WideMask wide_below(Wide a, Wide b) { return (WideMask)(a < b); }
static inline WideMask wide_at_most(Wide a, Wide b) { return (WideMask)(a <= b); }
static inline bool wide_is_zero(Wide a) { return wide_all((WideMask)(a == wide_of(0))); }
static inline Wide wide_abs(Wide a) { return (Wide)((WideMask)a & INT64_MAX); }

// For a measure: what cannot be computed counts as the worst there is.
static inline Wide wide_nan_to_infinity(Wide a) { return wide_min(a, wide_of(INFINITY)); }

static inline double wide_largest(Wide a) {
    a = wide_max(a, __builtin_shufflevector(a, a, 2, 3, 0, 1));
    return a[0] > a[1] ? a[0] : a[1];
}

static inline Wide wide_squares(const Wide* vector, int width) {
    Wide sum = vector[0] * vector[0];
    for (int i = 1; i < width; i++) sum += vector[i] * vector[i];
    return sum;
}

static inline Wide wide_length(const Wide* vector, int width) { return wide_sqrt(wide_squares(vector, width)); }

// Turns four vectors of four components into four components of four vectors, and back.
static inline void wide_transpose(Wide rows[WIDE]) {
    Wide even = __builtin_shufflevector(rows[0], rows[1], 0, 4, 2, 6);
    Wide odd = __builtin_shufflevector(rows[0], rows[1], 1, 5, 3, 7);
    Wide later_even = __builtin_shufflevector(rows[2], rows[3], 0, 4, 2, 6);
    Wide later_odd = __builtin_shufflevector(rows[2], rows[3], 1, 5, 3, 7);
    rows[0] = __builtin_shufflevector(even, later_even, 0, 1, 4, 5);
    rows[1] = __builtin_shufflevector(odd, later_odd, 0, 1, 4, 5);
    rows[2] = __builtin_shufflevector(even, later_even, 2, 3, 6, 7);
    rows[3] = __builtin_shufflevector(odd, later_odd, 2, 3, 6, 7);
}

// Reads a vector of up to four components for each of `count` poses, `stride` doubles apart. The last one repeats.
static inline void wide_load(Wide* vector, int width, const double* first, size_t stride, size_t count) {
    const double* second = count > 1 ? first + stride : first;
    const double* third = count > 2 ? second + stride : second;
    const double* fourth = count > 3 ? third + stride : third;
    for (int i = 0; i < width; i++) vector[i] = (Wide){first[i], second[i], third[i], fourth[i]};
}

// The inverse of wide_load.
static inline void wide_store(double* first, size_t stride, size_t count, const Wide* vector, int width) {
    Wide rows[WIDE];
    for (int i = 0; i < WIDE; i++) rows[i] = vector[i < width ? i : 0];
    wide_transpose(rows);
    for (size_t at = 0; at < WIDE; at++) {
        if (at < count) memcpy(first + at * stride, &rows[at], width * sizeof(double));
    }
}

#endif
