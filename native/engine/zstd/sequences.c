// A block's sequences, each some literals and then a copy of earlier output: RFC 8878, 3.1.1.3.2 to 3.1.1.5.
#include "blocks.h"

enum { PREDEFINED, ONE_SYMBOL, DESCRIBED, EARLIER };
enum { RECENT_OFFSETS = 3, TWO_BYTE_COUNT = 128, THREE_BYTE_COUNT = 255, FIRST_LONG_COUNT = 0x7F00 };

// A symbol stands for the numbers that follow those of the symbol before it, and its extra bits choose among them.
typedef struct {
    int symbols, finest_accuracy, usual_symbols, usual_accuracy;
    uint32_t least;
    uint8_t extra_bits[MOST_FSE_SYMBOLS];
    int16_t usual_shares[MOST_FSE_SYMBOLS];
} Part;

// clang-format off
static const Part PARTS[SEQUENCE_PARTS] = {
    [LITERAL_LENGTHS] = {.symbols = 36, .finest_accuracy = 9, .usual_symbols = 36, .usual_accuracy = 6, .least = 0,
        .extra_bits = {[16] = 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
        .usual_shares = {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1,
                         -1, -1, -1, -1}},
    [OFFSETS] = {.symbols = 32, .finest_accuracy = 8, .usual_symbols = 29, .usual_accuracy = 5, .least = 1,
        .extra_bits = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
                       27, 28, 29, 30, 31},
        .usual_shares = {1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1}},
    [MATCH_LENGTHS] = {.symbols = 53, .finest_accuracy = 9, .usual_symbols = 53, .usual_accuracy = 6, .least = 3,
        .extra_bits = {[32] = 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
        .usual_shares = {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                         1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}},
};
// clang-format on

typedef struct {
    Bits bits;
    FseState states[SEQUENCE_PARTS];
    uint32_t bases[SEQUENCE_PARTS][MOST_FSE_SYMBOLS]; // The least number of each symbol.
} Sequences;

static bool choose_table(FseTable* table, Bytes* block, const Part* part, int mode) {
    if (mode == EARLIER) return table->accuracy != NO_TABLE;
    if (mode == DESCRIBED) return zstd_read_table(table, block, part->symbols, part->finest_accuracy);
    if (mode == PREDEFINED) {
        zstd_build_table(table, part->usual_shares, part->usual_symbols, part->usual_accuracy);
        return true;
    }
    const uint8_t* symbol = take_bytes(block, 1);
    if (!symbol || *symbol >= part->symbols) return false;
    table->accuracy = 0;
    table->states[0] = (FseState){.symbol = *symbol};
    return true;
}

static bool open_sequences(Sequences* sequences, ZstdWorkspace* own, Bytes block) {
    const uint8_t* modes = take_bytes(&block, 1);
    if (!modes || *modes & 3) return false;
    for (int part = 0; part < SEQUENCE_PARTS; part++)
        if (!choose_table(&own->tables[part], &block, &PARTS[part], *modes >> (6 - 2 * part) & 3)) return false;
    if (!open_bits(&sequences->bits, block) || !refill(&sequences->bits)) return false;
    for (int part = 0; part < SEQUENCE_PARTS; part++) {
        const FseTable* table = &own->tables[part];
        sequences->states[part] = table->states[take_bits(&sequences->bits, table->accuracy)];
        uint32_t base = PARTS[part].least;
        for (int symbol = 0; symbol < PARTS[part].symbols; base += 1U << PARTS[part].extra_bits[symbol++])
            sequences->bases[part][symbol] = base;
    }
    return true;
}

INLINED uint32_t take_part(Bits* bits, const Sequences* sequences, int part) {
    int symbol = sequences->states[part].symbol;
    return sequences->bases[part][symbol] + take_bits(bits, PARTS[part].extra_bits[symbol]);
}

INLINED void advance(Sequences* sequences, Bits* bits, const ZstdWorkspace* own, int part) {
    FseState* state = &sequences->states[part];
    *state = own->tables[part].states[state->base + take_bits(bits, state->bits)];
}

// The lowest numbers name a recent offset. Without literals the latest would only lengthen a copy, so they shift by
// one.
INLINED uint32_t offset_of(uint32_t* recent, uint32_t number, uint32_t literals) {
    uint32_t offset = number - RECENT_OFFSETS, rank = RECENT_OFFSETS;
    if (number <= RECENT_OFFSETS) {
        rank = number - (literals > 0);
        offset = rank < RECENT_OFFSETS ? recent[rank] : recent[0] - 1;
    }
    if (rank > 1) recent[2] = recent[1];
    if (rank > 0) recent[1] = recent[0];
    return recent[0] = offset;
}

// In whole words, so it reads and writes a little too far. `from` is a word or more before `to`, or apart from it.
INLINED void copy_words(uint8_t* to, const uint8_t* from, size_t count) {
    size_t done = 0;
    do __builtin_memcpy(to + done, from + done, 8);
    while ((done += 8) < count);
}

// A near copy repeats with its offset, and so with any multiple of it once that much is written.
INLINED void copy_earlier(uint8_t* to, size_t offset, size_t count) {
    size_t done = 0;
    if (offset < 8) {
        for (; done < 8; done++) to[done] = *(to + done - offset);
        offset *= (7 + offset) / offset;
    }
    if (done < count) copy_words(to + done, to + done - offset, count - done);
}

// Returns the first literal that no sequence takes, or NULL.
static __attribute__((noinline)) const uint8_t* run(ZstdWorkspace* own, Sequences* sequences, size_t count) {
    Bits bits = sequences->bits;
    const uint8_t *literal = own->literals, *literal_end = literal + own->literal_count;
    uint8_t* next = own->next;
    while (count-- > 0) {
        if (!refill(&bits)) return NULL;
        uint32_t number = take_part(&bits, sequences, OFFSETS), matched = take_part(&bits, sequences, MATCH_LENGTHS);
        if (!refill(&bits)) return NULL;
        uint32_t literals = take_part(&bits, sequences, LITERAL_LENGTHS);
        if (count) {
            advance(sequences, &bits, own, LITERAL_LENGTHS);
            advance(sequences, &bits, own, MATCH_LENGTHS);
            advance(sequences, &bits, own, OFFSETS);
        }
        uint32_t offset = offset_of(own->recent_offsets, number, literals);
        bool fits =
            literals <= (size_t)(literal_end - literal) && literals + matched <= (size_t)(own->block_end - next);
        if (!fits || !offset || offset > (size_t)(next - own->start) + literals) return NULL;
        copy_words(next, literal, literals);
        copy_earlier(next + literals, offset, matched);
        literal += literals;
        next += literals + matched;
    }
    own->next = next;
    return bits.left == 0 ? literal : NULL;
}

static bool read_count(size_t* count, Bytes* block) {
    uint64_t first, more;
    if (!take_number(&first, block, 1)) return false;
    if (!take_number(&more, block, first == THREE_BYTE_COUNT ? 2 : first >= TWO_BYTE_COUNT)) return false;
    if (first == THREE_BYTE_COUNT) {
        *count = FIRST_LONG_COUNT + (size_t)more;
    } else {
        *count = (size_t)(first < TWO_BYTE_COUNT ? first : (first - TWO_BYTE_COUNT) << 8 | more);
    }
    return true;
}

bool zstd_run_sequences(ZstdWorkspace* own, Bytes block) {
    size_t count;
    Sequences sequences;
    if (!read_count(&count, &block) || (count ? !open_sequences(&sequences, own, block) : block.left > 0)) return false;
    const uint8_t* literal = count ? run(own, &sequences, count) : own->literals;
    if (!literal) return false;
    size_t left = own->literal_count - (size_t)(literal - own->literals);
    if (left > (size_t)(own->block_end - own->next)) return false;
    __builtin_memcpy(own->next, literal, left);
    own->next += left;
    return true;
}
