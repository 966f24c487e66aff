// Finds the texels that triangles touch.
#ifndef RIG_TEXEL_COVER_H
#define RIG_TEXEL_COVER_H

#include "../common/kernel.h"

// Sets each texel of `mask` whose square a triangle touches. `points` are in texels, and may lie outside the image:
// `wrap_x` and `wrap_y` are glTF's modes. A triangle that is not finite, or is absurdly far out, sets them all.
RIG_API void rig_cover_texels(bool* mask, const double* points, const uint32_t* corners, size_t height, size_t width,
                              size_t vertices, size_t triangles, int32_t wrap_x, int32_t wrap_y);

#endif
