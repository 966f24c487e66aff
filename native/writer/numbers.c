// Each stream is tried in every packing that suits it. Neighbours that share a packing can share a Huffman table, so
// the packings are chosen together with the blocks.
#include "numbers.h"

#include "blocks.h"

#include <stdlib.h>

enum {
    ESCAPE_BYTE = 192, // From this byte on, a wide number goes on in the next layer,
    ESCAPE_BASE = 64,  // which counts this many times as much.
    LAYERS = 7,
    PIECES = 1 + STREAMS + LAYERS, // The header, the bodies and the layers.
    RAREST_PLAIN = 3,              // A narrow packing is not tried if more than one number in this many would go on.
};

typedef struct {
    uint8_t code;
    size_t digits;
    int radix;
    int escape; // The least number that goes on.
} Packing;

enum { WIDE = 0, PACKINGS = 6 };
static const Packing PACKING[PACKINGS] = {
    {9, 1, 256, ESCAPE_BYTE}, {2, 2, 16, 15}, {3, 3, 6, 5}, {4, 4, 4, 3}, {8, 8, 2, 1}, {1, 1, 256, 255}};
// A block's style is one of the first packings, if that suits all of its streams; or each stream's own best.
enum { OWN_BEST = PACKINGS - 1, STYLES = PACKINGS };

typedef struct {
    int number;
    const int64_t* values;
    size_t count;
    Way ways[PACKINGS];
    bool suits[PACKINGS];
    int packing; // At first its own best.
} Stream;

static uint8_t wide_byte(int64_t value) {
    return (uint8_t)(value < ESCAPE_BYTE ? value : ESCAPE_BYTE + value % ESCAPE_BASE);
}

// What is left for the layers of a value that goes on.
static int64_t overflow(int64_t value, int packing) {
    int64_t beyond = value - PACKING[packing].escape;
    return packing == WIDE ? beyond / ESCAPE_BASE : beyond;
}

static uint8_t narrow_byte(const int64_t* values, size_t digits, Packing packing) {
    int64_t byte = 0;
    for (size_t i = digits; i-- > 0;)
        byte = byte * packing.radix + (values[i] < packing.escape ? values[i] : packing.escape);
    return (uint8_t)byte;
}

static size_t write_body(uint8_t* body, const int64_t* values, size_t count, int packing) {
    if (packing == WIDE) {
        for (size_t i = 0; i < count; i++) body[i] = wide_byte(values[i]);
        return count;
    }
    Packing narrow = PACKING[packing];
    size_t size = count / narrow.digits, left = count % narrow.digits;
    for (size_t i = 0; i < size; i++) body[i] = narrow_byte(values + i * narrow.digits, narrow.digits, narrow);
    if (left) body[size++] = narrow_byte(values + count - left, left, narrow);
    return size;
}

static int64_t layer_bits(int64_t value, int packing) { return 1 + bit_length((uint64_t)overflow(value, packing)); }

// `scratch` has a byte for each number.
static void try_packings(Stream* stream, uint8_t* scratch) {
    Way* ways = stream->ways;
    count_bytes(&ways[WIDE].bytes, scratch, write_body(scratch, stream->values, stream->count, WIDE));
    size_t escapes[PACKINGS] = {0};
    for (size_t i = 0; i < stream->count; i++)
        for (int packing = 0; stream->values[i] >= ESCAPE_BYTE && packing < PACKINGS; packing++)
            if (stream->values[i] >= PACKING[packing].escape) {
                escapes[packing]++;
                ways[packing].extra_bits += layer_bits(stream->values[i], packing);
            }

    int64_t least = block_bits(&ways[WIDE].bytes) + ways[WIDE].extra_bits;
    stream->packing = WIDE;
    stream->suits[WIDE] = true;
    for (int packing = WIDE + 1; packing < PACKINGS; packing++) {
        if (PACKING[packing].digits == 1 && !escapes[WIDE]) continue; // The same bytes as the wide packing.
        for (int value = PACKING[packing].escape; value < ESCAPE_BYTE; value++) {
            escapes[packing] += (size_t)ways[WIDE].bytes.of[value];
            ways[packing].extra_bits += ways[WIDE].bytes.of[value] * layer_bits(value, packing);
        }
        stream->suits[packing] = RAREST_PLAIN * escapes[packing] <= stream->count;
        if (!stream->suits[packing]) continue;
        count_bytes(&ways[packing].bytes, scratch, write_body(scratch, stream->values, stream->count, packing));
        int64_t bits = block_bits(&ways[packing].bytes) + ways[packing].extra_bits;
        if (bits < least) least = bits, stream->packing = packing;
    }
}

