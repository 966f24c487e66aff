// Measures how far a rounded model's points, node origins and node axes are from the exact one's, pose by pose.
#ifndef RIG_METER_H
#define RIG_METER_H

#include "../runtime/poser.h"
#include "tiles.h"

// Which errors are wanted, of those above the floor. The fewer, the more points a bound can spare.
enum {
    RIG_WORST_OF_ALL,
    RIG_WORST_BELOW_NODES, // In each clip.
    RIG_EVERY_INSTANT,
};

// `by_node` has a row for each clip from `first_clip` on, where -1 stands for the probes and the rest pose. It gets the
// worst error at or below each node. `by_instant` gets the worst of each instant, without the axes. A figure that is
// not wanted may be too small.
//
// An instant that is marked in `middles` is the middle of a panel, whose ends are on either side of it. Its error is
// that of the control point of the panel's parabola. `axis_lengths` places the points on each node's own axes.
RIG_API RigStatus rig_measure_errors(double* by_node, double* by_instant, const RigTiles* tiling,
                                     const RigSkeleton* exact_skeleton, const RigCurves* exact_table,
                                     const RigShape* exact_shape, const RigSkeleton* rounded_skeleton,
                                     const RigCurves* rounded_table, const RigShape* rounded_shape,
                                     const RigInstants* instants, const uint8_t* middles, const double* axis_lengths,
                                     int64_t first_clip, size_t rows, uint8_t wanted, double floor_metres);

#endif
