// A hash table with open addressing. Triangular probing visits every slot of a table whose size is a power of two.
#include "equal_rows.h"

#include <stdlib.h>
#include <string.h>

static const uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15U; // 2^64 over the golden ratio.

enum { LOOK_AHEAD = 16 }; // Rows.

typedef struct {
    uint32_t hash; // Spares most comparisons of whole rows.
    uint32_t row;  // Counted from 1; 0 marks an empty slot.
} Slot;

static uint64_t hash_of(const uint32_t* row, size_t width) {
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++) hash = ((hash << 23 | hash >> 41) ^ row[i]) * GOLDEN_RATIO;
    return (hash ^ hash >> 32) * GOLDEN_RATIO;
}

// Row i is `lengths[i]` words from `starts[i]` on, or without those `width` words from `i * width` on.
static inline RigStatus find_firsts(int64_t* firsts, const uint32_t* words, const int64_t* starts,
                                    const int64_t* lengths, size_t rows, size_t width) {
    int bits = 4;
    while (((size_t)1 << bits) < rows + rows / 2) bits++;
    size_t mask = ((size_t)1 << bits) - 1;
    Slot* table = calloc(mask + 1, sizeof(Slot));
    if (!table) return RIG_NO_MEMORY;

    // The hashes come first, so that a slot can be fetched before it is needed: a large table is not in the cache.
    uint64_t* hashes = (uint64_t*)firsts;
    for (size_t row = 0; row < rows; row++)
        hashes[row] =
            hash_of(words + (starts ? (size_t)starts[row] : row * width), lengths ? (size_t)lengths[row] : width);
    for (size_t row = 0; row < rows; row++) {
        if (row + LOOK_AHEAD < rows) __builtin_prefetch(&table[hashes[row + LOOK_AHEAD] >> (64 - bits)]);
        const uint32_t* own = words + (starts ? (size_t)starts[row] : row * width);
        size_t length = lengths ? (size_t)lengths[row] : width;
        uint64_t hash = hashes[row];
        size_t place = (size_t)(hash >> (64 - bits));
        for (size_t step = 1; table[place].row; step++) {
            size_t met = table[place].row - 1;
            const uint32_t* other = words + (starts ? (size_t)starts[met] : met * width);
            bool alike = table[place].hash == (uint32_t)hash && (!lengths || lengths[met] == lengths[row]);
            if (alike && memcmp(own, other, length * sizeof(uint32_t)) == 0) break;
            place = (place + step) & mask;
        }
        if (!table[place].row) table[place] = (Slot){(uint32_t)hash, (uint32_t)row + 1};
        firsts[row] = table[place].row - 1;
    }
    free(table);
    return RIG_DONE;
}

RigStatus rig_first_equal_rows(int64_t* firsts, const uint32_t* words, size_t rows, size_t width) {
    return find_firsts(firsts, words, NULL, NULL, rows, width);
}

RigStatus rig_first_equal_runs(int64_t* firsts, const uint32_t* words, const int64_t* starts, const int64_t* lengths,
                               size_t runs) {
    return find_firsts(firsts, words, starts, lengths, runs, 0);
}
