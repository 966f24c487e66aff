#ifndef RIG_STORED_GEOMETRY_H
#define RIG_STORED_GEOMETRY_H

#include "stored_layout.h"

// Checks that each corner names a vertex of its primitive, and that each vertex is named. `used` is scratch, with a
// byte for each corner.
RIG_API RigFault rig_check_stored_triangles(uint8_t* used, const RigStoredLayout* layout, const uint32_t* corners);

// Checks every vertex array. Those from `tangents` on may be NULL.
RIG_API RigFault rig_check_stored_vertices(const RigStoredLayout* layout, const float* positions, const float* normals,
                                           const float* tangents, const float* uv0, const float* uv1,
                                           const float* colors, const uint16_t* lanes, const float* weights,
                                           const float* morph_positions, const float* morph_normals,
                                           const float* morph_tangents, double max_magnitude, double vector_slack,
                                           double weight_slack);

#endif
