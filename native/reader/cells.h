// The GRID codec: vertex values as whole numbers, predicted across the mesh.
#ifndef RIG_READER_CELLS_H
#define RIG_READER_CELLS_H

#include "streams.h"

// Reads what follows the divisors. Writes `columns` cells for each group, at most 4, and as many signs for each
// primitive. The first `coded_triangles` are coded, and the last `images` groups have `sources`.
RIG_API RigFault rig_decode_cells(double* cells, double* signs, const RigStreams* streams, int64_t* cursors,
                                  size_t columns, size_t coded_triangles, const uint32_t* corners,
                                  const uint32_t* group_of, const uint32_t* owners, const uint32_t* sources,
                                  size_t triangles, size_t vertices, size_t groups, size_t images, size_t primitives);

#endif
