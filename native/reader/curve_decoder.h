// What the two passes of the CURVES codec share. The numbers are stored level by level, across all curves, and the
// stream of each follows from its neighbours' numbers alone. So the first pass only finds each key's numbers, and notes
// them in its row. The second does the arithmetic curve by curve, within the cache.
#ifndef RIG_CURVE_DECODER_H
#define RIG_CURVE_DECODER_H

#include "reading.h"

enum {
    SETTINGS,
    STEP_CODES,
    EXACT_ROWS,
    AXIS_CODES,
    SMOOTH_FLAGS,
    ONLY_KEYS,
    FIRST_KEYS,
    LAST_KEYS,
    MIDDLE_KEYS,
    NEGATED_KEYS,
    IN_TANGENTS,
    OUT_TANGENTS,
    FIRST_ACTIVITY,
};
enum { COARSE_LEVEL = 3, ROTATION_WIDTH = 4, MOST_AXES = 3 };
enum { VALUE = 1, CUBIC_ROWS = 3 }; // A cubic key's value is between its two tangents.

// A note has a number in its high bits, and its activity in the low ones. LONG_NUMBER says that the number is aside.
typedef uint32_t Note __attribute__((may_alias));
enum { ACTIVITY_WIDTH = 13, ACTIVITY_MASK = (1 << ACTIVITY_WIDTH) - 1, LONG_NUMBER = (1 << (32 - ACTIVITY_WIDTH)) - 1 };

// For the functions that are compiled once for each width.
#define SPECIALISED static inline __attribute__((always_inline))

typedef struct {
    uint32_t first, step; // In floats: where the value of its first key is among the rows, and from one to the next.
    uint32_t count, clock, slot;
    uint32_t first_key, first_cubic_key; // Counted through all curves, and through the cubic ones.
    uint32_t follower;                   // The next curve with the same times and smoothness, or 0.
    uint16_t codes[MOST_AXES], tangent_code;
    bool cubic, smooth, follows;
} Curve;

typedef struct {
    Reader reader;
    float* rows;
    const float *rest, *times;
    size_t width, axes, row_count, time_count;
    double factors[COARSE_LEVEL + 1];
    Curve *curves, *end; // Those that are not exact.
    size_t keys, cubic_keys, longest;
    bool* negated;          // For each key, unless none is.
    uint32_t* long_numbers; // As they are held, beside the rows, unless there is none.
} Decoder;

static inline int levels_of(const Curve* curve) { return curve->count > 2 ? 32 - __builtin_clz(curve->count - 2) : 0; }

// Each leaves its fault in the reader.
void rig_note_curve_numbers(Decoder* decoder);
void rig_settle_curves(Decoder* decoder);

#endif
