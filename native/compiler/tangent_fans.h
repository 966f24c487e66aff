#ifndef RIG_TANGENT_FANS_H
#define RIG_TANGENT_FANS_H

#include "../common/kernel.h"

// Gives four floats for each corner of the triangles: its MikkTSpace tangent, with w as glTF defines it. `corners`
// names vertices, and must name the same one wherever position, normal and UV are equal. There are below 2^31 corners.
RIG_API RigStatus rig_corner_tangents(float* tangents, const int32_t* corners, size_t triangles, const float* positions,
                                      const float* normals, const float* uvs, size_t vertices);

#endif
