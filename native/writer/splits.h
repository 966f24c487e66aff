// Numbers things in order of first use, and says how the items of a point split: see "MESH" in docs/codecs.md.
#ifndef RIG_SPLITS_H
#define RIG_SPLITS_H

#include "../common/kernel.h"

// Renumbers `items` names in order of first use, and lists where each is first used. Returns how many there are.
// `taken` has a zero for each of `name_count` names.
RIG_API size_t rig_first_use(int64_t* numbers, int64_t* firsts, int64_t* taken, const int64_t* names, size_t items,
                             size_t name_count);

// Each item's symbol, and whether it is a later item. No group spans two points.
RIG_API RigStatus rig_split_symbols(int64_t* symbols, bool* later, const int64_t* points, const int64_t* groups,
                                    size_t items, size_t point_count, size_t group_count);

#endif
