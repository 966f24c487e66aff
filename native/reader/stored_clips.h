// The clips' sections are checked in three steps, since each tells how large the next must be.
#ifndef RIG_STORED_CLIPS_H
#define RIG_STORED_CLIPS_H

#include "../common/kernel.h"

// Checks the tracks, whose `columns` are their nodes, paths, interpolations and timelines. Gives where each timeline
// starts, then the number of times, and the keys of each track. `last_clips` is scratch, with four entries a node.
RIG_API RigFault rig_check_stored_tracks(int64_t* timeline_offsets, int32_t* key_counts, int32_t* last_clips,
                                         const int32_t* columns, size_t tracks, const int64_t* track_offsets,
                                         size_t clips, const int32_t* lengths, size_t timelines, size_t nodes,
                                         int64_t max_keys);

// Checks the times, and gives the rows that each of the four paths needs. `target_counts` is for each node.
RIG_API RigFault rig_check_stored_times(int64_t* rows, const int32_t* columns, size_t tracks,
                                        const int64_t* track_offsets, const double* durations, size_t clips,
                                        const int64_t* timeline_offsets, size_t timelines, const float* seconds,
                                        size_t times, const int32_t* target_counts, size_t nodes);

// Checks that all keys are finite, and that rotations have unit length.
RIG_API RigFault rig_check_stored_keys(const int32_t* columns, const int32_t* key_counts, size_t tracks,
                                       const float* translations, size_t moves, const float* rotations, size_t turns,
                                       const float* scales, size_t stretches, const float* weights, size_t morphs,
                                       double rotation_slack);

#endif
