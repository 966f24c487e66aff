#ifndef RIG_FULL_PALETTE_H
#define RIG_FULL_PALETTE_H

#include "../common/kernel.h"

// Marks at most `limit` of the joints, by taking again and again the first of the (count, 12) `needs` that adds the
// fewest. Needs that touch the palette come before all others, so that it stays in one piece.
RIG_API RigStatus rig_full_palette(bool* palette, const uint32_t* needs, size_t count, size_t joints, size_t limit);

#endif
