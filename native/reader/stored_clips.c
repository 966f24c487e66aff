#include "stored_clips.h"

#include "stored_values.h"

enum { ROTATION = 1, WEIGHTS = 3, PATHS = 4 };
enum { CUBIC = 2, INTERPOLATIONS = 3 };
enum { CUBIC_ROWS = 3 }; // A key's in-tangent, value and out-tangent.

typedef struct {
    const int32_t *nodes, *paths, *interpolations, *timelines;
} Tracks;

static Tracks tracks_of(const int32_t* columns, size_t count) {
    return (Tracks){columns, columns + count, columns + 2 * count, columns + 3 * count};
}

static bool all_between(const int32_t* values, size_t count, int64_t low, int64_t high) {
    int32_t least = INT32_MAX, most = INT32_MIN;
    for (size_t i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    return !count || (least >= low && most < high);
}

static RigFault check_indices(Tracks table, size_t tracks, size_t nodes, size_t timelines) {
    if (!all_between(table.nodes, tracks, 0, (int64_t)nodes)) return "node_unknown";
    if (!all_between(table.paths, tracks, 0, PATHS)) return "path_unknown";
    if (!all_between(table.interpolations, tracks, 0, INTERPOLATIONS)) return "interpolation_unknown";
    return all_between(table.timelines, tracks, 0, (int64_t)timelines) ? NULL : "timeline_unknown";
}

RigFault rig_check_stored_tracks(int64_t* timeline_offsets, int32_t* key_counts, int32_t* last_clips,
                                 const int32_t* columns, size_t tracks, const int64_t* track_offsets, size_t clips,
                                 const int32_t* lengths, size_t timelines, size_t nodes, int64_t max_keys) {
    Tracks table = tracks_of(columns, tracks);
    RigFault fault = check_indices(table, tracks, nodes, timelines);
    if (fault) return fault;
    if (!all_between(lengths, timelines, 1, max_keys + 1)) return "timeline_length";
    timeline_offsets[0] = 0;
    for (size_t i = 0; i < timelines; i++) timeline_offsets[i + 1] = timeline_offsets[i] + lengths[i];
    for (size_t i = 0; i < nodes * PATHS; i++) last_clips[i] = -1;
    int64_t keys = 0;
    for (size_t clip = 0; clip < clips; clip++) {
        for (int64_t track = track_offsets[clip]; track < track_offsets[clip + 1]; track++) {
            int32_t* last = last_clips + (size_t)table.nodes[track] * PATHS + table.paths[track];
            if (*last == (int32_t)clip) return "property_driven_twice";
            *last = (int32_t)clip;
            key_counts[track] = lengths[table.timelines[track]];
            keys += key_counts[track];
        }
    }
    return keys > max_keys ? "too_many_keys" : NULL;
}

static RigFault check_timelines(const int64_t* offsets, size_t timelines, const float* seconds, size_t times) {
    if (!all_finite(seconds, times)) return "times_not_finite";
    int negative = 0, falling = 0;
    for (size_t i = 0; i < times; i++) negative |= seconds[i] < 0;
    for (size_t timeline = 0; timeline < timelines; timeline++) {
        if (offsets[timeline] == offsets[timeline + 1]) return "timeline_length";
        for (int64_t i = offsets[timeline] + 1; i < offsets[timeline + 1]; i++) falling |= seconds[i] <= seconds[i - 1];
    }
    if (negative) return "time_negative";
    return falling ? "times_not_rising" : NULL;
}

RigFault rig_check_stored_times(int64_t* rows, const int32_t* columns, size_t tracks, const int64_t* track_offsets,
                                const double* durations, size_t clips, const int64_t* timeline_offsets,
                                size_t timelines, const float* seconds, size_t times, const int32_t* target_counts,
                                size_t nodes) {
    Tracks table = tracks_of(columns, tracks);
    RigFault fault = check_indices(table, tracks, nodes, timelines);
    if (!fault) fault = check_timelines(timeline_offsets, timelines, seconds, times);
    if (fault) return fault;
    bool outlasts = false, lone_cubic = false, no_targets = false;
    for (int path = 0; path < PATHS; path++) rows[path] = 0;
    for (size_t clip = 0; clip < clips; clip++) {
        for (int64_t track = track_offsets[clip]; track < track_offsets[clip + 1]; track++) {
            const int64_t* span = timeline_offsets + table.timelines[track];
            int64_t keys = span[1] - span[0];
            int64_t width = table.paths[track] == WEIGHTS ? target_counts[table.nodes[track]] : 1;
            bool cubic = table.interpolations[track] == CUBIC;
            outlasts |= !(seconds[span[1] - 1] <= durations[clip]);
            lone_cubic |= cubic && keys < 2;
            no_targets |= width == 0;
            rows[table.paths[track]] += keys * width * (cubic ? CUBIC_ROWS : 1);
        }
    }
    if (outlasts) return "track_outlasts_clip";
    if (lone_cubic) return "cubic_with_one_key";
    return no_targets ? "no_morph_target" : NULL;
}

RigFault rig_check_stored_keys(const int32_t* columns, const int32_t* key_counts, size_t tracks,
                               const float* translations, size_t moves, const float* rotations, size_t turns,
                               const float* scales, size_t stretches, const float* weights, size_t morphs,
                               double rotation_slack) {
    if (!all_finite(translations, 3 * moves) || !all_finite(rotations, 4 * turns) ||
        !all_finite(scales, 3 * stretches) || !all_finite(weights, morphs))
        return "keys_not_finite";
    Tracks table = tracks_of(columns, tracks);
    float slack = (float)rotation_slack;
    bool unit = true;
    size_t checked = 0, row = 0; // Rows between cubic tracks are checked in one run.
    for (size_t track = 0; track < tracks; track++) {
        if (table.paths[track] != ROTATION) continue;
        bool cubic = table.interpolations[track] == CUBIC;
        size_t keys = (uint32_t)key_counts[track], end = row + keys * (cubic ? CUBIC_ROWS : 1);
        if (end > turns) return "rotations_missing";
        if (cubic && keys) {
            unit &= all_unit_quaternions(rotations + 4 * checked, row - checked, 4, slack);
            unit &= all_unit_quaternions(rotations + 4 * (row + 1), keys, 4 * CUBIC_ROWS, slack); // Not the tangents.
            checked = end;
        }
        row = end;
    }
    unit &= all_unit_quaternions(rotations + 4 * checked, turns - checked, 4, slack);
    return unit ? NULL : "key_not_unit";
}
