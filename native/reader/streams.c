#include "streams.h"

enum { WIDE_PACKING = 9, ESCAPE_BYTE = 192, ESCAPE_BASE = 64, LAYERS = 7, LONGEST_COUNT = 5, BATCH = 32 };
enum { LAYERS_OF_LARGE = 4 }; // Three cannot reach FIRST_LARGE.

static const char CUT_SHORT[] = "is cut short";
static const char TOO_LARGE[] = "has a number that is too large";

typedef struct {
    unsigned digits; // In a byte; 0 if there is no such packing.
    unsigned radix;
    unsigned escape; // The least digit that goes on.
    int64_t first_factor;
} Packing;

static const Packing PACKINGS[WIDE_PACKING + 1] = {
    [1] = {1, 256, 255, 1}, [2] = {2, 16, 15, 1}, [3] = {3, 6, 5, 1},
    [4] = {4, 4, 3, 1},     [8] = {8, 2, 1, 1},   [WIDE_PACKING] = {1, 256, ESCAPE_BYTE, ESCAPE_BASE},
};

typedef struct {
    Packing packings[STREAM_COUNT];
    size_t counts[STREAM_COUNT];
    size_t total, layer_bytes;
    const uint8_t* bodies;
} Header;

static size_t body_size(size_t count, Packing packing) { return count ? (count - 1) / packing.digits + 1 : 0; }

static RigFault read_header(Header* header, const uint8_t* content, size_t size, size_t most) {
    if (!size) return CUT_SHORT;
    size_t listed = content[0], at = 1 + listed, body_bytes = 0;
    if (listed > STREAM_COUNT) return "has too many streams";
    if (at > size) return CUT_SHORT;
    for (size_t stream = 0; stream < listed; stream++) {
        uint8_t kind = content[1 + stream];
        if (!kind) continue;
        if (kind > WIDE_PACKING || !PACKINGS[kind].digits) return "has a bad packing";
        uint64_t count = 0;
        for (int place = 0; place == 0 || content[at - 1] >= 128; place++) {
            if (place == LONGEST_COUNT) return "has a count that is too long";
            if (at == size) return CUT_SHORT;
            count |= (uint64_t)(content[at++] & 127) << (7 * place);
        }
        if (count > most - header->total) return "has more numbers than it can use";
        header->packings[stream] = PACKINGS[kind];
        header->counts[stream] = (size_t)count;
        header->total += (size_t)count;
        body_bytes += body_size((size_t)count, PACKINGS[kind]);
    }
    if (body_bytes > size - at) return CUT_SHORT;
    header->bodies = content + at;
    header->layer_bytes = size - at - body_bytes;
    return NULL;
}

RigFault rig_count_numbers(int64_t* starts, int64_t* most_large, const uint8_t* content, size_t size, size_t most) {
    Header header = {0};
    RigFault fault = read_header(&header, content, size, most);
    *most_large = (int64_t)(header.layer_bytes / LAYERS_OF_LARGE);
    starts[0] = 0;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        starts[stream + 1] = starts[stream] + (int64_t)header.counts[stream];
    return fault;
}

// Returns how many of the digits go on.
static inline __attribute__((always_inline)) uint32_t read_digits(uint32_t* numbers, uint32_t byte, size_t count,
                                                                  Packing packing) {
    uint32_t going_on = 0;
    for (size_t place = 0; place < count; place++, byte /= packing.radix) {
        numbers[place] = byte % packing.radix;
        going_on += byte % packing.radix >= packing.escape;
    }
    return going_on;
}

static inline __attribute__((always_inline)) uint32_t read_bytes(uint32_t* restrict numbers, const uint8_t* body,
                                                                 size_t count, Packing packing) {
    size_t whole = count / packing.digits, left = count % packing.digits;
    uint32_t going_on = 0;
    for (size_t i = 0; i < whole; i++)
        going_on += read_digits(numbers + i * packing.digits, body[i], packing.digits, packing);
    return going_on + (left ? read_digits(numbers + count - left, body[whole], left, packing) : 0);
}

