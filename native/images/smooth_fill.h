// Fills the texels that nothing shows from those around them: pull-push, of Gortler et al., "The Lumigraph", 1996.
#ifndef RIG_SMOOTH_FILL_H
#define RIG_SMOOTH_FILL_H

#include "../common/kernel.h"

// Each RGBA texel outside `mask` gets the mean of the masked texels in the smallest aligned square that has any.
// The squares are flat and lie on a codec's blocks, so they cost next to nothing.
RIG_API RigStatus rig_smooth_fill(uint8_t* pixels, const bool* mask, size_t height, size_t width);

#endif
