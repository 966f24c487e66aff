// The errors of a tile's points, found by skinning both versions of each.
#ifndef RIG_POINT_ERRORS_H
#define RIG_POINT_ERRORS_H

#include "pair.h"

// The largest squared error of some points of a tile that no morph moves.
void plain_square(Wide* square, const Pair* pair, size_t tile, const size_t* points, size_t count);

// Lists the morph targets of a tile whose weight is not 0 throughout the group, and counts them.
size_t list_active_targets(size_t* targets, const Pair* pair, size_t tile);

// The largest squared error of all points of a tile that those targets move.
void morphed_square(Wide* square, const Pair* pair, size_t tile, const size_t* targets, size_t active);

#endif
