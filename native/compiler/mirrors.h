// Finds the points and triangles of each primitive that mirror others. Counts are below 2^30.
#ifndef RIG_MIRRORS_H
#define RIG_MIRRORS_H

#include "../common/kernel.h"

// For each of `points` points its twin or -1, and its signed distance from its primitive's best mirror plane, as a
// share of the primitive's extent. A point on the plane is its own twin. `starts` cuts the points into primitives.
RIG_API RigStatus rig_find_twins(int64_t* twins, double* sides, const float* positions, const int64_t* starts,
                                 size_t points, size_t primitives);

// Pairs the triangles whose points are twins, except in the primitives that `keep_order`, and in those with too few
// pairs. Of a pair, one gets role 1 and the other, its image, role 2; the rest get 0. For role 1, `images` has the
// image's vertices, each in the place of its twin. `corners` holds vertices, and `starts` cuts it into primitives.
// `point_of` names each vertex's point by one of its vertices, by which `twins` and `sides` are looked up.
RIG_API RigStatus rig_pair_triangles(uint8_t* roles, int64_t* images, const int64_t* corners, const int64_t* starts,
                                     const bool* keep_order, const int64_t* point_of, const int64_t* twins,
                                     const double* sides, size_t triangles, size_t primitives, size_t vertices);

#endif
