// Prepares colours for a codec that keeps chroma at half size, so that what it decodes has the right brightness.
#ifndef RIG_SHARP_CHROMA_H
#define RIG_SHARP_CHROMA_H

#include "../common/kernel.h"

// One step towards RGBA `pixels` that come back from 4:2:0 sampling as `wanted`. Start with a copy of `wanted`.
// Luma is a sum of gamma-coded channels, so saturated edges darken when chroma is halved; this makes up for it.
// `light` is each byte's linear light, and `coded` the sRGB level, from 0 to 255, for each of 4,096 even steps of
// the square root of light.
RIG_API RigStatus rig_sharpen_chroma(uint8_t* pixels, const uint8_t* wanted, const float* light, const float* coded,
                                     size_t height, size_t width);

#endif
