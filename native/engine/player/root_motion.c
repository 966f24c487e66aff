// How far a clip that was compiled in place carries its model between two times.
#include "pose.h"

static const double FULL_TURN = 6.283185307179586;

// A shift, turned about +Y and scaled.
static RigStep turned(RigStep step, double turn, double scale) {
    double cosine = scale * cos(turn), sine = scale * sin(turn);
    return (RigStep){cosine * step.x + sine * step.z, cosine * step.z - sine * step.x, step.turn};
}

static RigStep followed_by(RigStep first, RigStep later) {
    later = turned(later, first.turn, 1);
    return (RigStep){first.x + later.x, first.z + later.z, first.turn + later.turn};
}

static RigStep undone(RigStep step) {
    step.turn = -step.turn;
    return turned(step, step.turn, -1);
}

// The shifts are a geometric series. A negative count goes backwards.
static RigStep repeated(RigStep step, double count) {
    double half = remainder(step.turn, FULL_TURN) / 2;
    step.turn *= count;
    return turned(step, (count - 1) * half, half != 0 ? sin(count * half) / sin(half) : count);
}

// The first key is at 0, and the ends hold.
static RigStep path_at(const RigClip* clip, double seconds) {
    const RigRootKey* key = clip->root_keys;
    for (int32_t span = clip->root_key_count; span > 1; span -= span / 2)
        key += key[span / 2].seconds <= seconds ? span / 2 : 0;
    RigStep at = {key->x, key->z, key->turn};
    if (key == clip->root_keys + clip->root_key_count - 1 || seconds <= key->seconds) return at;
    double share = (seconds - key->seconds) / ((double)key[1].seconds - key->seconds);
    return (RigStep){at.x + (key[1].x - at.x) * share, at.z + (key[1].z - at.z) * share,
                     at.turn + (key[1].turn - at.turn) * share};
}

bool rig_root_motion(RigStep* step, const RigModel* model, int32_t clip, double start, double end, bool loop) {
    if (!is_index(clip, model->clip_count) || !isfinite(start) || !isfinite(end)) return false;
    const RigClip* own = &model->clips[clip];
    *step = (RigStep){0, 0, 0};
    if (!own->root_key_count) return true;
    double laps = 0;
    if (loop && own->duration > 0) laps = split_laps(&end, own->duration) - split_laps(&start, own->duration);
    *step = undone(path_at(own, start));
    if (laps != 0) *step = followed_by(*step, repeated(path_at(own, own->duration), laps));
    *step = followed_by(*step, path_at(own, end));
    return true;
}
