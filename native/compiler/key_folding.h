#ifndef RIG_KEY_FOLDING_H
#define RIG_KEY_FOLDING_H

#include "../common/kernel.h"

// What is found of a track, as bits.
enum { TRACK_CONSTANT = 1, TRACK_NOT_FINITE = 2, TRACK_ZERO_ROTATION = 4, TRACK_LOOSE_ROTATION = 8 };

// Sorts the tracks' values by path, keeping their order within one. A constant track keeps one key, and so does a
// cubic one that has no more. A rotation key whose squared length is further than `rounding` from 1 is normalised; it
// is loose if that was further than `noticeable`.
//
// Track i has `values` from `offsets[i]` to `offsets[i + 1]`, and `key_counts[i]` keys. `kept` is as large as `values`,
// and `spans` gets where each of the four paths starts and ends in it. Returns the union of all `marks`.
RIG_API int64_t rig_fold_keys(float* kept, int64_t* spans, uint8_t* marks, const float* values, const int64_t* offsets,
                              const int64_t* key_counts, const int64_t* paths, const bool* cubic, size_t tracks,
                              float rounding, float noticeable);

#endif
