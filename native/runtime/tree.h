// The one walk over a hierarchy. `parents` holds -1 for a root, and a parent may come after its child.
#ifndef RIG_TREE_H
#define RIG_TREE_H

#include "../common/kernel.h"

// Lists the nodes so that each comes after its parent. A cycle is cut at one of its nodes.
RIG_API RigStatus rig_tree_order(int32_t* order, const int32_t* parents, size_t nodes);

// Combines each node's row of `width` values with those of its ancestors, or if `upward` with those of its
// descendants: into their sum, or if `largest` into their maximum.
RIG_API void rig_tree_fold(double* values, const int32_t* parents, const int32_t* order, size_t nodes, size_t width,
                           bool upward, bool largest);

#endif
