#ifndef RIG_STORED_NODES_H
#define RIG_STORED_NODES_H

#include "../common/kernel.h"

// A node's place in its tree. Nodes are numbered so that those at or below one run from its `first` to below its `end`.
typedef struct {
    int32_t top;   // The root above it, or the node itself.
    int32_t scene; // 1 if that root is in the scene.
    int32_t first;
    int32_t end;
} TreePlace;

// Checks the rest transforms (10 floats a node), the morph weights, the scene's roots and the hierarchy. Gives each
// node's rest world matrix and its TreePlace. `order` is scratch, but for the fault "cycle" its first entry is the
// lowest node in or below one.
RIG_API RigFault rig_check_stored_nodes(double* worlds, int32_t* places, int32_t* order, const int32_t* parents,
                                        const int32_t* meshes, const float* transforms, size_t nodes,
                                        const float* morph_weights, size_t weights, const int32_t* scene_roots,
                                        size_t roots, double max_magnitude, double rotation_slack);

#endif
