// The numbers are stored level by level, across all curves, and the stream of each follows from its neighbours' numbers
// alone. So one pass only finds each key's numbers, and a second does the arithmetic curve by curve, within the cache.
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
enum { LARGE_NUMBER = 1 << 20, MOST_NUMBERS = INT32_MAX - LARGE_NUMBER };
enum { IN_TANGENT, VALUE, OUT_TANGENT, CUBIC_ROWS };

static const double FAR_SECONDS = 1e30; // A neighbour that is missing lies too far away to have a say.

typedef union {
    double parts[4];
    Pair pairs[2];
} Value;

typedef struct {
    uint16_t activity[3];
    bool negated;
} Key;

typedef struct {
    Key* keys;
    Value* values; // A cubic curve's own, which its tangents need. The others share theirs.
    const float* times;
    float* rows;     // Between the passes, a key's row holds its numbers.
    size_t row_step; // In floats.
    uint32_t count, slot;
    bool cubic, smooth;
    int64_t code;
    double steps[3], tangent_step;
} Curve;

typedef struct {
    Reader reader;
    size_t width, axes;
    double factors[COARSE_LEVEL + 1];
    Curve *curves, *end; // Those that are not exact.
} Decoder;

// For the functions that are compiled once for each width.
#define SPECIALISED static inline __attribute__((always_inline))

static inline float* row_of(const Curve* curve, size_t key) {
    return curve->rows + (curve->cubic ? CUBIC_ROWS * key + VALUE : key) * curve->row_step;
}

// Returns the stream's next number, and notes it in a row: signed, or if it is too large for that, by its place.
static inline int64_t find_number(Reader* reader, int stream, float* row) {
    int64_t place = reader->cursors[stream], number = next_number(reader, stream);
    int32_t note = (int32_t)(number < LARGE_NUMBER ? as_signed(number) : INT32_MAX - place);
    memcpy(row, &note, sizeof note);
    return number;
}

static inline double noted_number(const Reader* reader, const float* row) {
    int32_t note;
    memcpy(&note, row, sizeof note);
    if (note < LARGE_NUMBER) return note;
    size_t place = (size_t)(INT32_MAX - note); // Among the numbers, unless the caller gave two curves the same rows.
    return place < reader->streams->count ? (double)as_signed(number_at(reader, (int64_t)place)) : 0;
}

// A number's stream says how large it is expected to be, from those of the keys on either side.
SPECIALISED void find_level(Reader* reader, const Curve* curve, int level, size_t axes) {
    size_t half = (size_t)1 << level, last = curve->count - 1;
    for (size_t key = half; key < last; key += 2 * half) {
        size_t b = key - half, c = key + half < last ? key + half : last;
        bool blind = b == 0 && c == last;
        const Key *before = &curve->keys[b == 0 ? c : b], *after = &curve->keys[c == last ? b : c];
        for (size_t axis = 0; axis < axes; axis++) {
            unsigned expected = (before->activity[axis] + after->activity[axis]) / 2U;
            int bits = 31 - __builtin_clz(expected * expected / 8 | 1); // In the whole part of its square over 16.
            int stream = blind ? MIDDLE_KEYS : FIRST_ACTIVITY + (bits < ACTIVITY_BITS ? bits : ACTIVITY_BITS);
            int64_t told = find_number(reader, stream, row_of(curve, key) + axis);
            unsigned size = 16 * (unsigned)(told < LARGEST_ACTIVITY ? told : LARGEST_ACTIVITY);
            curve->keys[key].activity[axis] = (uint16_t)((size + (blind ? size : expected)) / 4);
        }
    }
}

static int levels_of(const Curve* curve) { return curve->count > 2 ? 32 - __builtin_clz(curve->count - 2) : 0; }

SPECIALISED void find_keys(Decoder* decoder, size_t axes) {
    Reader reader = decoder->reader;
    int levels = 0;
    const Curve* first_long = decoder->end;
    for (Curve* curve = decoder->curves; curve < decoder->end; curve++) {
        curve->smooth = curve->count > 3 && next_number(&reader, SMOOTH_FLAGS);
        for (size_t axis = 0; axis < axes; axis++) {
            find_number(&reader, curve->count > 1 ? FIRST_KEYS : ONLY_KEYS, row_of(curve, 0) + axis);
            if (curve->count > 1) find_number(&reader, LAST_KEYS, row_of(curve, curve->count - 1) + axis);
        }
        if (!levels) first_long = curve;
        if (levels_of(curve) > levels) levels = levels_of(curve);
    }
    while (levels-- > 0)
        for (const Curve* curve = first_long; curve < decoder->end; curve++) find_level(&reader, curve, levels, axes);
    decoder->reader = reader;
}

SPECIALISED void settle(const Decoder* decoder, const Curve* curve, size_t key, Value guess, int level, size_t width) {
    double offsets[3] = {0}, factor = decoder->factors[level < COARSE_LEVEL ? level : COARSE_LEVEL];
    float* row = row_of(curve, key);
    for (size_t axis = 0; axis < width && axis < 3; axis++)
        offsets[axis] = noted_number(&decoder->reader, row + axis) * (curve->steps[axis] * factor);
    double value[4] = {guess.pairs[0][0], guess.pairs[0][1], guess.pairs[1][0], guess.pairs[1][1]};
    if (curve->keys[key].negated)
        for (size_t i = 0; i < width; i++) value[i] = -value[i];
    correct(value, offsets, width);
    curve->values[key].pairs[0] = (Pair){value[0], value[1]};
    curve->values[key].pairs[1] = (Pair){value[2], value[3]};
    for (size_t i = 0; i < width; i++) row[i] = stored(value[i]);
}

