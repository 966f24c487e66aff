// Clips, their tracks and their keys.
#include "loader.h"

#include "../../reader/stored_clips.h"

enum { PATHS = RIG_PATH_WEIGHTS + 1 };

typedef struct {
    size_t clips, tracks;
    int64_t* track_offsets;
    double* durations;
    const int32_t* columns;
    int64_t* timeline_offsets;
    int32_t* key_counts;
} Tables;

static bool read_records(Loader* loader, Tables* tables) {
    RigClip* clips = KEPT(loader, RigClip, tables->clips);
    tables->track_offsets = SCRATCH(loader, int64_t, tables->clips + 1);
    tables->durations = SCRATCH(loader, double, tables->clips);
    if (!has_memory(loader, true)) return false;
    size_t clip = 0;
    FOR_EACH(record, meta_list(loader, "clips")) {
        clips[clip] = (RigClip){.name = json_string(record, "name"),
                                .extras = json_source(record, "extras"),
                                .duration = json_number(record, "duration", 0),
                                .track_count = json_count(record, "track_count", 0)};
        tables->durations[clip] = clips[clip].duration;
        tables->track_offsets[clip + 1] = tables->track_offsets[clip] + clips[clip].track_count;
        clip++;
    }
    loader->model->view.clips = loader->clips = clips;
    tables->tracks = (size_t)tables->track_offsets[clip];
    return REQUIRE(loader, tables->track_offsets[clip] <= MAX_KEYS, OVER_LIMIT, "there are more than %d tracks",
                   MAX_KEYS);
}

static bool read_tracks(Loader* loader, Tables* tables) {
    int64_t tracks = (int64_t)tables->tracks;
    if (!rig_take(loader, TRAK, tracks) || !rig_take_at_most(loader, TLEN, tracks)) return false;
    size_t timelines = count_of(loader, TLEN), nodes = loader->layout.nodes;
    tables->columns = rig_columns_of(loader, TRAK);
    tables->timeline_offsets = SCRATCH(loader, int64_t, timelines + 1);
    tables->key_counts = SCRATCH(loader, int32_t, tables->tracks);
    int32_t* last_clips = SCRATCH(loader, int32_t, PATHS * nodes);
    if (!has_memory(loader, true)) return false;
    loader->track_timelines = tables->columns + 3 * tracks;
    RigFault fault = rig_check_stored_tracks(tables->timeline_offsets, tables->key_counts, last_clips, tables->columns,
                                             tables->tracks, tables->track_offsets, tables->clips,
                                             rows_of(loader, TLEN), timelines, nodes, MAX_KEYS);
    return rig_kernel_passed(loader, fault);
}

static bool read_keys(Loader* loader, const Tables* tables) {
    size_t timelines = count_of(loader, TLEN);
    if (!rig_take(loader, TIME, tables->timeline_offsets[timelines])) return false;
    int64_t rows[PATHS];
    RigFault fault =
        rig_check_stored_times(rows, tables->columns, tables->tracks, tables->track_offsets, tables->durations,
                               tables->clips, tables->timeline_offsets, timelines, rows_of(loader, TIME),
                               count_of(loader, TIME), loader->node_targets, loader->layout.nodes);
    if (!rig_kernel_passed(loader, fault)) return false;
    for (int path = 0; path < PATHS; path++)
        if (!rig_take(loader, (SectionId)(KTRA + path), rows[path])) return false;
    static const float NO_KEYS[1]; // The kernel does arithmetic on this pointer.
    const float* rotations = count_of(loader, KROT) ? rows_of(loader, KROT) : NO_KEYS;
    fault = rig_check_stored_keys(tables->columns, tables->key_counts, tables->tracks, rows_of(loader, KTRA),
                                  count_of(loader, KTRA), rotations, count_of(loader, KROT), rows_of(loader, KSCL),
                                  count_of(loader, KSCL), rows_of(loader, KWGT), count_of(loader, KWGT),
                                  UNIT_ROTATION_SLACK);
    return rig_kernel_passed(loader, fault);
}

static bool publish_tracks(Loader* loader, const Tables* tables) {
    RigTrack* tracks = scratch_take(&loader->model->kept, tables->tracks, sizeof *tracks);
    if (!has_memory(loader, tracks)) return false;
    const TrackRow* rows = rows_of(loader, TRAK);
    const float *times = rows_of(loader, TIME), *values[PATHS];
    for (int path = 0; path < PATHS; path++) values[path] = rows_of(loader, (SectionId)(KTRA + path));
    for (size_t i = 0; i < tables->tracks; i++) {
        TrackRow row = rows[i];
        tracks[i] = (RigTrack){.node = row.node,
                               .path = (RigPath)row.path,
                               .interpolation = (RigInterpolation)row.interpolation,
                               .key_count = tables->key_counts[i],
                               .times = times + tables->timeline_offsets[row.timeline],
                               .values = values[row.path]};
        size_t width = RIG_SECTIONS[KTRA + row.path].row_bytes / sizeof(float);
        if (row.path == RIG_PATH_WEIGHTS) width = (size_t)loader->node_targets[row.node];
        values[row.path] += width * (row.interpolation == RIG_KEYS_CUBIC ? 3 : 1) * (size_t)tracks[i].key_count;
        loader->keys += tracks[i].key_count;
    }
    for (size_t clip = 0; clip < tables->clips; clip++)
        loader->clips[clip].tracks = tracks + tables->track_offsets[clip];
    return true;
}

bool rig_read_clips(Loader* loader) {
    Tables tables = {.clips = (size_t)loader->model->view.clip_count};
    return read_records(loader, &tables) && read_tracks(loader, &tables) && read_keys(loader, &tables) &&
           publish_tracks(loader, &tables);
}
