// XXH64, from Yann Collet's "xxHash fast digest algorithm", version 0.2.0.
#include "blocks.h"

enum { LANES = 4, STRIPE = 8 * LANES };

static const uint64_t PRIME_1 = 0x9E3779B185EBCA87U, PRIME_2 = 0xC2B2AE3D27D4EB4FU, PRIME_3 = 0x165667B19E3779F9U;
static const uint64_t PRIME_4 = 0x85EBCA77C2B2AE63U, PRIME_5 = 0x27D4EB2F165667C5U;

INLINED uint64_t rotated(uint64_t word, int bits) { return word << bits | word >> (64 - bits); }

INLINED uint64_t mixed(uint64_t sum, uint64_t word) { return rotated(sum + word * PRIME_2, 31) * PRIME_1; }

static uint64_t hash_of_stripes(const uint8_t* bytes, size_t stripes) {
    uint64_t sums[LANES] = {PRIME_1 + PRIME_2, PRIME_2, 0, 0 - PRIME_1};
    for (size_t word = 0; word < LANES * stripes; word++)
        sums[word % LANES] = mixed(sums[word % LANES], word_at(bytes + 8 * word));
    uint64_t hash = rotated(sums[0], 1) + rotated(sums[1], 7) + rotated(sums[2], 12) + rotated(sums[3], 18);
    for (int lane = 0; lane < LANES; lane++) hash = (hash ^ mixed(0, sums[lane])) * PRIME_1 + PRIME_4;
    return hash;
}

uint64_t zstd_checksum(const uint8_t* bytes, size_t size) {
    uint64_t hash = (size < STRIPE ? PRIME_5 : hash_of_stripes(bytes, size / STRIPE)) + size, part;
    Bytes rest = {bytes + size - size % STRIPE, size % STRIPE};
    while (take_number(&part, &rest, 8)) hash = rotated(hash ^ mixed(0, part), 27) * PRIME_1 + PRIME_4;
    if (take_number(&part, &rest, 4)) hash = rotated(hash ^ part * PRIME_1, 23) * PRIME_2 + PRIME_3;
    while (take_number(&part, &rest, 1)) hash = rotated(hash ^ part * PRIME_5, 11) * PRIME_1;
    hash = (hash ^ hash >> 33) * PRIME_2;
    hash = (hash ^ hash >> 29) * PRIME_3;
    return hash ^ hash >> 32;
}
