// The NORMALS codec: each normal as a small turn away from that of the faces around it.
#ifndef RIG_READER_NORMALS_H
#define RIG_READER_NORMALS_H

#include "streams.h"

// Writes a normal for each group. `cells` and `signs` are those of POSN, for each point and each primitive.
RIG_API RigFault rig_decode_normals(float* normals, const RigStreams* streams, int64_t* cursors, const double* cells,
                                    const double* signs, const uint32_t* point_of, size_t points,
                                    const uint32_t* corners, const uint32_t* group_of, const uint32_t* owners,
                                    const uint32_t* sources, size_t triangles, size_t vertices, size_t groups,
                                    size_t images, size_t primitives);

#endif
