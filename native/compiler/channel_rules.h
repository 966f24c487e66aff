#ifndef RIG_CHANNEL_RULES_H
#define RIG_CHANNEL_RULES_H

#include "../common/kernel.h"

// What is found of a channel, as bits. A mark that leaves nothing to look at ends the search: those with a star.
enum {
    CHANNEL_NO_SAMPLER = 1,   // *
    CHANNEL_NO_ACCESSOR = 2,  // *
    CHANNEL_UNSOUND = 4,      // Either accessor is.
    CHANNEL_ODD_TIMES = 8,    // They are not SCALAR of float.
    CHANNEL_STRIDED = 16,     // Either accessor is.
    CHANNEL_FOREIGN = 32,     // * It has no node, or a path above 3.
    CHANNEL_NO_NODE = 64,     // *
    CHANNEL_IDLE = 128,       // * It drives the weights of a node without morph targets.
    CHANNEL_ODD_VALUES = 256, // Their shape or format is not one that its path may have.
    CHANNEL_MISCOUNTED = 512, // Its keys call for another number of values.
    CHANNEL_REPEATED = 1024,  // An earlier one of its clip has its node and path.
    CHANNEL_LONE = 2048,      // It is cubic with one key.
};

// Joins each channel with its sampler, and marks it. `rows` gets eight rows of `channels` numbers: each one's clip,
// place in it, node, path, input, output, interpolation and marks. `table` is that of accessor_table.h, and
// `target_counts` is for each node. `last_clips` is scratch, four to a node. Returns the union of all marks.
RIG_API int64_t rig_mark_channels(int64_t* rows, int64_t* last_clips, const int64_t* channel_offsets,
                                  const int64_t* sampler_offsets, size_t clips, const int64_t* sampler_ids,
                                  const int64_t* target_nodes, const int64_t* paths, size_t channels,
                                  const int64_t* inputs, const int64_t* outputs, const int64_t* interpolations,
                                  const int64_t* table, size_t accessors, const int64_t* target_counts, size_t nodes);

#endif
