// Clips as curves. A curve is one animated value: a node's translation, rotation or scale, or one morph weight.
#ifndef RIG_CURVES_H
#define RIG_CURVES_H

#include "../common/kernel.h"

enum { RIG_TRANSLATION, RIG_ROTATION, RIG_SCALE, RIG_WEIGHTS };
enum { RIG_LINEAR, RIG_STEP, RIG_CUBIC };
enum { RIG_CURVE_PADDING = 3 }; // Floats after the last value, so that any value can be read as four.

// A curve has a row of values for each key, or three if it is cubic: in-tangent, value and out-tangent.
typedef struct {
    size_t clips;
    size_t nodes;
    size_t weights;
    size_t curves;
    size_t keys;
    size_t numbers;
    const int64_t* clip_offsets;
    const uint8_t* paths;
    const uint8_t* interpolations;
    const int64_t* slots; // The node, or the place among the morph weights.
    const int64_t* key_counts;
    const int64_t* first_keys;   // In `times`. Curves may share their times.
    const int64_t* first_values; // In `values`.
    const int64_t* strides;      // From one row to the next.
    const float* times;
    const float* values;
} RigCurves;

// Whether every curve has a key, and stays inside the arrays. Every other kernel counts on it.
RIG_API bool rig_curves_are_sound(const RigCurves* table);

// Lists in order the distinct times at which each clip's moving curves have keys, or only those of the curves that are
// `chosen`. A clip without any has the time 0. Returns how many there are, or -1 without memory; only the first
// `room` are written.
RIG_API int64_t rig_key_instants(int64_t* instant_clips, double* seconds, size_t room, const RigCurves* table,
                                 const uint8_t* chosen);

// One row of the table.
typedef struct {
    int path;
    int interpolation;
    int width; // Components of a value.
    size_t slot;
    size_t count; // Of keys.
    size_t stride;
    const float* times;
    const float* rows;
} Curve;

static inline int path_width(int path) { return path == RIG_WEIGHTS ? 1 : path == RIG_ROTATION ? 4 : 3; }

static inline Curve curve_at(const RigCurves* table, size_t index) {
    return (Curve){table->paths[index],
                   table->interpolations[index],
                   path_width(table->paths[index]),
                   (size_t)table->slots[index],
                   (size_t)table->key_counts[index],
                   (size_t)table->strides[index],
                   table->times + table->first_keys[index],
                   table->values + table->first_values[index]};
}

static inline size_t curve_rows_per_key(const Curve* curve) { return curve->interpolation == RIG_CUBIC ? 3 : 1; }

// A cubic's tangents are one stride before and after it.
static inline const float* curve_value(const Curve* curve, size_t key) {
    return curve->rows + (curve->interpolation == RIG_CUBIC ? 3 * key + 1 : key) * curve->stride;
}

#endif
