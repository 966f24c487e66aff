// Estimates what zstd spends on a block of bytes in which it finds no matches.
#ifndef RIG_BYTE_COSTS_H
#define RIG_BYTE_COSTS_H

#include "../common/kernel.h"

enum { BYTE_VALUES = 256 };

typedef struct {
    int32_t of[BYTE_VALUES];
} ByteCounts;

void count_bytes(ByteCounts* counts, const uint8_t* bytes, size_t size);

// The bits of a block with these bytes, its headers and its Huffman table included. The counts add up to below 2^31.
int64_t block_bits(const ByteCounts* counts);

#endif
