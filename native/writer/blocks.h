// Chooses where the blocks of a zstd frame end. Each block has a Huffman table of its own, which costs bytes too.
#ifndef RIG_BLOCKS_H
#define RIG_BLOCKS_H

#include "byte_costs.h"

enum { MOST_PIECES = 64 };

// One way to write a run of bytes that no block ends in.
typedef struct {
    ByteCounts bytes;
    int64_t extra_bits; // What this way costs elsewhere.
} Way;

typedef struct {
    size_t style;
    bool ends_block;
} Choice;

// Cuts `pieces` pieces into blocks, and gives all pieces of a block one of `styles` styles, for the fewest bits.
// `ways[piece * styles + style]` is a piece in a style, or NULL if that does not suit it. One style suits every piece.
void choose_blocks(Choice* choices, const Way* const* ways, size_t pieces, size_t styles);

// For each of `pieces` runs of `content`, at most MOST_PIECES: its end if a block should end there, else 0. `size` is
// below 2^31.
RIG_API RigStatus rig_plan_blocks(int64_t* ends, const uint8_t* content, const int64_t* starts, size_t size,
                                  size_t pieces);

#endif
