// The NORMALS codec of docs/codecs.md: each normal as a small turn away from that of the faces around it.
#ifndef RIG_WRITER_NORMALS_H
#define RIG_WRITER_NORMALS_H

#include "../common/kernel.h"

// Rounds the `normals` of `groups` groups to within `error`, at least 1e-5, and writes them as they decode, with
// 2 * groups + 3 tagged numbers: `room`. `corners` holds vertices, each with the cells of its position and its group.
// The last `images` groups mirror their `sources`, whose components are multiplied by the image's `signs`.
// An `error` of 0.014 or more also holds for the direction of a decoded normal's components rounded to 127ths.
RIG_API RigStatus rig_encode_normals(float* decoded, int64_t* numbers, const float* normals, const int64_t* corners,
                                     const int64_t* cells, const int64_t* group_of, const int64_t* sources,
                                     const int64_t* signs, double error, size_t groups, size_t triangles,
                                     size_t vertices, size_t images, size_t room);

#endif
