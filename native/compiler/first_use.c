#include "first_use.h"

#include "../common/scratch.h"

RigStatus rig_number_by_first_use(uint32_t* renumbered, int64_t* order, int64_t* counts, const uint32_t* corners,
                                  size_t count, uint32_t cache_size) {
    uint32_t lowest = count ? corners[0] : 0, highest = lowest;
    for (size_t i = 0; i < count; i++) { // Primitives may share their vertices, and each use a few.
        lowest = corners[i] < lowest ? corners[i] : lowest;
        highest = corners[i] > highest ? corners[i] : highest;
    }
    Scratch scratch = {0};
    uint32_t* ranks = scratch_zeros(&scratch, (size_t)(highest - lowest) + 1, sizeof(uint32_t)); // Counted from 1.
    if (scratch.failed) return scratch_finish(&scratch);

    uint32_t used = 0;
    int64_t misses = 0;
    for (size_t i = 0; i < count; i++) { // Without a branch, since whether a vertex is new is hard to predict.
        uint32_t vertex = corners[i], rank = ranks[vertex - lowest], is_new = rank == 0;
        order[used] = vertex;
        used += is_new;
        rank += is_new * used;
        ranks[vertex - lowest] = rank;
        renumbered[i] = rank - 1;
        misses += used - rank >= cache_size;
    }
    counts[FIRST_USE_VERTICES] = used;
    counts[FIRST_USE_SPAN] = highest - lowest;
    counts[FIRST_USE_MISSES] = misses;
    return scratch_finish(&scratch);
}
