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

// Keeps the timelines of the tracks that are not constant. Those that are share one more, with a single key at 0.
// Timeline i has `times` from `offsets[i]` to `offsets[i + 1]`; track i has timeline `of_track[i]`.
//
// Gives each track's new timeline, and the lengths and times of those kept, whose two counts go to `sizes`.
// `numbers` gets the new number of each old timeline, and last of the constant one: -1 if it is not kept.
RIG_API void rig_keep_timelines(int32_t* new_timelines, int32_t* lengths, float* kept_times, int64_t* sizes,
                                int32_t* numbers, const int64_t* of_track, const bool* constant, size_t tracks,
                                const int64_t* offsets, size_t timelines, const float* times);

#endif
