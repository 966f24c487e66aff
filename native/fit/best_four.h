#ifndef RIG_BEST_FOUR_H
#define RIG_BEST_FOUR_H

#include "../common/kernel.h"

// For each vertex, the weights on four of its first `choice` lanes that move it most nearly as its `weights` do, by
// least squares. `choice` is from 4 to 8, and at most `lanes`. `fitted` and `weights` are (vertices, lanes), and a
// vertex's weights fall from lane to lane and sum to 1.
//
// `starts` cuts the (points, 4) homogeneous `positions` into each vertex's points, one for each skin that draws it.
// `pair_of` is (points, choice, lanes), rows of the (pairs, 10) `forms`: see joint_pairs.h and pair_forms.h. `ridge` is
// added to each spread, as a share of the vertex's largest.
RIG_API RigStatus rig_best_four(double* fitted, const double* weights, const int64_t* starts, const double* positions,
                                const uint32_t* pair_of, const double* forms, double ridge, size_t vertices,
                                size_t points, size_t choice, size_t lanes, size_t pairs);

#endif
