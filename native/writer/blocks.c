// The shortest path through the boundaries between pieces, where a step is a block and its length the block's bits.
#include "blocks.h"

#include <stdlib.h>

enum {
    FRESH_START_BITS = 100, // The match finder's statistics fit a new block badly.
    MOST_SAVED_BITS = 1500, // No table takes more, so joining two blocks cannot save more.
};

typedef struct {
    int64_t bits; // Of everything before this boundary.
    size_t first; // The first piece of the block that ends here,
    size_t style; // and its style.
} Arrival;

static void try_blocks_before(Arrival* arrivals, size_t end, const Way* const* ways, size_t styles, size_t style) {
    Way block = {.extra_bits = FRESH_START_BITS};
    for (size_t first = end; first-- > 0;) {
        const Way* piece = ways[first * styles + style];
        if (!piece) return;
        for (int byte = 0; byte < BYTE_VALUES; byte++) block.bytes.of[byte] += piece->bytes.of[byte];
        block.extra_bits += piece->extra_bits;
        int64_t bits = arrivals[first].bits + block_bits(&block.bytes) + block.extra_bits;
        if (bits < arrivals[end].bits) arrivals[end] = (Arrival){bits, first, style};
        if (bits - MOST_SAVED_BITS > arrivals[end].bits) return;
    }
}

void choose_blocks(Choice* choices, const Way* const* ways, size_t pieces, size_t styles) {
    Arrival arrivals[MOST_PIECES + 1] = {0};
    for (size_t end = 1; end <= pieces; end++) {
        arrivals[end].bits = INT64_MAX;
        for (size_t style = 0; style < styles; style++) try_blocks_before(arrivals, end, ways, styles, style);
    }
    for (size_t end = pieces; end; end = arrivals[end].first)
        for (size_t piece = arrivals[end].first; piece < end; piece++)
            choices[piece] = (Choice){arrivals[end].style, piece + 1 == end};
}

RigStatus rig_plan_blocks(int64_t* ends, const uint8_t* content, const int64_t* starts, size_t size, size_t pieces) {
    (void)size;
    Way* counted = calloc(pieces + 1, sizeof(Way));
    if (!counted) return RIG_NO_MEMORY;
    const Way* ways[MOST_PIECES] = {0};
    for (size_t piece = 0; piece < pieces; piece++) {
        count_bytes(&counted[piece].bytes, content + starts[piece], (size_t)(starts[piece + 1] - starts[piece]));
        ways[piece] = &counted[piece];
    }
    Choice choices[MOST_PIECES];
    choose_blocks(choices, ways, pieces, 1);
    for (size_t piece = 0; piece < pieces; piece++) ends[piece] = choices[piece].ends_block ? starts[piece + 1] : 0;
    free(counted);
    return RIG_DONE;
}
