#include "streams.h"

enum { WIDE_PACKING = 9, ESCAPE_BYTE = 192, ESCAPE_BASE = 64, LAYERS = 7, LONGEST_COUNT = 5, BATCH = 256 };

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

// Returns how many of the digits go on.
static inline size_t read_digits(int64_t* numbers, unsigned byte, size_t count, Packing packing) {
    size_t going_on = 0;
    for (size_t place = 0; place < count; place++, byte /= packing.radix) {
        numbers[place] = byte % packing.radix;
        going_on += byte % packing.radix >= packing.escape;
    }
    return going_on;
}

static inline __attribute__((always_inline)) size_t read_bytes(int64_t* numbers, const uint8_t* body, size_t count,
                                                               Packing packing) {
    size_t going_on = 0, whole = count / packing.digits, left = count % packing.digits;
    for (size_t i = 0; i < whole; i++)
        going_on += read_digits(numbers + i * packing.digits, body[i], packing.digits, packing);
    return going_on + (left ? read_digits(numbers + count - left, body[whole], left, packing) : 0);
}

// Each packing gets a loop of its own, in which the radix is a constant. Returns how many of the numbers go on.
static size_t read_body(int64_t* numbers, const uint8_t* body, size_t count, Packing packing) {
    if (packing.digits == 8) return read_bytes(numbers, body, count, PACKINGS[8]);
    if (packing.digits == 4) return read_bytes(numbers, body, count, PACKINGS[4]);
    if (packing.digits == 3) return read_bytes(numbers, body, count, PACKINGS[3]);
    if (packing.digits == 2) return read_bytes(numbers, body, count, PACKINGS[2]);
    return read_bytes(numbers, body, count, (Packing){1, 256, packing.escape, packing.first_factor});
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

// The numbers that go on are listed first, a batch at a time, since no branch could foresee which they are.
static void add_layers(int64_t* numbers, const uint8_t** layers, size_t count, Packing packing) {
    for (size_t start = 0; start < count; start += BATCH) {
        uint8_t places[BATCH];
        size_t going_on = 0;
        for (size_t i = 0; i < BATCH && start + i < count; i++) {
            places[going_on] = (uint8_t)i;
            going_on += numbers[start + i] >= packing.escape;
        }
        int64_t factor = packing.first_factor;
        for (int layer = 0; going_on; layer++, factor *= ESCAPE_BASE) {
            const uint8_t* bytes = layers[layer];
            size_t taken = going_on;
            layers[layer] += taken;
            going_on = 0;
            for (size_t i = 0; i < taken; i++) {
                numbers[start + places[i]] += bytes[i] * factor;
                places[going_on] = places[i];
                going_on += bytes[i] >= ESCAPE_BYTE;
            }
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
