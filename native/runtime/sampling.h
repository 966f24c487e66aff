// The value of a curve at four times, as glTF defines it, and a bound on how fast that value changes.
#ifndef RIG_SAMPLING_H
#define RIG_SAMPLING_H

#include "../common/wide.h"
#include "curves.h"

// Where four times stand among a curve's keys. Start with {0} for each set of times, and pass it from curve to curve:
// those that share their times share the search.
typedef struct {
    Wide fractions;
    Wide spans; // Seconds from the key to the next.
    const float* times;
    size_t count;
    size_t keys[WIDE];      // The key at or before the time.
    size_t next_keys[WIDE]; // The same key before the first and from the last one on, where the value is held.
    bool at_keys;
} Segments;

// Writes the curve's width of components. A rotation has unit length.
void curve_sample(Wide* value, Segments* segments, const Curve* curve, const Wide* seconds, bool slerp);

// A rotation as a loader has it that takes the keys as they are stored, so that its length is only near 1. With
// `normalises_near`, a blend of two keys that are close but not equal has unit length, as in three.js.
void curve_sample_loosely(Wide* value, Segments* segments, const Curve* curve, const Wide* seconds,
                          bool normalises_near);

// The furthest that the value gets from that at `seconds` within `reach` seconds either way, which must not cross a
// key. For a rotation the distance is that of a turned unit vector.
void curve_drift(Wide* drift, Segments* segments, const Curve* curve, const Wide* seconds, const Wide* reach);

#endif
