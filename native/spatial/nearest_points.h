#ifndef RIG_NEAREST_POINTS_H
#define RIG_NEAREST_POINTS_H

#include "../common/kernel.h"

// For each of the (count, 3) `queries`, the first of the (points, 3) `positions` that are nearest to it. There are from
// 1 to 2^31 points. A query with no distance that is a number gets point 0.
RIG_API RigStatus rig_nearest_points(int64_t* nearest, const double* queries, const double* positions, size_t count,
                                     size_t points);

#endif
