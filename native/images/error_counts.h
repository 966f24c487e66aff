// Counts the texels of an image's copy by how far they are off.
#ifndef RIG_ERROR_COUNTS_H
#define RIG_ERROR_COUNTS_H

#include "../common/kernel.h"

// `counts` (5, 1024), of the RGBA texels in `mask`: a row for each channel, by levels. If `normals` is set, the last
// row is by the chord between the two directions, in eighths of a degree's arc.
RIG_API void rig_count_errors(int64_t* counts, const uint8_t* original, const uint8_t* copy, const bool* mask,
                              size_t height, size_t width, bool normals);

#endif
