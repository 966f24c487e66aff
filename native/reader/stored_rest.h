#ifndef RIG_STORED_REST_H
#define RIG_STORED_REST_H

#include "../common/heap.h"
#include "stored_layout.h"

// The windings that a draw's collision triangles may have, as bits.
enum { WINDING_PLAIN = 1, WINDING_REVERSED = 2 };

// Poses every drawn vertex at rest, and checks the palettes, the influence bounds, the rest bounds, the skins'
// orientation and, unless NULL, the `drawn` collision vertices. `weight_offsets` cuts `morph_weights` by node.
// Gives the bounds that it measured, and each draw's windings. The fault "no_memory" is not the artifact's.
RIG_API RigFault rig_check_stored_rest(float* measured, uint8_t* windings, const RigStoredLayout* layout,
                                       const double* worlds, const int32_t* joint_nodes, const float* inverse_binds,
                                       const float* influence_bounds, const float* rest_bounds, const float* positions,
                                       const uint16_t* lanes, const float* weights, const float* morph_positions,
                                       const float* morph_weights, const int64_t* weight_offsets,
                                       const float* collision, size_t drawn, bool any_orientation, double max_magnitude,
                                       double singular_ratio, double rest_slack, const RigHeap* heap);

// The first draw whose triangles are not the next of the `drawn` collision triangles in one of its windings, or -1.
RIG_API int64_t rig_first_false_collision(const RigStoredLayout* layout, const uint32_t* corners,
                                          const uint8_t* windings, const uint32_t* collision, size_t drawn);

#endif
