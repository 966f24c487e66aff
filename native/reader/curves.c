#include "curves.h"

#include "reading.h"

#include <stdlib.h>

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
enum { ACTIVITY_BITS = 19, LARGEST_ACTIVITY = 1023, COARSE_LEVEL = 3, ROTATION_WIDTH = 4 };
enum { IN_TANGENT, VALUE, OUT_TANGENT, CUBIC_ROWS };

static const double FAR_SECONDS = 1e30; // A neighbour that is missing lies too far away to have a say.

typedef struct {
    double value[4];
    uint16_t activity[3];
    bool negated;
} Key;

typedef struct {
    Key* keys;
    const float* times;
    float* rows;
    size_t count, slot, row_step; // The last in floats.
    int64_t code;
    double steps[3], tangent_step;
    bool cubic, smooth;
} Lane;

typedef struct {
    Reader reader;
    size_t width, axes;
    double factors[COARSE_LEVEL + 1];
    Lane *lanes, *end; // Those that are not exact.
} Curves;

static void settle(const Curves* curves, const Lane* lane, Key* key, const double* guess, const int64_t* told,
                   int level) {
    double offsets[3] = {0}, factor = curves->factors[level < COARSE_LEVEL ? level : COARSE_LEVEL];
    for (size_t axis = 0; axis < curves->axes; axis++)
        offsets[axis] = (double)as_signed(told[axis]) * (lane->steps[axis] * factor);
    for (int i = 0; i < 4; i++) key->value[i] = key->negated ? -guess[i] : guess[i];
    correct(key->value, offsets, curves->width);
}

static void read_end_key(Curves* curves, const Lane* lane, size_t key, const double* guess, int stream) {
    int64_t told[3];
    for (size_t axis = 0; axis < curves->axes; axis++) told[axis] = next_number(&curves->reader, stream);
    settle(curves, lane, &lane->keys[key], guess, told, COARSE_LEVEL);
}

// A number's stream says how large it is expected to be, from those of the keys `b` and `c` on either side.
static void read_told(Curves* curves, int64_t* told, const Lane* lane, size_t key, size_t b, size_t c) {
    bool from_first = b == 0, to_last = c == lane->count - 1, blind = from_first && to_last;
    const Key *before = &lane->keys[from_first ? c : b], *after = &lane->keys[to_last ? b : c];
    for (size_t axis = 0; axis < curves->axes; axis++) {
        int expected = (before->activity[axis] + after->activity[axis]) / 2;
        int stream = blind ? MIDDLE_KEYS : FIRST_ACTIVITY + magnitude(expected * expected / 16.0, ACTIVITY_BITS);
        told[axis] = next_number(&curves->reader, stream);
        int size = 16 * (int)(told[axis] < LARGEST_ACTIVITY ? told[axis] : LARGEST_ACTIVITY);
        lane->keys[key].activity[axis] = (uint16_t)((size + (blind ? size : expected)) / 4);
    }
}

// Lagrange's polynomial through the keys a, b, c and d.
static void interpolate(double* guess, const Lane* lane, size_t key, size_t a, size_t b, size_t c, size_t d) {
    double now = lane->times[key], tb = lane->times[b] - now, tc = lane->times[c] - now;
    double ta = lane->times[a] - now - (a < b ? 0 : FAR_SECONDS), td = lane->times[d] - now + (d > c ? 0 : FAR_SECONDS);
    double wa = tb / (tb - ta) * (tc / (tc - ta)) * (td / (td - ta));
    double wc = ta / (ta - tc) * (tb / (tb - tc)) * (td / (td - tc));
    double wd = ta / (ta - td) * (tb / (tb - td)) * (tc / (tc - td));
    const Key* keys = lane->keys;
    for (int i = 0; i < 4; i++) {
        double near = keys[b].value[i];
        guess[i] =
            near + (keys[a].value[i] - near) * wa + (keys[c].value[i] - near) * wc + (keys[d].value[i] - near) * wd;
    }
}

static void read_level(Curves* curves, const Lane* lane, int level) {
    size_t half = (size_t)1 << level, last = lane->count - 1;
    for (size_t key = half; key < last; key += 2 * half) {
        size_t b = key - half, c = key + half < last ? key + half : last;
        size_t a = lane->smooth && b ? b - 2 * half : b, d = !lane->smooth         ? c
                                                             : c + 2 * half < last ? c + 2 * half
                                                                                   : last;
        int64_t told[3];
        double guess[4];
        read_told(curves, told, lane, key, b, c);
        interpolate(guess, lane, key, a, b, c, d);
        settle(curves, lane, &lane->keys[key], guess, told, level);
    }
}

static void read_keys(Curves* curves, const float* rest) {
    int levels = 0;
    for (Lane* lane = curves->lanes; lane < curves->end; lane++) {
        double guess[4] = {0};
        for (size_t i = 0; i < curves->width; i++) guess[i] = rest[lane->slot * curves->width + i];
        lane->smooth = lane->count > 3 && next_number(&curves->reader, SMOOTH_FLAGS);
        read_end_key(curves, lane, 0, guess, lane->count > 1 ? FIRST_KEYS : ONLY_KEYS);
        if (lane->count > 1) read_end_key(curves, lane, lane->count - 1, lane->keys[0].value, LAST_KEYS);
        while (((size_t)1 << levels) + 1 < lane->count) levels++;
    }
    while (levels-- > 0)
        for (const Lane* lane = curves->lanes; lane < curves->end; lane++) read_level(curves, lane, levels);
    for (const Lane* lane = curves->lanes; lane < curves->end; lane++)
        for (size_t key = 0; key < lane->count; key++) {
            float* row = lane->rows + (lane->cubic ? CUBIC_ROWS * key + VALUE : key) * lane->row_step;
            for (size_t i = 0; i < curves->width; i++) row[i] = stored(lane->keys[key].value[i]);
        }
}

