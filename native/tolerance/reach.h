// How far a unit of each stored value can move a vertex. Each kernel raises what its first arrays hold.
#ifndef RIG_REACH_H
#define RIG_REACH_H

#include "../runtime/poser.h"
#include "tiles.h"

// For each node: the longest axis of its world matrix. For each node too, the largest sum of its squared morph weights.
RIG_API RigStatus rig_raise_gains(double* gains, double* morph_loads, const RigSkeleton* skeleton,
                                  const RigCurves* table, const RigInstants* instants, const int64_t* weight_offsets);

// For each node and each of its axes: how far from it the node's own points lie, in its frame, times their weights.
RIG_API void rig_raise_own_reach(double* own_reach, const RigTiles* tiling, const RigShape* shape);

// The same in metres, for all that is at or below the node.
RIG_API RigStatus rig_raise_axis_reach(double* axis_reach, const RigSkeleton* skeleton, const RigCurves* table,
                                       const RigInstants* instants, const double* own_reach);

// For each set of joints: about the furthest apart that its first joint and another put one of its points.
RIG_API RigStatus rig_raise_levers(double* levers, const RigSkeleton* skeleton, const RigCurves* table,
                                   const RigInstants* instants, const RigTiles* tiling, const RigShape* shape,
                                   const int64_t* tile_sets, size_t sets);

#endif
