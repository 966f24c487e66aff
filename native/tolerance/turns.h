#ifndef RIG_TURNS_H
#define RIG_TURNS_H

#include "../runtime/poser.h"

// For the time within `reach` seconds of each instant, which must not cross a key, in radians: the most that the nodes
// of any one chain turn, stretch and shift, and the most that one node turns from the instant. `shifts` says for each
// node how many radians a unit of its translation counts for.
RIG_API RigStatus rig_gap_turns(double* chain_turns, double* node_turns, const RigSkeleton* skeleton,
                                const RigCurves* table, const RigInstants* instants, const double* reach,
                                const double* shifts);

#endif
