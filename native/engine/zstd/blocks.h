// What the files of this folder share. Each function gives false for bytes that the format does not allow.
#ifndef RIG_ZSTD_BLOCKS_H
#define RIG_ZSTD_BLOCKS_H

#include "zstd_frame.h"

#define INLINED static inline __attribute__((always_inline))

enum { LARGEST_BLOCK = 128 * 1024, LONGEST_CODE = 12, FINEST_ACCURACY = 9, MOST_FSE_SYMBOLS = 53 };

// What is left to read, from the front.
typedef struct {
    const uint8_t* next;
    size_t left;
} Bytes;

// NULL if there are not so many.
static inline const uint8_t* take_bytes(Bytes* bytes, size_t count) {
    if (count > bytes->left) return NULL;
    bytes->left -= count;
    return (bytes->next += count) - count;
}

// A little-endian number of up to 8 bytes.
static inline bool take_number(uint64_t* number, Bytes* bytes, size_t count) {
    const uint8_t* first = take_bytes(bytes, count);
    *number = 0;
    for (size_t i = count; first && i-- > 0;) *number = *number << 8 | first[i];
    return first != NULL;
}

INLINED uint64_t word_at(const uint8_t* bytes) {
    uint64_t word;
    __builtin_memcpy(&word, bytes, sizeof word);
    return word;
}

INLINED int highest_bit(uint32_t number) { return 31 - __builtin_clz(number); }

// A stream that is read from its last bit to its first. The headers before it always have 8 bytes or more.
typedef struct {
    const uint8_t* first;
    int32_t left;    // Bits. Negative once too many were taken.
    uint64_t window; // The next bits, from the highest down.
} Bits;

// The stream ends with a set bit, and zeros up to a whole byte.
static inline bool open_bits(Bits* bits, Bytes bytes) {
    if (!bytes.left || !bytes.next[bytes.left - 1]) return false;
    *bits = (Bits){bytes.next, 8 * (int32_t)(bytes.left - 1) + highest_bit(bytes.next[bytes.left - 1]), 0};
    return true;
}

// Makes 57 bits ready to be taken, unless too many have been.
INLINED bool refill(Bits* bits) {
    if (bits->left < 0) return false;
    bits->window = word_at(bits->first + ((bits->left + 7) >> 3) - 8) << (-bits->left & 7);
    return true;
}

INLINED uint32_t take_bits(Bits* bits, int count) {
    uint32_t number = (uint32_t)(bits->window >> 1 >> (63 - count));
    bits->window <<= count;
    bits->left -= count;
    return number;
}

// A state of finite state entropy gives a symbol. The next state is `base` plus the next `bits` of the stream.
typedef struct {
    uint16_t base;
    uint8_t symbol, bits;
} FseState;

typedef struct {
    int accuracy; // It has 2 to this power states. NO_TABLE until a block of the frame has described one.
    FseState states[1 << FINEST_ACCURACY];
} FseTable;

typedef struct {
    uint8_t symbol, bits;
} HuffmanCode;

enum { NO_TABLE = -1 };
enum { LITERAL_LENGTHS, OFFSETS, MATCH_LENGTHS, SEQUENCE_PARTS };

// A block may use the tables and the offsets of those before it.
struct ZstdWorkspace {
    const uint8_t* start; // Of the output.
    uint8_t *next, *block_end;
    int longest_code; // Or NO_TABLE.
    HuffmanCode codes[1 << LONGEST_CODE];
    FseTable tables[SEQUENCE_PARTS];
    uint32_t recent_offsets[3];
    size_t literal_count;
    uint8_t literals[LARGEST_BLOCK + ZSTD_SLACK];
};

// `shares` has each symbol's number of states, or -1 for one that is rarer than one state.
void zstd_build_table(FseTable* table, const int16_t* shares, int symbols, int accuracy);
bool zstd_read_table(FseTable* table, Bytes* bytes, int most_symbols, int finest_accuracy);

// The two parts of a compressed block. The second takes all that is left, and writes the output.
bool zstd_read_literals(ZstdWorkspace* own, Bytes* block);
bool zstd_run_sequences(ZstdWorkspace* own, Bytes block);

// XXH64, with the seed 0.
uint64_t zstd_checksum(const uint8_t* bytes, size_t size);

#endif