static void read_tangents(Curves* curves) {
    Reader* reader = &curves->reader;
    int64_t code = 0;
    for (Lane* lane = curves->lanes; lane < curves->end; lane++)
        if (lane->cubic) lane->tangent_step = step_for(reader, next_total(reader, SETTINGS, &code));
    for (size_t i = 0; i < curves->width; i++)
        for (const Lane* lane = curves->lanes; lane < curves->end; lane++)
            for (size_t key = 0; lane->cubic && key < lane->count; key++) {
                size_t before = key ? key - 1 : key, after = key + 1 < lane->count ? key + 1 : key;
                double seconds = (double)lane->times[after] - lane->times[before];
                double slope = (lane->keys[after].value[i] - lane->keys[before].value[i]) / seconds;
                double arriving = slope + (double)next_signed(reader, IN_TANGENTS) * lane->tangent_step;
                double leaving = arriving + (double)next_signed(reader, OUT_TANGENTS) * lane->tangent_step;
                lane->rows[(CUBIC_ROWS * key + IN_TANGENT) * lane->row_step + i] = stored(arriving);
                lane->rows[(CUBIC_ROWS * key + OUT_TANGENT) * lane->row_step + i] = stored(leaving);
            }
}

// A rotation's code grows by an extra for each axis of its slot.
static void read_steps(Curves* curves, size_t slot_count) {
    typedef struct {
        int64_t extra;
        bool used;
    } Slot;
    Slot* slots = calloc(slot_count + 1, sizeof(Slot));
    if (!expect(&curves->reader, slots, OUT_OF_MEMORY)) return;
    for (const Lane* lane = curves->lanes; lane < curves->end; lane++) slots[lane->slot].used = true;
    for (size_t axis = 0; axis < curves->axes; axis++) {
        for (size_t slot = 0; slot < slot_count && curves->width == ROTATION_WIDTH; slot++)
            if (slots[slot].used) slots[slot].extra = next_number(&curves->reader, AXIS_CODES);
        for (Lane* lane = curves->lanes; lane < curves->end; lane++)
            lane->steps[axis] = step_for(&curves->reader, wrapping_sum(lane->code, slots[lane->slot].extra));
    }
    free(slots);
}

static void read_rounded_lanes(Curves* curves, const float* rest, size_t slot_count) {
    Reader* reader = &curves->reader;
    size_t key_count = 0;
    for (const Lane* lane = curves->lanes; lane < curves->end; lane++) key_count += lane->count;
    Key *keys = calloc(key_count + 1, sizeof(Key)), *unused = keys;
    if (!expect(reader, keys, OUT_OF_MEMORY)) return;
    for (Lane* lane = curves->lanes; lane < curves->end; unused += lane++->count) lane->keys = unused;
    for (int64_t key = 0; numbers_left(reader, NEGATED_KEYS) > 0 && !reader->fault;) {
        key += next_number(reader, NEGATED_KEYS);
        if (expect(reader, key < (int64_t)key_count, "negates a key past the end")) keys[key].negated = true;
    }
    read_steps(curves, slot_count);
    if (!reader->fault) read_keys(curves, rest);
    if (!reader->fault) read_tangents(curves);
    free(keys);
}

RigFault rig_decode_curves(float* rows, const RigStreams* streams, int64_t* cursors, const float* rest,
                           const float* times, const int64_t* slots, const int64_t* keys, const int64_t* clocks,
                           const bool* cubic, const int64_t* first_rows, const int64_t* strides, size_t row_count,
                           size_t width, size_t slot_count, size_t time_count, size_t lanes) {
    static const char MISFIT[] = "does not fit its tracks";
    if (!width || width == 2 || width > ROTATION_WIDTH || row_count > INT32_MAX || time_count > INT32_MAX)
        return MISFIT;
    Curves curves = {.reader = {streams, cursors, NULL}, .width = width, .axes = width < 3 ? width : 3};
    Reader* reader = &curves.reader;
    curves.lanes = curves.end = malloc((lanes + 1) * sizeof(Lane));
    if (!curves.lanes) return OUT_OF_MEMORY;
    for (int level = 0; level <= COARSE_LEVEL; level++)
        curves.factors[level] = (double)next_number(reader, SETTINGS) / 16;
    int64_t code = 0, rows_left = (int64_t)row_count;
    for (size_t i = 0; i < lanes && !reader->fault; i++) {
        int64_t own_rows = keys[i] * (cubic[i] ? CUBIC_ROWS : 1);
        rows_left -= own_rows;
        bool fits = rows_left >= 0 && first_rows[i] + (own_rows - 1) * strides[i] < (int64_t)row_count;
        if (!expect(reader, fits && clocks[i] + keys[i] <= (int64_t)time_count, MISFIT)) break;
        Lane lane = {.times = times + clocks[i],
                     .rows = rows + first_rows[i] * width,
                     .count = (size_t)keys[i],
                     .slot = (size_t)slots[i],
                     .row_step = (size_t)strides[i] * width,
                     .cubic = cubic[i]};
        lane.code = next_total(reader, STEP_CODES, &code);
        if (lane.code) *curves.end++ = lane;
        for (int64_t row = 0; row < own_rows && !lane.code; row++)
            next_floats(reader, EXACT_ROWS, lane.rows + row * lane.row_step, width);
    }
    if (!reader->fault) read_rounded_lanes(&curves, rest, slot_count);
    if (!reader->fault) expect(reader, !rows_left, MISFIT);
    free(curves.lanes);
    return reader->fault;
}
