// A block's literals and their Huffman codes: RFC 8878, 3.1.1.3.1 and 4.2.
#include "blocks.h"

enum { RAW, ONE_VALUE, NEW_CODES, EARLIER_CODES };
enum {
    MOST_WEIGHTS = 255,
    WEIGHT_ACCURACY = 6,
    PLAIN_WEIGHTS = 128,
    STREAMS = 4,
    FEWEST_FOR_STREAMS = 6,
    CODES_A_WINDOW = 4
};

// Two states take turns on one stream. Returns the number of weights, or 0.
static size_t read_coded_weights(uint8_t* weights, Bytes bytes) {
    FseTable table;
    Bits bits;
    if (!zstd_read_table(&table, &bytes, LONGEST_CODE + 1, WEIGHT_ACCURACY) || !open_bits(&bits, bytes)) return 0;
    refill(&bits);
    FseState states[2];
    for (int i = 0; i < 2; i++) states[i] = table.states[take_bits(&bits, table.accuracy)];
    for (size_t count = 0; count + 2 <= MOST_WEIGHTS && refill(&bits); count++) {
        FseState* own = &states[count % 2];
        weights[count] = own->symbol;
        *own = table.states[own->base + take_bits(&bits, own->bits)];
        if (bits.left >= 0) continue;
        weights[count + 1] = states[1 - count % 2].symbol;
        return count + 2;
    }
    return 0;
}

static size_t read_weights(uint8_t* weights, Bytes* bytes) {
    uint64_t header;
    if (!take_number(&header, bytes, 1)) return 0;
    size_t count = (size_t)header + 1 - PLAIN_WEIGHTS, size = header < PLAIN_WEIGHTS ? (size_t)header : (count + 1) / 2;
    const uint8_t* first = take_bytes(bytes, size);
    if (!first) return 0;
    if (header < PLAIN_WEIGHTS) return read_coded_weights(weights, (Bytes){first, size});
    for (size_t i = 0; i < count; i++) weights[i] = first[i / 2] >> (i % 2 ? 0 : 4) & 15;
    return count;
}

// A symbol of weight w fills 2^(w - 1) places of the table. The last weight is the one that makes the table whole.
static bool read_codes(ZstdWorkspace* own, Bytes* bytes) {
    uint8_t weights[MOST_WEIGHTS + 1];
    size_t count = read_weights(weights, bytes);
    uint32_t total = 0, starts[LONGEST_CODE + 2] = {0};
    for (size_t i = 0; i < count; i++) total += 1U << weights[i] >> 1;
    if (!total || highest_bit(total) >= LONGEST_CODE) return false;
    int longest = own->longest_code = highest_bit(total) + 1;
    uint32_t rest = (1U << longest) - total;
    if (rest & (rest - 1)) return false;
    weights[count++] = (uint8_t)(highest_bit(rest) + 1);

    for (size_t i = 0; i < count; i++) starts[weights[i] + 1] += 1U << weights[i] >> 1;
    if (!starts[2]) return false; // No code is as long as the longest.
    for (int weight = 1; weight <= longest; weight++) starts[weight + 1] += starts[weight];
    for (size_t i = 0; i < count; i++) {
        HuffmanCode code = {(uint8_t)i, (uint8_t)(longest + 1 - weights[i])};
        for (uint32_t place = 1U << weights[i] >> 1; place > 0; place--) own->codes[starts[weights[i]]++] = code;
    }
    return true;
}

INLINED uint8_t take_symbol(Bits* bits, const HuffmanCode* codes, int longest) {
    const HuffmanCode* code = &codes[bits->window >> (64 - longest)];
    take_bits(bits, code->bits);
    return code->symbol;
}

static __attribute__((noinline)) bool read_stream(uint8_t* symbols, size_t count, const ZstdWorkspace* own,
                                                  Bytes bytes) {
    Bits opened;
    if (!open_bits(&opened, bytes)) return false;
    Bits bits = opened;
    int longest = own->longest_code;
    for (; count >= CODES_A_WINDOW && refill(&bits); count -= CODES_A_WINDOW) {
#pragma GCC unroll 4
        for (int i = 0; i < CODES_A_WINDOW; i++) *symbols++ = take_symbol(&bits, own->codes, longest);
    }
    for (; count && refill(&bits); count--) *symbols++ = take_symbol(&bits, own->codes, longest);
    return bits.left == 0;
}

// The sizes of the first three streams lead. The last has the bytes and the symbols that they leave.
static bool read_four_streams(ZstdWorkspace* own, Bytes bytes) {
    size_t share = (own->literal_count + STREAMS - 1) / STREAMS;
    uint64_t sizes;
    if (!take_number(&sizes, &bytes, 6) || own->literal_count < FEWEST_FOR_STREAMS) return false;
    for (size_t i = 0; i < STREAMS - 1; i++, sizes >>= 16) {
        Bytes stream = {take_bytes(&bytes, sizes & 0xFFFF), sizes & 0xFFFF};
        if (!stream.next || !read_stream(own->literals + i * share, share, own, stream)) return false;
    }
    size_t done = (STREAMS - 1) * share;
    return read_stream(own->literals + done, own->literal_count - done, own, bytes);
}

static bool read_uncoded(ZstdWorkspace* own, Bytes* block, int kind, int form) {
    uint64_t header;
    if (!take_number(&header, block, form == 1 ? 2 : form == 3 ? 3 : 1)) return false;
    own->literal_count = (size_t)header >> (form % 2 ? 4 : 3);
    const uint8_t* first = take_bytes(block, kind == RAW ? own->literal_count : 1);
    if (!first || own->literal_count > LARGEST_BLOCK) return false;
    if (kind == RAW) {
        __builtin_memcpy(own->literals, first, own->literal_count);
    } else {
        __builtin_memset(own->literals, *first, own->literal_count);
    }
    return true;
}

bool zstd_read_literals(ZstdWorkspace* own, Bytes* block) {
    if (!block->left) return false;
    int kind = block->next[0] & 3, form = block->next[0] >> 2 & 3;
    if (kind < NEW_CODES) return read_uncoded(own, block, kind, form);
    int width = form < 2 ? 10 : 6 + 4 * form; // Of each of the two sizes.
    uint64_t header;
    if (!take_number(&header, block, (size_t)(4 + 2 * width) / 8)) return false;
    own->literal_count = (size_t)(header >> 4) & ((1U << width) - 1);
    size_t size = (size_t)(header >> (4 + width));
    Bytes bytes = {take_bytes(block, size), size};
    if (!bytes.next || !own->literal_count || own->literal_count > LARGEST_BLOCK) return false;
    if (kind == NEW_CODES ? !read_codes(own, &bytes) : own->longest_code == NO_TABLE) return false;
    return form ? read_four_streams(own, bytes) : read_stream(own->literals, own->literal_count, own, bytes);
}
