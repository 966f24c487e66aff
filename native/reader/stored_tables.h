// The tables of primitives and draws. Each is given as its columns, in the order of its section.
#ifndef RIG_STORED_TABLES_H
#define RIG_STORED_TABLES_H

#include "../common/kernel.h"

// Checks the primitives against the meshes, and that each mesh is held by a node. Gives where each mesh's primitives
// start, and in `draws` the number of draws that the nodes call for. `held` is scratch, with a byte for each mesh.
RIG_API RigFault rig_check_stored_primitives(int64_t* mesh_offsets, int64_t* draws, uint8_t* held,
                                             const int32_t* primitive_columns, size_t primitives,
                                             const int32_t* mesh_targets, size_t meshes, const int32_t* node_meshes,
                                             size_t nodes, size_t materials);

// Checks that the draws are each node's primitives in order, within the limits on what is drawn. `skinned` is scratch,
// with a byte for each primitive.
RIG_API RigFault rig_check_stored_draws(uint8_t* skinned, const int32_t* draw_columns, size_t draws,
                                        const int32_t* primitive_columns, size_t primitives,
                                        const int64_t* mesh_offsets, const int32_t* node_meshes, size_t nodes,
                                        size_t skins, double max_vertices, double max_triangles, double max_deltas);

#endif
