// What an artifact stores about the rest pose. The results are the same on every machine.
#ifndef RIG_REST_POSE_H
#define RIG_REST_POSE_H

#include "../common/kernel.h"

// Each node's world matrix, as 3 x 4 doubles. A quaternion's length does not matter. There must be no cycle.
RIG_API RigStatus rig_rest_worlds(double* worlds, const float* translations, const float* rotations,
                                  const float* scales, const int32_t* parents, size_t nodes);

// Poses every drawn vertex in float32. Gives the low and high corner of them all in `bounds`, and in `boxes` those of
// the unmorphed vertices that weigh each joint. The first `kept` positions go to `posed`.
//
// A vertex has `lanes` of `joint_lanes` and `weights`, which are NULL if none has. A joint past the end of its skin is
// passed over. `weight_offsets` cuts `morph_weights` by node, and `morph_offsets` cuts `deltas` by primitive; with NULL
// for any of these four, nothing is morphed.
RIG_API RigStatus rig_rest_extents(float* bounds, float* boxes, float* posed, size_t kept, const double* worlds,
                                   const int32_t* joint_nodes, const float* inverse_binds, size_t joints,
                                   const int64_t* skin_offsets, const int32_t* draw_nodes,
                                   const int32_t* draw_primitives, const int32_t* draw_skins, size_t draws,
                                   const int64_t* vertex_offsets, const float* positions, const uint16_t* joint_lanes,
                                   const float* weights, size_t lanes, const int64_t* weight_offsets,
                                   const float* morph_weights, const int64_t* morph_offsets, const float* deltas);

#endif
