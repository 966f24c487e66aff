// The frontier rule of Sloan's ordering for sparse matrices (1986), on a matrix of bits.
#include "palette_growth.h"

#include "../common/scratch.h"

enum { WORD_BITS = 64 };

typedef struct {
    uint64_t* bits;    // (joints, words). A joint that is needed is its own neighbour.
    uint32_t* degrees; // How many neighbours each joint has.
    uint32_t* order;   // The joints that are needed, by rising degree.
    size_t joints, words, needed;
} Neighbours;

typedef struct {
    uint64_t* members;
    uint32_t* outside;  // For each joint, how many of its neighbours are not members.
    uint32_t* frontier; // The members that were open after the last step, and those added since.
    uint32_t* grown;
    size_t size, frontier_size, closed;
} Palette;

static uint64_t bit_of(size_t joint) { return (uint64_t)1 << joint % WORD_BITS; }
static bool has(const uint64_t* set, size_t joint) { return set[joint / WORD_BITS] & bit_of(joint); }
static size_t lowest(size_t word, uint64_t bits) { return word * WORD_BITS + (size_t)__builtin_ctzll(bits); }

static void link_joints(Neighbours* graph, const uint32_t* needs, size_t count, size_t width) {
    for (const uint32_t* need = needs; need < needs + count * width; need += width) {
        for (size_t i = 0; i < width; i++) {
            if (i > 0 && need[i] == need[i - 1]) continue;
            uint64_t* row = graph->bits + need[i] * graph->words;
            for (size_t j = 0; j < width; j++) {
                if (has(row, need[j])) continue;
                row[need[j] / WORD_BITS] |= bit_of(need[j]);
                graph->degrees[need[i]]++;
            }
        }
    }
}

// By counting. `starts` has a zero for each joint, and two more.
static void sort_by_degree(Neighbours* graph, size_t* starts) {
    for (size_t joint = 0; joint < graph->joints; joint++)
        starts[graph->degrees[joint] + 1] += graph->degrees[joint] > 0;
    for (size_t degree = 0; degree <= graph->joints; degree++) starts[degree + 1] += starts[degree];
    graph->needed = starts[graph->joints + 1];
    for (size_t joint = 0; joint < graph->joints; joint++) {
        if (graph->degrees[joint]) graph->order[starts[graph->degrees[joint]]++] = (uint32_t)joint;
    }
}

static void take(Palette* palette, const Neighbours* graph, size_t joint) {
    palette->members[joint / WORD_BITS] |= bit_of(joint);
    palette->grown[palette->size++] = palette->frontier[palette->frontier_size++] = (uint32_t)joint;
    const uint64_t* row = graph->bits + joint * graph->words;
    for (size_t word = 0; word < graph->words; word++) {
        for (uint64_t left = row[word]; left; left &= left - 1) palette->outside[lowest(word, left)]--;
    }
}

static void close_joint(Palette* palette, const Neighbours* graph, size_t joint) {
    const uint64_t* row = graph->bits + joint * graph->words;
    for (size_t word = 0; word < graph->words; word++) {
        uint64_t added = row[word] & ~palette->members[word];
        for (; added; added &= added - 1) take(palette, graph, lowest(word, added));
    }
    size_t open = 0;
    for (size_t i = 0; i < palette->frontier_size; i++) {
        if (palette->outside[palette->frontier[i]]) palette->frontier[open++] = palette->frontier[i];
    }
    palette->closed += palette->frontier_size - open;
    palette->frontier_size = open;
}

// The first of the cheapest on the frontier. If a separate piece of the mesh is complete, the start of another.
static size_t next_to_close(const Palette* palette, const Neighbours* graph) {
    if (!palette->frontier_size) {
        size_t at = 0;
        while (has(palette->members, graph->order[at])) at++;
        return graph->order[at];
    }
    size_t cheapest = palette->frontier[0];
    for (size_t i = 1; i < palette->frontier_size; i++) {
        if (palette->outside[palette->frontier[i]] < palette->outside[cheapest]) cheapest = palette->frontier[i];
    }
    return cheapest;
}

static void grow(Palette* palette, uint32_t* closed, const Neighbours* graph, size_t seed, size_t limit) {
    memset(palette->members, 0, graph->words * sizeof(uint64_t));
    memcpy(palette->outside, graph->degrees, graph->joints * sizeof(uint32_t));
    palette->size = palette->frontier_size = palette->closed = 0;
    for (size_t joint = seed; palette->size + palette->outside[joint] <= limit; joint = next_to_close(palette, graph)) {
        close_joint(palette, graph, joint);
        closed[palette->size] = (uint32_t)palette->closed;
        if (palette->size == graph->needed) return;
    }
}

RigStatus rig_palette_growth(uint32_t* grown, uint32_t* closed, const uint32_t* needs, size_t count, size_t width,
                             size_t joints, size_t limit, size_t seeds) {
    Scratch scratch = {0};
    size_t words = joints / WORD_BITS + 1;
    Neighbours graph = {
        .bits = scratch_zeros(&scratch, joints, words * sizeof(uint64_t)),
        .degrees = scratch_zeros(&scratch, joints, sizeof(uint32_t)),
        .order = scratch_take(&scratch, joints, sizeof(uint32_t)),
        .joints = joints,
        .words = words,
    };
    Palette palette = {
        .members = scratch_take(&scratch, words, sizeof(uint64_t)),
        .outside = scratch_take(&scratch, joints, sizeof(uint32_t)),
        .frontier = scratch_take(&scratch, limit, sizeof(uint32_t)),
    };
    size_t* starts = scratch_zeros(&scratch, joints + 2, sizeof(size_t));
    uint64_t* reached = scratch_zeros(&scratch, words, sizeof(uint64_t));
    if (scratch.failed) return scratch_finish(&scratch);
    memset(grown, 0, seeds * limit * sizeof(uint32_t));
    memset(closed, 0, seeds * (limit + 1) * sizeof(uint32_t));
    link_joints(&graph, needs, count, width);
    sort_by_degree(&graph, starts);
    for (size_t at = 0, sown = 0; at < graph.needed && sown < seeds; at++) {
        if (has(reached, graph.order[at])) continue; // It would mostly repeat the growth that reached it.
        palette.grown = grown + sown * limit;
        grow(&palette, closed + sown++ * (limit + 1), &graph, graph.order[at], limit);
        for (size_t word = 0; word < words; word++) reached[word] |= palette.members[word];
    }
    return scratch_finish(&scratch);
}
