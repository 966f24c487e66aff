// The first pass of the CURVES codec: finds each key's numbers.
#include "curve_decoder.h"

enum { ACTIVITY_BITS = 19, LARGEST_ACTIVITY = 1023 };

// A stream that runs out reads on into the next, which is found out once, at the end.
typedef struct {
    Decoder* decoder;
    const uint32_t* next[STREAM_COUNT];
    const uint32_t* end;                   // Of all numbers.
    uint8_t stream_for[ACTIVITY_MASK + 1]; // Each expected size.
} Finder;

// A stream for each count of bits in the whole part of the size's square over 16.
static void list_streams(Finder* finder) {
    memset(finder->stream_for, FIRST_ACTIVITY + ACTIVITY_BITS, sizeof finder->stream_for);
    for (uint32_t bits = 0, size = 0; bits < ACTIVITY_BITS; bits++)
        for (; size * size < 16U << bits; size++) finder->stream_for[size] = (uint8_t)(FIRST_ACTIVITY + bits);
}

static __attribute__((noinline)) uint32_t put_aside(Decoder* decoder, const Note* note, uint32_t held) {
    if (!decoder->long_numbers && !decoder->reader.fault)
        decoder->long_numbers =
            heap_zeros(decoder->reader.streams->heap, decoder->row_count, decoder->width * sizeof(uint32_t));
    if (expect(&decoder->reader, decoder->long_numbers, OUT_OF_MEMORY))
        decoder->long_numbers[note - (const Note*)decoder->rows] = held;
    return LONG_NUMBER;
}

// The stream's next number, as it fits into this note.
SPECIALISED uint32_t find_number(Finder* finder, size_t stream, const Note* note) {
    const uint32_t* next = finder->next[stream];
    if (__builtin_expect(next >= finder->end, 0)) return expect(&finder->decoder->reader, false, RUNS_OUT);
    finder->next[stream] = next + 1;
    return __builtin_expect(*next < LONG_NUMBER, 1) ? *next : put_aside(finder->decoder, note, *next);
}

SPECIALISED uint32_t size_of(uint32_t number) { return 16 * (number < LARGEST_ACTIVITY ? number : LARGEST_ACTIVITY); }

static void find_ends(Finder* finder, const Curve* curve) {
    Note *first = (Note*)finder->decoder->rows + curve->first, *last = first + (size_t)(curve->count - 1) * curve->step;
    for (size_t axis = 0; axis < finder->decoder->axes; axis++) {
        first[axis] = find_number(finder, curve->count > 1 ? FIRST_KEYS : ONLY_KEYS, first + axis) << ACTIVITY_WIDTH;
        if (curve->count > 1) last[axis] = find_number(finder, LAST_KEYS, last + axis) << ACTIVITY_WIDTH;
    }
}

// The first key between the ends. No neighbour says how large its numbers are.
static void find_middle_key(Finder* finder, const Curve* curve, int level) {
    Note* notes = (Note*)finder->decoder->rows + curve->first + ((size_t)curve->step << level);
    for (size_t axis = 0; axis < finder->decoder->axes; axis++) {
        uint32_t number = find_number(finder, MIDDLE_KEYS, notes + axis);
        notes[axis] = number << ACTIVITY_WIDTH | size_of(number) / 2;
    }
}

// A number's stream says how large it is expected to be, from the activity of the keys on either side. The ends of the
// curve have none, so there the other side counts twice.
SPECIALISED void find_level_of(Finder* finder, const Curve* curve, int level, size_t axes) {
    Note* first = (Note*)finder->decoder->rows + curve->first;
    size_t half = (size_t)curve->step << level, last = (size_t)(curve->count - 1) * curve->step;
    for (size_t key = half; key < last; key += 2 * half) {
        const Note* before = first + (key > half ? key - half : key + half);
        const Note* after = first + (key + half < last ? key + half : key - half);
        uint32_t expected[MOST_AXES], streams[MOST_AXES];
#pragma GCC unroll 3
        for (size_t axis = 0; axis < axes; axis++) { // All axes first, so that none waits for another's cursor.
            expected[axis] = ((before[axis] & ACTIVITY_MASK) + (after[axis] & ACTIVITY_MASK)) / 2;
            streams[axis] = finder->stream_for[expected[axis]];
        }
#pragma GCC unroll 3
        for (size_t axis = 0; axis < axes; axis++) {
            uint32_t number = find_number(finder, streams[axis], first + key + axis);
            first[key + axis] = number << ACTIVITY_WIDTH | (size_of(number) + expected[axis]) / 4;
        }
    }
}

// Never inlined: a browser optimises a function only for its later calls.
static __attribute__((noinline)) void find_level(Finder* finder, const Curve* curve, int level) {
    if (finder->decoder->axes == MOST_AXES) {
        find_level_of(finder, curve, level, MOST_AXES);
    } else {
        find_level_of(finder, curve, level, 1);
    }
}

void rig_note_curve_numbers(Decoder* decoder) {
    Reader* reader = &decoder->reader;
    const RigStreams* streams = reader->streams;
    Finder finder = {.decoder = decoder, .end = streams->numbers + streams->count};
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        finder.next[stream] = streams->numbers + reader->cursors[stream];
    list_streams(&finder);
    int levels = 0;
    const Curve* first_long = decoder->end;
    for (const Curve* curve = decoder->curves; curve < decoder->end; curve++) {
        find_ends(&finder, curve);
        if (!levels) first_long = curve;
        if (levels_of(curve) > levels) levels = levels_of(curve);
    }
    for (int level = levels - 1; level >= 0; level--) {
        for (const Curve* curve = first_long; curve < decoder->end; curve++) {
            if (level == levels_of(curve) - 1) find_middle_key(&finder, curve, level);
            if (level < levels_of(curve) - 1) find_level(&finder, curve, level);
        }
    }
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        reader->cursors[stream] = finder.next[stream] - streams->numbers;
        expect(reader, numbers_left(reader, stream) >= 0, RUNS_OUT);
    }
}
