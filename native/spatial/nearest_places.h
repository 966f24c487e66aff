#ifndef RIG_NEAREST_PLACES_H
#define RIG_NEAREST_PLACES_H

#include "../common/kernel.h"

// Finds two places on a surface for each query. `queries` is (count, poses, 3) and `positions` is (vertices, poses, 3),
// with the rest pose first. `triangles` is (faces, 3). There is a pose, and there are from 1 to 2^31 faces.
//
// A triangle's place is its point that is nearest to the query at rest. The first place is the nearest of those at
// rest, and the second is the one whose largest distance over all the poses is least. Where very many triangles are
// nearly as good, one of those may be taken instead.
//
// `corners` and `shares` are (count, 2, 3): each place's vertices and barycentric weights. A corner without weight
// repeats one that has some.
RIG_API RigStatus rig_nearest_places(uint32_t* corners, double* shares, const double* queries, const double* positions,
                                     const uint32_t* triangles, size_t count, size_t poses, size_t vertices,
                                     size_t faces);

#endif
