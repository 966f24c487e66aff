#ifndef RIG_LARGEST_MOVES_H
#define RIG_LARGEST_MOVES_H

#include "../posing/morphed_points.h"
#include "pose_table.h"

// How far changes of weights move points. A change moves a point by the sum over its lanes of share × matrix × point.
//
// `squares` and `poses` are (changes, points): the largest squared move so far, and its pose's number. They are raised
// by the table's poses. Of squares that differ by less than the share `tie`, the lowest pose is named. A move that is
// not a number counts as infinite. `slots` is (points, lanes), the table's joints, and `shares` is
// (changes, points, lanes), for one to three changes. The points are visited in the `order`, which should put those
// with the same joints side by side.
RIG_API RigStatus rig_largest_moves(double* squares, int64_t* poses, const RigPoseTable* table,
                                    const RigMorphedPoints* morphed, const uint32_t* slots, const double* shares,
                                    const uint32_t* order, double tie, size_t changes, size_t points, size_t lanes);

#endif