// Each packing gets a loop of its own, in which the radix is a constant. Returns how many of the numbers go on.
static uint32_t read_body(uint32_t* numbers, const uint8_t* body, size_t count, Packing packing) {
    if (packing.digits == 8) return read_bytes(numbers, body, count, PACKINGS[8]);
    if (packing.digits == 4) return read_bytes(numbers, body, count, PACKINGS[4]);
    if (packing.digits == 3) return read_bytes(numbers, body, count, PACKINGS[3]);
    if (packing.digits == 2) return read_bytes(numbers, body, count, PACKINGS[2]);
    return read_bytes(numbers, body, count, (Packing){1, 256, packing.escape, packing.first_factor});
}

typedef struct {
    const uint8_t* next[LAYERS];
    int64_t* large;
    size_t large_count, large_room;
} Layers;

// Finds where each layer starts. A layer's bytes say how long the next one is.
static RigFault find_layers(const uint8_t** layers, const uint8_t* at, const uint8_t* end, size_t going_on) {
    for (int layer = 0; layer < LAYERS; layer++) {
        if (going_on > (size_t)(end - at)) return CUT_SHORT;
        layers[layer] = at;
        const uint8_t* stop = at + going_on;
        for (going_on = 0; at < stop; at++) going_on += *at >= ESCAPE_BYTE;
    }
    if (going_on) return TOO_LARGE;
    return at < end ? "has bytes after its numbers" : NULL;
}

// Returns what the number that starts with this digit is held as.
static inline uint32_t complete(Layers* layers, uint32_t digit, int64_t factor) {
    int64_t number = digit;
    for (int layer = 0, byte = ESCAPE_BYTE; byte >= ESCAPE_BYTE; layer++, factor *= ESCAPE_BASE) {
        byte = *layers->next[layer]++;
        number += byte * factor;
    }
    if (number < FIRST_LARGE) return (uint32_t)number;
    if (layers->large_count < layers->large_room) layers->large[layers->large_count] = number;
    return FIRST_LARGE + (uint32_t)layers->large_count++;
}

// The numbers that go on are listed first, a batch at a time, since no branch could foresee which they are.
static void add_layers(uint32_t* numbers, Layers* layers, size_t count, size_t going_on, Packing packing) {
    uint32_t bits[BATCH]; // A table, since SSE2 cannot shift each lane by its own count.
    for (int i = 0; i < BATCH && going_on; i++) bits[i] = 1U << i;
    for (size_t start = 0; going_on; start += BATCH) {
        uint32_t *batch = numbers + start, places = 0;
        size_t size = count - start < BATCH ? count - start : BATCH;
        for (size_t i = 0; i < size; i++) places |= bits[i] & -(uint32_t)((int32_t)batch[i] >= (int32_t)packing.escape);
        for (; places; places &= places - 1, going_on--) {
            uint32_t* number = batch + __builtin_ctz(places);
            *number = complete(layers, *number, packing.first_factor);
        }
    }
}

RigFault rig_unpack_numbers(uint32_t* numbers, int64_t* large, const uint8_t* content, size_t size, size_t count,
                            size_t large_count) {
    Header header = {0};
    RigFault fault = read_header(&header, content, size, count < UINT32_MAX ? count : UINT32_MAX);
    if (fault) return fault;
    const uint8_t* at = header.bodies;
    size_t going_on[STREAM_COUNT] = {0}, all_going_on = 0, start = 0;
    for (int stream = 0; stream < STREAM_COUNT; start += header.counts[stream++]) {
        if (!header.counts[stream]) continue;
        going_on[stream] = read_body(numbers + start, at, header.counts[stream], header.packings[stream]);
        all_going_on += going_on[stream];
        at += body_size(header.counts[stream], header.packings[stream]);
    }
    Layers layers = {.large = large, .large_room = large_count < FIRST_LARGE ? large_count : FIRST_LARGE};
    fault = find_layers(layers.next, at, content + size, all_going_on);
    if (fault) return fault;
    for (int stream = 0; stream < STREAM_COUNT; numbers += header.counts[stream++])
        add_layers(numbers, &layers, header.counts[stream], going_on[stream], header.packings[stream]);
    return layers.large_count > layers.large_room ? TOO_LARGE : NULL;
}
