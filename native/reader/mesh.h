// The MESH codec: triangles over points, their mirror images, and the vertices that each point splits into.
#ifndef RIG_READER_MESH_H
#define RIG_READER_MESH_H

#include "streams.h"

// `coded` holds the points of the coded triangles. The three `starts` cut those, all triangles and all vertices into
// primitives. Writes the `rows` of INDX; the `corners`, as vertices in coded order; each vertex's point; and the coded
// number of each stored vertex, in `order`. `counts` gets how much it wrote of `point_owners`, of `point_sources` and
// of `vertex_sources`, the last two for the points and vertices that images add.
RIG_API RigFault rig_decode_mesh(uint32_t* rows, uint32_t* corners, uint32_t* point_of, uint32_t* order,
                                 uint32_t* point_owners, uint32_t* point_sources, uint32_t* vertex_sources,
                                 int64_t* counts, const RigStreams* streams, int64_t* cursors, const uint32_t* coded,
                                 const int64_t* coded_starts, const int64_t* triangle_starts,
                                 const int64_t* vertex_starts, size_t coded_triangles, size_t triangles,
                                 size_t vertices, size_t primitives);

// Splits the vertices into the groups of one section. `counts` gets how much it wrote of `owners` and of `sources`.
RIG_API RigFault rig_decode_groups(uint32_t* group_of, uint32_t* owners, uint32_t* sources, int64_t* counts,
                                   const RigStreams* streams, int64_t* cursors, const uint32_t* point_of,
                                   const uint32_t* point_owners, const uint32_t* vertex_sources, size_t vertices,
                                   size_t points, size_t images);

#endif
