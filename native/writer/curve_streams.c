#include "curve_streams.h"

#include "../common/scratch.h"
#include "tagged.h"

enum { ONLY_KEY = 5, FIRST_KEY, LAST_KEY, COARSEST_KEY, NEGATED, IN_TANGENTS, OUT_TANGENTS, BY_ACTIVITY };
enum { ACTIVITY_STREAMS = 20, LARGEST_COUNTED = 1023, SIXTEENTHS = 16 };

// A curve, and its part of the residuals and of the activities, which are laid out as its values are.
typedef struct {
    Curve curve;
    const int32_t* residuals;
    int32_t* activities;
} Listed;

static inline size_t place_of(const Curve* curve, size_t key) {
    return (size_t)(curve_value(curve, key) - curve->rows);
}

static inline int axes_of(const Curve* curve) { return curve->width < 3 ? curve->width : 3; }

static int64_t* list_key(int64_t* next, const Listed* listed, size_t key, int stream) {
    const int32_t* residuals = listed->residuals + place_of(&listed->curve, key);
    for (int axis = 0; axis < axes_of(&listed->curve); axis++) *next++ = tagged(stream, folded(residuals[axis]));
    return next;
}

// A residual's stream says how large it is expected to be, from those of the keys on either side.
static int64_t* list_level(int64_t* next, const Listed* listed, size_t half) {
    const Curve* curve = &listed->curve;
    for (size_t key = half, last = curve->count - 1; key < last; key += 2 * half) {
        size_t b = key - half, c = key + half < last ? key + half : last, place = place_of(curve, key);
        const int32_t* before = listed->activities + place_of(curve, b ? b : c);
        const int32_t* after = listed->activities + place_of(curve, c < last ? c : b);
        bool is_coarsest = b == 0 && c == last;
        for (int axis = 0; axis < axes_of(curve); axis++) {
            int64_t told = folded(listed->residuals[place + axis]);
            int32_t size = SIXTEENTHS * (int32_t)(told < LARGEST_COUNTED ? told : LARGEST_COUNTED);
            int32_t expected = is_coarsest ? size : (before[axis] + after[axis]) / 2;
            int stream = BY_ACTIVITY + whole_bits((double)expected * expected / SIXTEENTHS, ACTIVITY_STREAMS - 1);
            *next++ = tagged(is_coarsest ? COARSEST_KEY : stream, told);
            listed->activities[place + axis] = (size + expected) / 4;
        }
    }
    return next;
}

static int64_t* list_negated(int64_t* next, const Listed* curves, size_t count) {
    int64_t since = 0;
    for (const Listed* listed = curves; listed < curves + count; listed++) {
        for (size_t key = 0; listed->curve.path == RIG_ROTATION && key < listed->curve.count; key++, since++) {
            if (!listed->residuals[place_of(&listed->curve, key) + 3]) continue;
            *next++ = tagged(NEGATED, since);
            since = 0;
        }
    }
    return next;
}

static int64_t* list_tangents(int64_t* next, const Listed* listed, int component) {
    const Curve* curve = &listed->curve;
    for (size_t key = 0; curve->interpolation == RIG_CUBIC && component < curve->width && key < curve->count; key++) {
        const int32_t* own = listed->residuals + place_of(curve, key) + component;
        *next++ = tagged(IN_TANGENTS, folded(*(own - curve->stride)));
        *next++ = tagged(OUT_TANGENTS, folded(*(own + curve->stride)));
    }
    return next;
}

int64_t rig_list_residuals(int64_t* numbers, size_t number_room, const RigCurves* table, const int32_t* residuals,
                           size_t room, const int64_t* order, size_t count) {
    (void)number_room;
    Scratch scratch = {0};
    int32_t* activities = scratch_take(&scratch, room, sizeof(int32_t));
    Listed* curves = scratch_take(&scratch, count, sizeof(Listed));
    int64_t* next = numbers;
    if (scratch.failed) count = 0;

    size_t longest = 1;
    for (size_t i = 0; i < count; i++) {
        int64_t first = table->first_values[order[i]];
        curves[i] = (Listed){curve_at(table, order[i]), residuals + first, activities + first};
        size_t keys = curves[i].curve.count;
        next = list_key(next, &curves[i], 0, keys > 1 ? FIRST_KEY : ONLY_KEY);
        if (keys > 1) next = list_key(next, &curves[i], keys - 1, LAST_KEY);
        longest = keys > longest ? keys : longest;
    }
    for (int level = bit_length(longest) - 1; level >= 0; level--) {
        for (size_t i = 0; i < count; i++) next = list_level(next, &curves[i], (size_t)1 << level);
    }
    if (count) next = list_negated(next, curves, count);
    for (int component = 0; component < 4; component++) {
        for (size_t i = 0; i < count; i++) next = list_tangents(next, &curves[i], component);
    }
    return scratch_finish(&scratch) == RIG_DONE ? next - numbers : -1;
}