// Lagrange's polynomial through the keys a, b, c and d. The weights of a and d are worked out side by side.
static inline Value interpolate(const Curve* curve, size_t key, size_t a, size_t b, size_t c, size_t d) {
    double now = curve->times[key], tb = curve->times[b] - now, tc = curve->times[c] - now;
    double ta = curve->times[a] - now - (a < b ? 0 : FAR_SECONDS);
    double td = curve->times[d] - now + (d > c ? 0 : FAR_SECONDS);
    Pair ends = {ta, td}, first = {tb, ta}, second = {tc, tb}, third = {td, tc}, near_times = {ta, tb};
    Pair outer = first / (first - ends) * (second / (second - ends)) * (third / (third - ends));
    Pair of_c = near_times / (near_times - tc);
    double wa = outer[0], wc = of_c[0] * of_c[1] * (td / (td - tc)), wd = outer[1];
    const Value* values = curve->values;
    Value guess;
    for (int i = 0; i < 2; i++) {
        Pair near = values[b].pairs[i];
        guess.pairs[i] = near + (values[a].pairs[i] - near) * wa + (values[c].pairs[i] - near) * wc +
                         (values[d].pairs[i] - near) * wd;
    }
    return guess;
}

SPECIALISED void settle_curve(const Decoder* decoder, Curve curve, const float* rest, size_t width) {
    size_t last = curve.count - 1;
    Value at_rest = {{0}};
    for (size_t i = 0; i < width; i++) at_rest.parts[i] = rest[curve.slot * width + i];
    settle(decoder, &curve, 0, at_rest, COARSE_LEVEL, width);
    if (last) settle(decoder, &curve, last, curve.values[0], COARSE_LEVEL, width);
    for (int level = levels_of(&curve); level-- > 0;) {
        size_t half = (size_t)1 << level, reach = curve.smooth ? 2 * half : 0;
        for (size_t key = half; key < last; key += 2 * half) {
            size_t b = key - half, c = key + half < last ? key + half : last;
            size_t a = b ? b - reach : b, d = c + reach < last ? c + reach : last;
            settle(decoder, &curve, key, interpolate(&curve, key, a, b, c, d), level, width);
        }
    }
}

SPECIALISED void read_keys_of_width(Decoder* decoder, const float* rest, size_t width) {
    find_keys(decoder, width < 3 ? width : 3);
    for (const Curve* curve = decoder->curves; curve < decoder->end && !decoder->reader.fault; curve++)
        settle_curve(decoder, *curve, rest, width);
}

static void read_keys(Decoder* decoder, const float* rest) {
    if (decoder->width == ROTATION_WIDTH) {
        read_keys_of_width(decoder, rest, ROTATION_WIDTH);
    } else if (decoder->width == 3) {
        read_keys_of_width(decoder, rest, 3);
    } else {
        read_keys_of_width(decoder, rest, 1);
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
                double slope = (curve->values[after].parts[i] - curve->values[before].parts[i]) / seconds;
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
    size_t key_count = 0, cubic_keys = 0, longest = 0;
    for (const Curve* curve = decoder->curves; curve < decoder->end; curve++) {
        key_count += curve->count;
        cubic_keys += curve->cubic ? curve->count : 0;
        longest = curve->count > longest ? curve->count : longest;
    }
    Key* keys = heap_zeros(reader->streams->heap, key_count + 1, sizeof(Key));
    Value* values = heap_take(reader->streams->heap, longest + cubic_keys + 1, sizeof(Value));
    expect(reader, keys && values, OUT_OF_MEMORY);
    size_t first_key = 0, first_value = longest;
    for (Curve* curve = decoder->curves; curve < decoder->end && !reader->fault; curve++) {
        curve->keys = keys + first_key;
        curve->values = values + (curve->cubic ? first_value : 0);
        first_key += curve->count;
        first_value += curve->cubic ? curve->count : 0;
    }
    for (int64_t key = 0; numbers_left(reader, NEGATED_KEYS) > 0 && !reader->fault;) {
        key += next_number(reader, NEGATED_KEYS);
        if (expect(reader, key < (int64_t)key_count, "negates a key past the end")) keys[key].negated = true;
    }
    if (!reader->fault) read_steps(decoder, slot_count);
    if (!reader->fault) read_keys(decoder, rest);
    if (!reader->fault) read_tangents(decoder);
    heap_free(reader->streams->heap, keys);
    heap_free(reader->streams->heap, values);
}

RigFault rig_decode_curves(float* rows, const RigStreams* streams, int64_t* cursors, const float* rest,
                           const float* times, const int64_t* slots, const int64_t* keys, const int64_t* clocks,
                           const bool* cubic, const int64_t* first_rows, const int64_t* strides, size_t row_count,
                           size_t width, size_t slot_count, size_t time_count, size_t curves) {
    static const char MISFIT[] = "does not fit its tracks";
    if (!width || width == 2 || width > ROTATION_WIDTH || row_count > INT32_MAX || time_count > INT32_MAX ||
        slot_count > INT32_MAX || streams->count > MOST_NUMBERS)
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
                       .count = (uint32_t)keys[i],
                       .slot = (uint32_t)slots[i],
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
