// Blends of unit quaternions, four at once.
//
// SLERP's weights, sin(tθ) / sin θ, are a power series in 1 - cos θ: David Eberly, "A Fast and Accurate Algorithm for
// Computing SLERP", 2011. That needs no trigonometry, whose last bits differ from one C library to the next.
#ifndef RIG_ROTATIONS_H
#define RIG_ROTATIONS_H

#include "../common/wide.h"

static inline Wide rotation_dot(const Wide* a, const Wide* b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

static inline void rotation_normalise(Wide* rotation) {
    Wide factor = 1 / wide_length(rotation, 4);
    for (int i = 0; i < 4; i++) rotation[i] *= factor;
}

// Turns the shares of the two ends into the weights that give a steady speed. `gap` is 1 - |cos θ|.
static inline void slerp_weights(Wide* near, Wide* far, Wide gap) {
    const double negligible = 0x1p-55; // Changes no sum, so no pose depends on the three beside it.
    Wide near_term = *near, near_square = *near * *near;
    Wide far_term = *far, far_square = *far * *far;
    double ratio = wide_largest(gap) / 2; // No term is more than this times the one before.
    double bound = ratio;
    for (int term = 1; bound > negligible; term++) {
        double square = (double)term * term;
        Wide factor = gap * (1 / (2 * square + term));
        near_term *= (square - near_square) * factor;
        far_term *= (square - far_square) * factor;
        *near += near_term;
        *far += far_term;
        bound *= ratio;
    }
}

// By the shortest path. `fraction` is from 0 to 1. Without `slerp` it is a plain normalised blend.
static inline void rotation_blend(Wide* restrict blend, const Wide* from, const Wide* to, Wide fraction, bool slerp) {
    Wide cosine = rotation_dot(from, to), near = 1 - fraction, far = fraction;
    if (slerp) slerp_weights(&near, &far, wide_max(1 - wide_abs(cosine), wide_of(0)));
    far = wide_select(wide_below(cosine, wide_of(0)), -far, far);
    for (int i = 0; i < 4; i++) blend[i] = from[i] * near + to[i] * far;
    rotation_normalise(blend);
}

#endif
