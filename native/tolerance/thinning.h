// Makes a table of curves with fewer keys.
#ifndef RIG_THINNING_H
#define RIG_THINNING_H

#include "../runtime/curves.h"

// A curve that is `still` keeps its first key alone, and is no longer cubic. Any other keeps the keys whose importance
// is above its threshold, if they are at most `most_kept` of them all; else it keeps every key. See rig_rank_keys.
//
// `times` starts with the table's own, which curves that lose no key go on sharing, and needs room for `ranks` more.
// `values` has each curve's rows without gaps, all translations first, then rotations, scales and weights. It needs as
// much room as the table's would take so, and the padding. `ends` gets where each path's values end, and then where the
// times do. LINEAR and STEP rotations get the signs that make them jump least, starting from their nodes' rest.
RIG_API void rig_thin_curves(uint8_t* interpolations, int64_t* key_counts, int64_t* first_keys, int64_t* first_values,
                             float* times, float* values, int64_t* ends, size_t time_room, size_t value_room,
                             const RigCurves* table, const float* importance, size_t ranks, const double* thresholds,
                             const uint8_t* still, const float* rest_rotations, double most_kept);

#endif
