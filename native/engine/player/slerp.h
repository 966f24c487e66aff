// SLERP of four pairs of quaternions at once, by the series of native/runtime/rotations.h in single precision.
#ifndef RIG_SLERP_H
#define RIG_SLERP_H

#include "lanes.h"

// Adds term `n` of the series to the weights of both ends. Each term is at most half the gap times the one before.
typedef struct {
    Lanes weight, term, square;
} Series;

static inline void add_term(Series* series, int n, Lanes gap) {
    series->term *= ((float)(n * n) - series->square) * (gap * (1.0F / (float)(2 * n * n + n)));
    series->weight += series->term;
}

// At a half turn the sign of the cosine picks the way round, so it is found as the Python player finds it.
static inline Lanes with_exact_signs(Lanes cosines, const Lanes from[LANES], const Lanes to[LANES]) {
    for (int i = 0; i < LANES; i++) {
        double dot = 0;
        for (int part = 0; part < 4; part++) dot += (double)from[i][part] * to[i][part];
        cosines[i] = dot < 0 ? -fabsf(cosines[i]) : fabsf(cosines[i]);
    }
    return cosines;
}

// By the shortest path, with `fractions` from 0 to 1. `blends` may be either input.
static inline void slerp_four(Lanes blends[LANES], const Lanes from[LANES], const Lanes to[LANES], Lanes fractions) {
    enum { USUAL_TERMS = 3, MOST_TERMS = 20 };
    const float negligible = 0x1p-24F, doubtful = 1e-5F;
    Lanes products[LANES] = {from[0] * to[0], from[1] * to[1], from[2] * to[2], from[3] * to[3]};
    lanes_transpose(products);
    Lanes cosines = (products[0] + products[1]) + (products[2] + products[3]);
    if (lanes_any(lanes_abs(cosines) < doubtful)) cosines = with_exact_signs(cosines, from, to);
    Lanes gap = 1 - lanes_abs(cosines), rest = 1 - fractions;
    Series near = {rest, rest, rest * rest}, far = {fractions, fractions, fractions * fractions};
#pragma GCC unroll 3
    for (int n = 1; n <= USUAL_TERMS; n++) {
        add_term(&near, n, gap);
        add_term(&far, n, gap);
    }
    for (int n = USUAL_TERMS + 1; n <= MOST_TERMS && lanes_any((near.term + far.term) * gap > negligible); n++) {
        add_term(&near, n, gap);
        add_term(&far, n, gap);
    }
    far.weight = lanes_signed(far.weight, cosines);
    blends[0] = from[0] * SPREAD(near.weight, 0) + to[0] * SPREAD(far.weight, 0);
    blends[1] = from[1] * SPREAD(near.weight, 1) + to[1] * SPREAD(far.weight, 1);
    blends[2] = from[2] * SPREAD(near.weight, 2) + to[2] * SPREAD(far.weight, 2);
    blends[3] = from[3] * SPREAD(near.weight, 3) + to[3] * SPREAD(far.weight, 3);
}

#endif
