// Points and matrices in a *block* of four poses.
#ifndef RIG_FOUR_POSES_H
#define RIG_FOUR_POSES_H

#include "../common/wide.h"

enum { MATRIX_ENTRIES = 12 };

// A Wide that may lie wherever four doubles do, as in an array of the caller's.
typedef double Four __attribute__((vector_size(WIDE * sizeof(double)), aligned(sizeof(double)), may_alias));

typedef struct {
    Four x, y, z;
} FourPoints;

// The top three rows of a matrix that acts on column vectors.
typedef struct {
    Four at[3][4];
} FourMatrices;

static inline FourPoints transformed(const FourMatrices* m, FourPoints p) {
    return (FourPoints){
        (m->at[0][0] * p.x + m->at[0][1] * p.y) + (m->at[0][2] * p.z + m->at[0][3]),
        (m->at[1][0] * p.x + m->at[1][1] * p.y) + (m->at[1][2] * p.z + m->at[1][3]),
        (m->at[2][0] * p.x + m->at[2][1] * p.y) + (m->at[2][2] * p.z + m->at[2][3]),
    };
}

static inline void add_share(FourPoints* sum, double share, FourPoints p) {
    sum->x += share * p.x;
    sum->y += share * p.y;
    sum->z += share * p.z;
}

static inline Wide squared_length(FourPoints p) { return p.x * p.x + p.y * p.y + p.z * p.z; }

// Reads `count` values in each of four poses, which lie `stride` apart, and tells whether any differs from `before`.
// That may be `values` itself. If fewer than four `poses` are left, the last repeats.
static inline bool load_four(Four* values, const Four* before, size_t count, const double* first, size_t stride,
                             size_t poses) {
    const double* own[WIDE];
    for (size_t pose = 0; pose < WIDE; pose++) own[pose] = first + (pose < poses ? pose : poses - 1) * stride;
    Wide change = {0};
    for (size_t i = 0; i < count; i++) {
        Wide fresh = {own[0][i], own[1][i], own[2][i], own[3][i]};
        change += wide_abs(fresh - before[i]);
        values[i] = fresh;
    }
    return !wide_is_zero(change);
}

static inline double larger(double a, double b) { return a > b ? a : b; }

#endif
