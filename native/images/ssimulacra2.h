// The error maps of SSIMULACRA 2.1, by Jon Sneyers (Cloudinary, 2023): https://github.com/cloudinary/ssimulacra2
#ifndef RIG_SSIMULACRA2_H
#define RIG_SSIMULACRA2_H

#include "../common/kernel.h"

// Fills `moments` (3 channels of XYB, 6 scales, 2 powers, 3 maps) with the mean of the first and of the fourth power
// of each map: dissimilarity, added edges and lost edges. Only the first `scales` are filled; the rest are zero.
//
// Both images are RGBA bytes. `light` (256 alphas, 256 levels) is a channel's linear light over the background.
// Where `mask` is false, the copy is taken to be the original, and the maps do not count.
RIG_API RigStatus rig_ssimulacra2(double* moments, const uint8_t* original, const uint8_t* copy, const bool* mask,
                                  const float* light, size_t height, size_t width, size_t scales);

#endif
