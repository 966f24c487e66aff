#include "curves.h"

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
} Curve;

typedef struct {
    Reader reader;
    size_t width, axes;
    double factors[COARSE_LEVEL + 1];
    Curve *curves, *end; // Those that are not exact.
} Decoder;

static void settle(const Decoder* decoder, const Curve* curve, Key* key, const double* guess, const int64_t* told,
                   int level) {
    double offsets[3] = {0}, factor = decoder->factors[level < COARSE_LEVEL ? level : COARSE_LEVEL];
    for (size_t axis = 0; axis < decoder->axes; axis++)
        offsets[axis] = (double)as_signed(told[axis]) * (curve->steps[axis] * factor);
    for (int i = 0; i < 4; i++) key->value[i] = key->negated ? -guess[i] : guess[i];
    correct(key->value, offsets, decoder->width);
}

static void read_end_key(Decoder* decoder, const Curve* curve, size_t key, const double* guess, int stream) {
    int64_t told[3];
    for (size_t axis = 0; axis < decoder->axes; axis++) told[axis] = next_number(&decoder->reader, stream);
    settle(decoder, curve, &curve->keys[key], guess, told, COARSE_LEVEL);
}

// A number's stream says how large it is expected to be, from those of the keys `b` and `c` on either side.
static void read_told(Decoder* decoder, int64_t* told, const Curve* curve, size_t key, size_t b, size_t c) {
    bool from_first = b == 0, to_last = c == curve->count - 1, blind = from_first && to_last;
    const Key *before = &curve->keys[from_first ? c : b], *after = &curve->keys[to_last ? b : c];
    for (size_t axis = 0; axis < decoder->axes; axis++) {
        int expected = (before->activity[axis] + after->activity[axis]) / 2;
        int stream = blind ? MIDDLE_KEYS : FIRST_ACTIVITY + magnitude(expected * expected / 16.0, ACTIVITY_BITS);
        told[axis] = next_number(&decoder->reader, stream);
        int size = 16 * (int)(told[axis] < LARGEST_ACTIVITY ? told[axis] : LARGEST_ACTIVITY);
        curve->keys[key].activity[axis] = (uint16_t)((size + (blind ? size : expected)) / 4);
    }
}

// Lagrange's polynomial through the keys a, b, c and d.
static void interpolate(double* guess, const Curve* curve, size_t key, size_t a, size_t b, size_t c, size_t d) {
    double now = curve->times[key], tb = curve->times[b] - now, tc = curve->times[c] - now;
    double ta = curve->times[a] - now - (a < b ? 0 : FAR_SECONDS),
           td = curve->times[d] - now + (d > c ? 0 : FAR_SECONDS);
    double wa = tb / (tb - ta) * (tc / (tc - ta)) * (td / (td - ta));
    double wc = ta / (ta - tc) * (tb / (tb - tc)) * (td / (td - tc));
    double wd = ta / (ta - td) * (tb / (tb - td)) * (tc / (tc - td));
    const Key* keys = curve->keys;
    for (int i = 0; i < 4; i++) {
        double near = keys[b].value[i];
        guess[i] =
            near + (keys[a].value[i] - near) * wa + (keys[c].value[i] - near) * wc + (keys[d].value[i] - near) * wd;
    }
}

static void read_level(Decoder* decoder, const Curve* curve, int level) {
    size_t half = (size_t)1 << level, last = curve->count - 1;
    for (size_t key = half; key < last; key += 2 * half) {
        size_t b = key - half, c = key + half < last ? key + half : last;
        size_t a = curve->smooth && b ? b - 2 * half : b, d = !curve->smooth        ? c
                                                              : c + 2 * half < last ? c + 2 * half
                                                                                    : last;
        int64_t told[3];
        double guess[4];
        read_told(decoder, told, curve, key, b, c);
        interpolate(guess, curve, key, a, b, c, d);
        settle(decoder, curve, &curve->keys[key], guess, told, level);
    }
}

static void read_keys(Decoder* decoder, const float* rest) {
    int levels = 0;
    for (Curve* curve = decoder->curves; curve < decoder->end; curve++) {
        double guess[4] = {0};
        for (size_t i = 0; i < decoder->width; i++) guess[i] = rest[curve->slot * decoder->width + i];
        curve->smooth = curve->count > 3 && next_number(&decoder->reader, SMOOTH_FLAGS);
        read_end_key(decoder, curve, 0, guess, curve->count > 1 ? FIRST_KEYS : ONLY_KEYS);
        if (curve->count > 1) read_end_key(decoder, curve, curve->count - 1, curve->keys[0].value, LAST_KEYS);
        while (((size_t)1 << levels) + 1 < curve->count) levels++;
    }
    while (levels-- > 0)
        for (const Curve* curve = decoder->curves; curve < decoder->end; curve++) read_level(decoder, curve, levels);
    for (const Curve* curve = decoder->curves; curve < decoder->end; curve++)
        for (size_t key = 0; key < curve->count; key++) {
            float* row = curve->rows + (curve->cubic ? CUBIC_ROWS * key + VALUE : key) * curve->row_step;
            for (size_t i = 0; i < decoder->width; i++) row[i] = stored(curve->keys[key].value[i]);
        }
}

