#include "streams.h"

enum { WIDE_PACKING = 9, ESCAPE_BYTE = 192, ESCAPE_BASE = 64, LAYERS = 7, LONGEST_COUNT = 5 };

static const char CUT_SHORT[] = "is cut short";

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
    size_t total;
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
    header->bodies = content + at;
    return body_bytes > size - at ? CUT_SHORT : NULL;
}

RigFault rig_count_numbers(int64_t* starts, const uint8_t* content, size_t size, size_t most) {
    Header header = {0};
    RigFault fault = read_header(&header, content, size, most);
    starts[0] = 0;
    for (int stream = 0; stream < STREAM_COUNT; stream++)
        starts[stream + 1] = starts[stream] + (int64_t)header.counts[stream];
    return fault;
}

// Returns how many of the numbers go on.
static size_t read_body(int64_t* numbers, const uint8_t* body, size_t count, Packing packing) {
    unsigned reciprocal = 0xFFFF / packing.radix + 1; // Divides a byte exactly.
    size_t going_on = 0;
    for (size_t done = 0; done < count; body++) {
        unsigned rest = *body;
        for (unsigned place = 0; place < packing.digits && done < count; place++) {
            unsigned higher = rest * reciprocal >> 16, digit = rest - higher * packing.radix;
            numbers[done++] = digit;
            going_on += digit >= packing.escape;
            rest = higher;
        }
    }
    return going_on;
}

// Finds where each layer starts. A layer's bytes say how long the next one is.
static RigFault find_layers(const uint8_t** layers, const uint8_t* at, const uint8_t* end, size_t going_on) {
    for (int layer = 0; layer < LAYERS; layer++) {
        if (going_on > (size_t)(end - at)) return CUT_SHORT;
        layers[layer] = at;
        const uint8_t* stop = at + going_on;
        for (going_on = 0; at < stop; at++) going_on += *at >= ESCAPE_BYTE;
    }
    if (going_on) return "has a number that is too large";
    return at < end ? "has bytes after its numbers" : NULL;
}

static void add_layers(int64_t* numbers, const uint8_t** layers, size_t count, Packing packing) {
    for (size_t i = 0; i < count; i++) {
        bool goes_on = numbers[i] >= packing.escape;
        int64_t factor = packing.first_factor;
        for (int layer = 0; goes_on; layer++, factor *= ESCAPE_BASE) {
            uint8_t byte = *layers[layer]++;
            numbers[i] += byte * factor;
            goes_on = byte >= ESCAPE_BYTE;
        }
    }
}

RigFault rig_unpack_numbers(int64_t* numbers, const uint8_t* content, size_t size, size_t count) {
    Header header = {0};
    RigFault fault = read_header(&header, content, size, count);
    if (fault) return fault;
    const uint8_t *at = header.bodies, *layers[LAYERS];
    size_t going_on = 0, start = 0;
    for (int stream = 0; stream < STREAM_COUNT; start += header.counts[stream++]) {
        if (!header.counts[stream]) continue;
        going_on += read_body(numbers + start, at, header.counts[stream], header.packings[stream]);
        at += body_size(header.counts[stream], header.packings[stream]);
    }
    fault = find_layers(layers, at, content + size, going_on);
    for (int stream = 0; stream < STREAM_COUNT && going_on && !fault; numbers += header.counts[stream++])
        add_layers(numbers, layers, header.counts[stream], header.packings[stream]);
    return fault;
}
