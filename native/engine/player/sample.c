// A clip at one time. Linear and stepped transforms, which are nearly all tracks, go side by side in single precision.
// Cubic and morph tracks go through the sampler that the Python player uses.
#include "pose.h"

#include "../../runtime/sampling.h"
#include "slerp.h"

_Static_assert((int)RIG_PATH_WEIGHTS == (int)RIG_WEIGHTS && (int)RIG_KEYS_CUBIC == (int)RIG_CUBIC, "Both are stored.");

// The last key at or before the time, which is within the timeline.
static uint32_t search(const Timeline* timeline, double seconds) {
    uint32_t low = 0;
    for (uint32_t span = timeline->count - 1; span > 1; span -= span / 2)
        low += timeline->times[low + span / 2] <= seconds ? span / 2 : 0;
    return low;
}

static inline void advance(Cursor* cursor, const Timeline* timeline, double seconds) {
    const float* times = timeline->times;
    uint32_t last = timeline->count - 1, key = cursor->key;
    if (seconds < times[0] || seconds >= times[last]) {
        key = seconds < times[0] ? 0 : last;
        *cursor = (Cursor){key, key, 0};
        return;
    }
    key = key < last ? key : 0;
    key += times[key + 1] <= seconds;
    if (seconds < times[key] || seconds >= times[key + 1]) key = search(timeline, seconds);
    double start = times[key];
    *cursor = (Cursor){key, key + 1, (float)((seconds - start) / (times[key + 1] - start))};
}

static void play_steps(float* locals, const Channel* channel, const Channel* end, const Cursor* cursors) {
    for (; channel < end; channel++) {
        size_t width = channel->target / 4 % 3 == RIG_PATH_ROTATION ? 4 : 3;
        lanes_store(locals + channel->target, lanes_at(channel->values + width * cursors[channel->timeline].key));
    }
}

static void play_lines(float* locals, const Channel* channel, const Channel* end, const Cursor* cursors) {
    for (; channel < end; channel++) {
        Cursor cursor = cursors[channel->timeline];
        Lanes from = lanes_at(channel->values + 3 * (size_t)cursor.key);
        Lanes to = lanes_at(channel->values + 3 * (size_t)cursor.next);
        lanes_store(locals + channel->target, from + (to - from) * cursor.fraction);
    }
}

static void play_turns(float* locals, const Channel* channel, const Channel* end, const Cursor* cursors) {
    for (ptrdiff_t count = end - channel, start = 0; start < count; start += LANES) {
        Lanes from[LANES], to[LANES];
        float fractions[LANES];
        uint32_t targets[LANES];
        for (int i = 0; i < LANES; i++) {
            const Channel* own = &channel[start + i < count ? start + i : start]; // One repeats to fill the last group.
            const Cursor* cursor = &cursors[own->timeline];
            from[i] = lanes_at(own->values + 4 * (size_t)cursor->key);
            to[i] = lanes_at(own->values + 4 * (size_t)cursor->next);
            fractions[i] = cursor->fraction;
            targets[i] = own->target;
        }
        slerp_four(from, from, to, (Lanes){fractions[0], fractions[1], fractions[2], fractions[3]});
        for (int i = 0; i < LANES; i++) lanes_store(locals + targets[i], from[i]);
    }
}

static void play_general(RigPose* pose, const RigTrack* track, Segments* segments, double seconds) {
    const RigNode* node = &pose->model->nodes[track->node];
    RigTransform* local = &pose->locals[track->node];
    float* const targets[] = {local->translation, local->rotation, local->scale,
                              pose->morph_weights + node->first_weight};
    int width = path_width((int)track->path), curves = track->path == RIG_PATH_WEIGHTS ? node->weight_count : 1;
    Curve curve = {.path = (int)track->path,
                   .interpolation = (int)track->interpolation,
                   .width = width,
                   .count = (size_t)track->key_count,
                   .stride = (size_t)width * curves,
                   .times = track->times};
    Wide value[4], instants = {seconds, seconds, seconds, seconds};
    for (int i = 0; i < curves; i++) {
        curve.rows = track->values + i;
        curve_sample(value, segments, &curve, &instants, true);
        for (int part = 0; part < width; part++) targets[track->path][i + part] = (float)value[part][0];
    }
}

static void play(RigPose* pose, const RigClip* clip, const Program* program, double seconds) {
    Cursor* cursors = pose_of(pose)->cursors;
    for (uint32_t i = 0; i < program->timeline_count; i++) advance(&cursors[i], &program->timelines[i], seconds);
    float* locals = (float*)pose->locals;
    const Channel* const* starts = program->starts;
    for (const Channel *channel = starts[CONSTANT], *end = starts[CONSTANT + 1]; channel < end; channel++)
        lanes_store(locals + channel->target, lanes_at(channel->values));
    play_steps(locals, starts[STEPPED], starts[STEPPED + 1], cursors);
    play_lines(locals, starts[STRAIGHT], starts[STRAIGHT + 1], cursors);
    play_turns(locals, starts[TURNING], starts[TURNING + 1], cursors);
    if (starts[GENERAL] == starts[GENERAL + 1]) return;
    Segments segments = {0};
    for (const Channel* channel = starts[GENERAL]; channel < starts[GENERAL + 1]; channel++)
        play_general(pose, &clip->tracks[channel->target], &segments, seconds);
}

bool rig_pose_sample(RigPose* pose, int32_t clip, double seconds, bool loop) {
    const RigModel* model = pose->model;
    if (clip < RIG_NONE || clip >= model->clip_count || !isfinite(seconds)) return false;
    memcpy(pose->locals, model->rest_locals, model->node_count * sizeof(RigTransform));
    if (model->weight_count) memcpy(pose->morph_weights, model->rest_weights, model->weight_count * sizeof(float));
    if (clip == RIG_NONE) return true;
    double duration = model->clips[clip].duration;
    if (loop && duration > 0 && (seconds < 0 || seconds >= duration)) split_laps(&seconds, duration);
    play(pose, &model->clips[clip], &model_of(model)->programs[clip], seconds);
    return true;
}