static void read_tangents(Decoder* decoder) {
    Reader* reader = &decoder->reader;
    int64_t code = 0;
    for (Curve* curve = decoder->curves; curve < decoder->end; curve++)
        if (curve->cubic) curve->tangent_step = step_for(reader, next_total(reader, SETTINGS, &code));
    for (size_t i = 0; i < decoder->width; i++)
        for (const Curve* curve = decoder->curves; curve < decoder->end; curve++)
            for (size_t key = 0; curve->cubic && key < curve->count; key++) {
                size_t before = key ? key - 1 : key, after = key + 1 < curve->count ? key + 1 : key;
                double seconds = (double)curve->times[after] - curve->times[before];
                double slope = (curve->keys[after].value[i] - curve->keys[before].value[i]) / seconds;
                double arriving = slope + (double)next_signed(reader, IN_TANGENTS) * curve->tangent_step;
                double leaving = arriving + (double)next_signed(reader, OUT_TANGENTS) * curve->tangent_step;
                curve->rows[(CUBIC_ROWS * key + IN_TANGENT) * curve->row_step + i] = stored(arriving);
                curve->rows[(CUBIC_ROWS * key + OUT_TANGENT) * curve->row_step + i] = stored(leaving);
            }
}

// A rotation's code grows by an extra for each axis of its slot.
static void read_steps(Decoder* decoder, size_t slot_count) {
    typedef struct {
        int64_t extra;
        bool used;
    } Slot;
    Slot* slots = heap_zeros(decoder->reader.streams->heap, slot_count + 1, sizeof(Slot));
    if (!expect(&decoder->reader, slots, OUT_OF_MEMORY)) return;
    for (const Curve* curve = decoder->curves; curve < decoder->end; curve++) slots[curve->slot].used = true;
    for (size_t axis = 0; axis < decoder->axes; axis++) {
        for (size_t slot = 0; slot < slot_count && decoder->width == ROTATION_WIDTH; slot++)
            if (slots[slot].used) slots[slot].extra = next_number(&decoder->reader, AXIS_CODES);
        for (Curve* curve = decoder->curves; curve < decoder->end; curve++)
            curve->steps[axis] = step_for(&decoder->reader, wrapping_sum(curve->code, slots[curve->slot].extra));
    }
    heap_free(decoder->reader.streams->heap, slots);
}

static void read_rounded_curves(Decoder* decoder, const float* rest, size_t slot_count) {
    Reader* reader = &decoder->reader;
    size_t key_count = 0;
    for (const Curve* curve = decoder->curves; curve < decoder->end; curve++) key_count += curve->count;
    Key *keys = heap_zeros(reader->streams->heap, key_count + 1, sizeof(Key)), *unused = keys;
    if (!expect(reader, keys, OUT_OF_MEMORY)) return;
    for (Curve* curve = decoder->curves; curve < decoder->end; unused += curve++->count) curve->keys = unused;
    for (int64_t key = 0; numbers_left(reader, NEGATED_KEYS) > 0 && !reader->fault;) {
        key += next_number(reader, NEGATED_KEYS);
        if (expect(reader, key < (int64_t)key_count, "negates a key past the end")) keys[key].negated = true;
    }
    read_steps(decoder, slot_count);
    if (!reader->fault) read_keys(decoder, rest);
    if (!reader->fault) read_tangents(decoder);
    heap_free(reader->streams->heap, keys);
}

RigFault rig_decode_curves(float* rows, const RigStreams* streams, int64_t* cursors, const float* rest,
                           const float* times, const int64_t* slots, const int64_t* keys, const int64_t* clocks,
                           const bool* cubic, const int64_t* first_rows, const int64_t* strides, size_t row_count,
                           size_t width, size_t slot_count, size_t time_count, size_t curves) {
    static const char MISFIT[] = "does not fit its tracks";
    if (!width || width == 2 || width > ROTATION_WIDTH || row_count > INT32_MAX || time_count > INT32_MAX)
        return MISFIT;
    Decoder decoder = {.reader = {streams, cursors, NULL}, .width = width, .axes = width < 3 ? width : 3};
    Reader* reader = &decoder.reader;
    decoder.curves = decoder.end = heap_take(streams->heap, curves + 1, sizeof(Curve));
    if (!decoder.curves) return OUT_OF_MEMORY;
    for (int level = 0; level <= COARSE_LEVEL; level++)
        decoder.factors[level] = (double)next_number(reader, SETTINGS) / 16;
    int64_t code = 0, rows_left = (int64_t)row_count;
    for (size_t i = 0; i < curves && !reader->fault; i++) {
        int64_t own_rows = keys[i] * (cubic[i] ? CUBIC_ROWS : 1);
        rows_left -= own_rows;
        bool fits = rows_left >= 0 && first_rows[i] + (own_rows - 1) * strides[i] < (int64_t)row_count;
        if (!expect(reader, fits && clocks[i] + keys[i] <= (int64_t)time_count, MISFIT)) break;
        Curve curve = {.times = times + clocks[i],
                       .rows = rows + first_rows[i] * width,
                       .count = (size_t)keys[i],
                       .slot = (size_t)slots[i],
                       .row_step = (size_t)strides[i] * width,
                       .cubic = cubic[i]};
        curve.code = next_total(reader, STEP_CODES, &code);
        if (curve.code) *decoder.end++ = curve;
        for (int64_t row = 0; row < own_rows && !curve.code; row++)
            next_floats(reader, EXACT_ROWS, curve.rows + row * curve.row_step, width);
    }
    if (!reader->fault) read_rounded_curves(&decoder, rest, slot_count);
    if (!reader->fault) expect(reader, !rows_left, MISFIT);
    heap_free(streams->heap, decoder.curves);
    return reader->fault;
}
