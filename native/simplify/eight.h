// Eight floats that go through the same steps side by side: one value in eight poses, or of eight triangles. The width
// is the same for every instruction set, and so are the results.
#ifndef RIG_EIGHT_H
#define RIG_EIGHT_H

#include <math.h>

#include "../common/kernel.h"

enum { EIGHT = 8 };

typedef float Eight __attribute__((vector_size(EIGHT * sizeof(float)), aligned(4), may_alias));
typedef int32_t EightMask __attribute__((vector_size(EIGHT * sizeof(float)))); // All bits set where a test holds.

static inline Eight eight_of(float a) { return (Eight){a, a, a, a, a, a, a, a}; }

static inline Eight eight_select(EightMask chosen, Eight yes, Eight no) {
    return (Eight)((chosen & (EightMask)yes) | (~chosen & (EightMask)no));
}

// eight_min and eight_max give `b` where either is NaN.
#ifdef __AVX2__
#include <immintrin.h>
static inline Eight eight_min(Eight a, Eight b) { return _mm256_min_ps(a, b); }
static inline Eight eight_max(Eight a, Eight b) { return _mm256_max_ps(a, b); }
static inline EightMask eight_at_most(Eight a, Eight b) { return (EightMask)(a <= b); }
static inline bool eight_all(EightMask holds) { return _mm256_movemask_ps((Eight)holds) == 255; }
#else
// In halves, since GCC compares vectors that are wider than the processor's one number at a time.
typedef float EightHalf __attribute__((vector_size(EIGHT / 2 * sizeof(float))));
typedef int32_t EightHalfMask __attribute__((vector_size(EIGHT / 2 * sizeof(float))));
typedef union {
    Eight values;
    EightMask mask;
    EightHalf halves[2];
    EightHalfMask half_masks[2];
} EightParts;

static inline EightMask eight_at_most(Eight a, Eight b) {
    EightParts left = {.values = a}, right = {.values = b};
    return (EightParts){.half_masks = {left.halves[0] <= right.halves[0], left.halves[1] <= right.halves[1]}}.mask;
}
static inline EightMask eight_below(Eight a, Eight b) {
    EightParts left = {.values = a}, right = {.values = b};
    return (EightParts){.half_masks = {left.halves[0] < right.halves[0], left.halves[1] < right.halves[1]}}.mask;
}
static inline Eight eight_min(Eight a, Eight b) { return eight_select(eight_below(a, b), a, b); }
static inline Eight eight_max(Eight a, Eight b) { return eight_select(eight_below(b, a), a, b); }
static inline bool eight_all(EightMask holds) {
    EightParts parts = {.mask = holds};
    EightHalfMask both = parts.half_masks[0] & parts.half_masks[1];
    return (both[0] & both[1] & both[2] & both[3]) != 0;
}
#endif

static inline bool eight_within(Eight a, float limit) { return eight_all(eight_at_most(a, eight_of(limit))); }
static inline Eight eight_clamp(Eight a) { return eight_min(eight_max(a, eight_of(0)), eight_of(1)); }
static inline float eight_sum(Eight a) { return ((a[0] + a[4]) + (a[2] + a[6])) + ((a[1] + a[5]) + (a[3] + a[7])); }

// What cannot be computed counts as the worst there is.
static inline float eight_largest(Eight a) {
    a = eight_min(a, eight_of(INFINITY));
    float largest = a[0];
    for (int lane = 1; lane < EIGHT; lane++) largest = a[lane] > largest ? a[lane] : largest;
    return largest;
}

// Eight points or vectors.
typedef struct {
    Eight x, y, z;
} Places;

static inline Places places_minus(Places a, Places b) { return (Places){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Eight places_dot(Places a, Places b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Places places_times(Places a, Eight by) { return (Places){a.x * by, a.y * by, a.z * by}; }

// a + b × by.
static inline Places places_step(Places a, Places b, Eight by) {
    return (Places){a.x + b.x * by, a.y + b.y * by, a.z + b.z * by};
}

static inline Places places_cross(Places a, Places b) {
    return (Places){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The point a + u (b - a) + v (c - a).
static inline Places places_between(const Places* a, const Places* b, const Places* c, float u, float v) {
    return places_step(places_step(*a, places_minus(*b, *a), eight_of(u)), places_minus(*c, *a), eight_of(v));
}

#endif
