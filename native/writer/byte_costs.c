// The entropy of the bytes, corrected for what a Huffman code cannot do. The overheads are those of RFC 8878, 3.1.1.
#include "byte_costs.h"

#include <string.h>

enum {
    RAW_BLOCK_BITS = 24,
    CODED_BLOCK_BITS = 240, // Headers, and the tables of the few matches.
    WEIGHT_BITS = 2,
    FOUR_STREAMS_FROM = 256, // Bytes from which a block has four bit streams,
    FOUR_STREAMS_BITS = 60,  // with a jump table and three more end marks.
};

void count_bytes(ByteCounts* counts, const uint8_t* bytes, size_t size) {
    for (size_t i = 0; i < size; i++) counts->of[bytes[i]]++;
}

// Within 0.001, and the same on every machine. Finite at 0.
static float rough_log2(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    float fraction = (float)(bits & 0x7FFFFF) * 0x1p-23F;
    return (float)((bits >> 23) - 127) + fraction + fraction * (1 - fraction) * (0.4228F - 0.1563F * fraction);
}

static float entropy_term(int32_t count) { return (float)count * rough_log2((float)count); }

int64_t block_bits(const ByteCounts* counts) {
    enum { LANES = 8 };
    float lanes[LANES] = {0};
    for (int byte = 0; byte < BYTE_VALUES; byte += LANES)
        for (int lane = 0; lane < LANES; lane++) lanes[lane] += entropy_term(counts->of[byte + lane]);
    float terms = 0;
    for (int lane = 0; lane < LANES; lane++) terms += lanes[lane];

    int32_t total = 0, used = 0, commonest = 0, listed = BYTE_VALUES;
    for (int byte = 0; byte < BYTE_VALUES; byte++) {
        total += counts->of[byte];
        used += counts->of[byte] > 0;
        commonest = counts->of[byte] > commonest ? counts->of[byte] : commonest;
    }
    if (used <= 1) return RAW_BLOCK_BITS + 8;
    while (!counts->of[listed - 1]) listed--;

    float coded = entropy_term(total) - terms;
    // A byte that fills half of the block still takes a whole bit, and leaves the other half of the codes to the rest.
    if (commonest > total / 2)
        coded = (float)total + entropy_term(total - commonest) - (terms - entropy_term(commonest));
    // The table has a weight for each byte up to the last that is used.
    float table = (float)(WEIGHT_BITS * used) + entropy_term(listed) - entropy_term(used) - entropy_term(listed - used);
    int64_t bits = (int64_t)(coded + table) + CODED_BLOCK_BITS + (total >= FOUR_STREAMS_FROM ? FOUR_STREAMS_BITS : 0);
    int64_t raw = RAW_BLOCK_BITS + 8 * (int64_t)total;
    return bits < raw ? bits : raw;
}
