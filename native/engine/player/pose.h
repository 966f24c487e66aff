// A pose: the public view, and what it keeps from call to call.
#ifndef RIG_POSE_H
#define RIG_POSE_H

#include "../model.h"
#include "lanes.h"

// Where the last time stood among a timeline's keys.
typedef struct {
    uint32_t key;  // The one at or before it. The next search starts here.
    uint32_t next; // The same before the first key and from the last one on, where the value is held.
    float fraction;
} Cursor;

// Its local transforms and world matrices have room for a whole number of LANES nodes. The extra ones are never shown.
typedef struct {
    RigPose view; // First, so that a pointer to it is one to the whole.
    RigMatrix *worlds, *palettes;
    Cursor* cursors; // For each timeline of the clip.
} Pose;

static inline const Pose* pose_of(const RigPose* view) { return (const Pose*)view; }

// A draw's matrices: its skin's palette, or its node's world matrix.
static inline const RigMatrix* matrices_of(const RigPose* pose, const RigDraw* draw) {
    return draw->skin < 0 ? &pose->worlds[draw->node] : &pose->palettes[pose->model->skins[draw->skin].first_joint];
}

// Splits a time into whole laps of a clip, which it returns, and what is left: from 0 to below the duration.
static inline double split_laps(double* seconds, double duration) {
    double whole = *seconds, left = fmod(whole, duration);
    left += left < 0 ? duration : 0;
    *seconds = left < duration ? left : 0; // A time just below a lap's start rounds up to it.
    return rint((whole - *seconds) / duration);
}

#endif
