// How far points get from a surface, for the verifier. It shares no code with the simplifier.
#ifndef RIG_SURFACE_GAP_H
#define RIG_SURFACE_GAP_H

#include "../common/kernel.h"

// The largest distance from a spot to the nearest of the (triangles, 3) `corners`, or `least` if that is larger. Spot i
// is the sum of the three `sources` in row i of `spot_corners`, each times its entry of `spot_shares`. `guesses` holds
// a triangle for each spot, from which the search spreads, and gets the one at which it ended: near a pose that was
// measured before, nearly every guess is good enough.
RIG_API double rig_surface_gap(int32_t* guesses, const double* sources, const int32_t* spot_corners,
                               const double* spot_shares, const double* positions, const int32_t* corners, double least,
                               size_t spots, size_t triangles);

#endif
