// The predictions of the GRID codec of docs/codecs.md. A cell is below 2^31 in magnitude.
#ifndef RIG_WRITER_GRID_H
#define RIG_WRITER_GRID_H

#include "../common/kernel.h"

// Writes a tagged number for each of the `columns` cells, at most 4, of `groups` groups: the seeds, what `rounds`
// rounds reach from them, at most 128, and then the rest. `corners` holds groups. Both counts are below 2^30, and
// `interval` above 0.
RIG_API RigStatus rig_encode_spread(int64_t* numbers, const int64_t* cells, const int64_t* corners, size_t groups,
                                    size_t columns, size_t triangles, size_t rounds, size_t interval);

// The last `images` of the groups mirror their `sources`. Chooses for each column and primitive the sign that leaves
// the steadiest offsets, and writes how those offsets change from one image to the next, column by column.
RIG_API void rig_mirror_changes(int64_t* changes, int64_t* signs, const int64_t* cells, const int64_t* sources,
                                const int64_t* owners, size_t groups, size_t columns, size_t images, size_t primitives);

#endif
