// A hash table with open addressing. Triangular probing visits every slot of a table whose size is a power of two.
#include "equal_rows.h"

#include <stdlib.h>
#include <string.h>

static const uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15U; // 2^64 over the golden ratio.

typedef struct {
    uint32_t hash; // Spares most comparisons of whole rows.
    uint32_t row;  // Counted from 1; 0 marks an empty slot.
} Slot;

static uint64_t hash_of(const uint32_t* row, size_t width) {
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++) hash = ((hash << 23 | hash >> 41) ^ row[i]) * GOLDEN_RATIO;
    return (hash ^ hash >> 32) * GOLDEN_RATIO;
}

RigStatus rig_first_equal_rows(int64_t* firsts, const uint32_t* words, size_t rows, size_t width) {
    int bits = 4;
    while (((size_t)1 << bits) < rows + rows / 2) bits++;
    size_t mask = ((size_t)1 << bits) - 1;
    Slot* table = calloc(mask + 1, sizeof(Slot));
    if (!table) return RIG_NO_MEMORY;

    for (size_t row = 0; row < rows; row++) {
        const uint32_t* own = words + row * width;
        uint64_t hash = hash_of(own, width);
        size_t place = (size_t)(hash >> (64 - bits));
        for (size_t step = 1; table[place].row; step++) {
            const uint32_t* other = words + (size_t)(table[place].row - 1) * width;
            if (table[place].hash == (uint32_t)hash && memcmp(own, other, width * sizeof(uint32_t)) == 0) break;
            place = (place + step) & mask;
        }
        if (!table[place].row) table[place] = (Slot){(uint32_t)hash, (uint32_t)row + 1};
        firsts[row] = table[place].row - 1;
    }
    free(table);
    return RIG_DONE;
}
