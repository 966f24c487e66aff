// Reads what each curve is stored with. curve_decoder.h describes the two passes over their keys.
#include "curves.h"

#include "curve_decoder.h"

static const char MISFIT[] = "does not fit its tracks";

// A rotation's code grows by an extra for each axis of its slot. `codes` has each curve's own.
static void read_codes(Decoder* decoder, const int64_t* codes, size_t slot_count) {
    typedef struct {
        int64_t extra;
        bool used;
    } Slot;
    Reader* reader = &decoder->reader;
    Slot* slots = heap_zeros(reader->streams->heap, slot_count + 1, sizeof(Slot));
    if (!expect(reader, slots, OUT_OF_MEMORY)) return;
    for (const Curve* curve = decoder->curves; curve < decoder->end; curve++) slots[curve->slot].used = true;
    for (size_t axis = 0; axis < decoder->axes; axis++) {
        for (size_t slot = 0; slot < slot_count && decoder->width == ROTATION_WIDTH; slot++)
            if (slots[slot].used) slots[slot].extra = next_number(reader, AXIS_CODES);
        const int64_t* code = codes;
        for (Curve* curve = decoder->curves; curve < decoder->end; curve++)
            curve->codes[axis] = step_code(reader, wrapping_sum(*code++, slots[curve->slot].extra));
    }
    heap_free(reader->streams->heap, slots);
}

static void read_flags_and_count_keys(Decoder* decoder) {
    Reader* reader = &decoder->reader;
    int64_t tangent_code = 0;
    for (Curve* curve = decoder->curves; curve < decoder->end; curve++) {
        curve->smooth = curve->count > 3 && next_number(reader, SMOOTH_FLAGS);
        if (curve->cubic) curve->tangent_code = step_code(reader, next_total(reader, SETTINGS, &tangent_code));
        curve->first_key = (uint32_t)decoder->keys;
        curve->first_cubic_key = (uint32_t)decoder->cubic_keys;
        decoder->keys += curve->count;
        decoder->cubic_keys += curve->cubic ? curve->count : 0;
        decoder->longest = curve->count > decoder->longest ? curve->count : decoder->longest;
    }
}

static void read_negated_keys(Decoder* decoder) {
    Reader* reader = &decoder->reader;
    if (numbers_left(reader, NEGATED_KEYS) <= 0) return;
    decoder->negated = heap_zeros(reader->streams->heap, decoder->keys + 1, sizeof(bool));
    expect(reader, decoder->negated, OUT_OF_MEMORY);
    for (int64_t key = 0; numbers_left(reader, NEGATED_KEYS) > 0 && !reader->fault;) {
        key += next_number(reader, NEGATED_KEYS);
        if (expect(reader, key < (int64_t)decoder->keys, "negates a key past the end")) decoder->negated[key] = true;
    }
}

static void read_rounded_curves(Decoder* decoder, const int64_t* codes, size_t slot_count) {
    const Reader* reader = &decoder->reader;
    read_flags_and_count_keys(decoder);
    if (!reader->fault) read_negated_keys(decoder);
    if (!reader->fault) read_codes(decoder, codes, slot_count);
    if (!reader->fault && decoder->keys) rig_note_curve_numbers(decoder);
    if (!reader->fault && decoder->keys) rig_settle_curves(decoder);
    heap_free(reader->streams->heap, decoder->negated);
    heap_free(reader->streams->heap, decoder->long_numbers);
}

RigFault rig_decode_curves(float* rows, const RigStreams* streams, int64_t* cursors, const float* rest,
                           const float* times, const int64_t* slots, const int64_t* keys, const int64_t* clocks,
                           const bool* cubic, const int64_t* first_rows, const int64_t* strides, size_t row_count,
                           size_t width, size_t slot_count, size_t time_count, size_t curves) {
    enum { MOST_FLOATS = 1 << 28 }; // The format's 1 GiB. Places among them are then far from overflowing 32 bits.
    if (!width || width == 2 || width > ROTATION_WIDTH || row_count > MOST_FLOATS / width || time_count > INT32_MAX ||
        slot_count > INT32_MAX)
        return MISFIT;
    Decoder decoder = {.reader = {streams, cursors, NULL},
                       .rows = rows,
                       .rest = rest,
                       .times = times,
                       .width = width,
                       .axes = width < MOST_AXES ? width : MOST_AXES,
                       .row_count = row_count,
                       .time_count = time_count};
    Reader* reader = &decoder.reader;
    decoder.curves = decoder.end = heap_take(streams->heap, curves + 1, sizeof(Curve));
    int64_t* codes = heap_take(streams->heap, curves + 1, sizeof *codes);
    expect(reader, decoder.curves && codes, OUT_OF_MEMORY);
    for (int level = 0; level <= COARSE_LEVEL; level++)
        decoder.factors[level] = (double)next_number(reader, SETTINGS) / 16;
    int64_t code = 0, rows_left = (int64_t)row_count;
    for (size_t i = 0; i < curves && !reader->fault; i++) {
        int64_t rows_a_key = cubic[i] ? CUBIC_ROWS : 1, own_rows = keys[i] * rows_a_key;
        rows_left -= own_rows;
        bool fits = rows_left >= 0 && first_rows[i] + (own_rows - 1) * strides[i] < (int64_t)row_count;
        if (!expect(reader, fits && clocks[i] + keys[i] <= (int64_t)time_count, MISFIT)) break;
        size_t first = (size_t)first_rows[i] * width, step = (size_t)strides[i] * width;
        if (!next_total(reader, STEP_CODES, &code)) {
            for (int64_t row = 0; row < own_rows; row++)
                next_floats(reader, EXACT_ROWS, rows + first + row * step, width);
            continue;
        }
        codes[decoder.end - decoder.curves] = code;
        *decoder.end++ = (Curve){.first = (uint32_t)(cubic[i] ? first + VALUE * step : first),
                                 .step = (uint32_t)(step * rows_a_key),
                                 .count = (uint32_t)keys[i],
                                 .clock = (uint32_t)clocks[i],
                                 .slot = (uint32_t)slots[i],
                                 .cubic = cubic[i]};
    }
    if (!reader->fault) read_rounded_curves(&decoder, codes, slot_count);
    if (!reader->fault) expect(reader, !rows_left, MISFIT);
    heap_free(streams->heap, decoder.curves);
    heap_free(streams->heap, codes);
    return reader->fault;
}
