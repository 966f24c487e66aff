#ifndef RIG_FIRST_USE_H
#define RIG_FIRST_USE_H

#include "../common/kernel.h"

// What `rig_number_by_first_use` counts.
enum {
    FIRST_USE_VERTICES, // Those that a corner names.
    FIRST_USE_SPAN,     // The highest old number less the lowest.
    FIRST_USE_MISSES,   // Corners whose vertex has had `cache_size` or more new ones after it.
    FIRST_USE_COUNTS,
};

// Numbers the vertices of `count` corners in order of first use. `order` gets the old number of each new one, and
// needs room for `count`. Takes four bytes of memory for each old number from the lowest to the highest.
RIG_API RigStatus rig_number_by_first_use(uint32_t* renumbered, int64_t* order, int64_t* counts,
                                          const uint32_t* corners, size_t count, uint32_t cache_size);

#endif