static void choose_packings(Stream* streams, size_t count, uint8_t* scratch) {
    const Way* ways[STREAMS * STYLES] = {0};
    for (size_t i = 0; i < count; i++) {
        try_packings(&streams[i], scratch);
        for (int style = 0; style < OWN_BEST; style++)
            if (streams[i].suits[style]) ways[i * STYLES + style] = &streams[i].ways[style];
        ways[i * STYLES + OWN_BEST] = &streams[i].ways[streams[i].packing];
    }
    Choice choices[STREAMS];
    choose_blocks(choices, ways, count, STYLES);
    for (size_t i = 0; i < count; i++)
        if (choices[i].style != OWN_BEST) streams[i].packing = (int)choices[i].style;
}

// Sorts the values by stream, and returns how many streams have any.
static size_t gather_streams(Stream* streams, int64_t* values, const int64_t* numbers, size_t count) {
    size_t counts[STREAMS] = {0}, used = 0;
    for (size_t i = 0; i < count; i++) counts[numbers[i] & (STREAMS - 1)]++;
    int64_t* next[STREAMS];
    for (int number = 0; number < STREAMS; number++) {
        next[number] = values;
        if (counts[number]) streams[used++] = (Stream){.number = number, .values = values, .count = counts[number]};
        values += counts[number];
    }
    for (size_t i = 0; i < count; i++) *next[numbers[i] & (STREAMS - 1)]++ = numbers[i] >> STREAM_BITS;
    return used;
}

static size_t write_header(uint8_t* header, const Stream* streams, size_t count) {
    size_t size = 1;
    for (size_t i = 0; i < count; i++) {
        while (size <= (size_t)streams[i].number) header[size++] = 0;
        header[size++] = PACKING[streams[i].packing].code;
    }
    header[0] = (uint8_t)(size - 1);
    for (size_t i = 0; i < count; i++) {
        size_t rest = streams[i].count;
        for (; rest >= 128; rest >>= 7) header[size++] = (uint8_t)(rest | 128);
        header[size++] = (uint8_t)rest;
    }
    return size;
}

// Returns how many values go on. `overflows` may lie before the values in the same array.
static size_t keep_overflows(int64_t* overflows, const int64_t* values, size_t count, int packing) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] >= PACKING[packing].escape) overflows[kept++] = overflow(values[i], packing);
    return kept;
}

// Returns the number of pieces. Uses up the values.
static size_t write_pieces(uint8_t* content, int64_t* starts, const Stream* streams, size_t count, int64_t* values) {
    size_t size = write_header(content, streams, count), going_on = 0, pieces = 0;
    starts[++pieces] = (int64_t)size;
    for (const Stream* stream = streams; stream < streams + count; stream++) {
        size += write_body(content + size, stream->values, stream->count, stream->packing);
        starts[++pieces] = (int64_t)size;
        going_on += keep_overflows(values + going_on, stream->values, stream->count, stream->packing);
    }
    for (int layer = 0; layer < LAYERS && going_on; layer++) {
        size += write_body(content + size, values, going_on, WIDE);
        starts[++pieces] = (int64_t)size;
        going_on = keep_overflows(values, values, going_on, WIDE);
    }
    return pieces;
}

RigStatus rig_pack_numbers(uint8_t* content, int64_t* ends, const int64_t* numbers, size_t room, size_t count) {
    int64_t* values = malloc((count + 1) * sizeof(int64_t));
    Stream* streams = malloc(STREAMS * sizeof(Stream));
    RigStatus status = RIG_NO_MEMORY;
    if (values && streams) {
        size_t used = gather_streams(streams, values, numbers, count);
        choose_packings(streams, used, content);
        int64_t starts[PIECES + 1] = {0};
        size_t pieces = write_pieces(content, starts, streams, used, values);
        for (size_t piece = pieces; piece < PIECES; piece++) ends[piece] = 0;
        status = rig_plan_blocks(ends, content, starts, room, pieces);
    }
    free(values);
    free(streams);
    return status;
}
