// Sorts each clip's tracks by how they are played, once, so that sampling decides nothing track by track.
#include "../model.h"

// Where a timeline of the artifact stands among those of the clip that used it last.
typedef struct {
    const Program* user;
    uint32_t place;
} Seat;

static ChannelKind kind_of(const RigTrack* track) {
    if (track->path == RIG_PATH_WEIGHTS || track->interpolation == RIG_KEYS_CUBIC) return GENERAL;
    if (track->key_count == 1) return CONSTANT;
    if (track->interpolation == RIG_KEYS_STEP) return STEPPED;
    return track->path == RIG_PATH_ROTATION ? TURNING : STRAIGHT;
}

static bool needs_cursor(ChannelKind kind) { return kind != CONSTANT && kind != GENERAL; }

// `channels` has room for one for each track, and `timelines` for all that the clip needs.
static void prepare(Program* program, Channel* channels, Timeline* timelines, Seat* seats, const RigClip* clip,
                    const int32_t* track_timelines) {
    size_t counts[CHANNEL_KINDS + 1] = {0};
    for (int32_t i = 0; i < clip->track_count; i++) counts[kind_of(&clip->tracks[i])]++;
    Channel* next[CHANNEL_KINDS + 1];
    for (int kind = 0; kind <= CHANNEL_KINDS; channels += counts[kind++]) program->starts[kind] = next[kind] = channels;
    program->timelines = timelines;
    for (int32_t i = 0; i < clip->track_count; i++) {
        const RigTrack* track = &clip->tracks[i];
        ChannelKind kind = kind_of(track);
        Seat* seat = &seats[track_timelines[i]];
        if (needs_cursor(kind) && seat->user != program) {
            *seat = (Seat){program, program->timeline_count};
            timelines[program->timeline_count++] = (Timeline){track->times, (uint32_t)track->key_count};
        }
        uint32_t target = kind == GENERAL ? (uint32_t)i : 4 * (3 * (uint32_t)track->node + track->path);
        *next[kind]++ = (Channel){track->values, seat->place, target};
    }
}

bool rig_prepare_programs(Model* model, Scratch* scratch, const int32_t* timelines, size_t timeline_count) {
    const RigClip* clips = model->view.clips;
    size_t tracks = 0, moving = 0;
    for (int32_t clip = 0; clip < model->view.clip_count; clip++) {
        tracks += (size_t)clips[clip].track_count;
        for (int32_t i = 0; i < clips[clip].track_count; i++) moving += needs_cursor(kind_of(&clips[clip].tracks[i]));
    }
    Program* programs = scratch_zeros(&model->kept, (size_t)model->view.clip_count, sizeof *programs);
    Channel* channels = scratch_take(&model->kept, tracks, sizeof *channels);
    Timeline* lines = scratch_take(&model->kept, moving, sizeof *lines);
    Seat* seats = scratch_zeros(scratch, timeline_count, sizeof *seats);
    if (!programs || !channels || !lines || !seats) return false;
    for (int32_t clip = 0; clip < model->view.clip_count; clip++) {
        prepare(&programs[clip], channels, lines, seats, &clips[clip], timelines);
        channels += clips[clip].track_count;
        timelines += clips[clip].track_count;
        lines += programs[clip].timeline_count;
        if (programs[clip].timeline_count > model->most_timelines)
            model->most_timelines = programs[clip].timeline_count;
    }
    model->programs = programs;
    return true;
}
