// The needs wait in one set of bits for each cost, and a joint that is taken lowers the cost of its own.
#include "full_palette.h"

#include "../common/scratch.h"

enum { WIDTH = 3 * RIG_INFLUENCES, WORD_BITS = 64 };
enum { UNTOUCHED = WIDTH + 1, COSTS = 2 * UNTOUCHED }; // A cost is the joints missing, plus UNTOUCHED if that is all.

typedef struct {
    uint64_t* bits; // (COSTS, words)
    uint8_t* costs;
    size_t sizes[COSTS];
    size_t words;
} Queue;

static void flip(Queue* queue, size_t need) {
    queue->bits[queue->costs[need] * queue->words + need / WORD_BITS] ^= (uint64_t)1 << need % WORD_BITS;
}

static void enter(Queue* queue, size_t need, size_t cost) {
    queue->costs[need] = (uint8_t)cost;
    queue->sizes[cost]++;
    flip(queue, need);
}

static void lower(Queue* queue, size_t need) {
    flip(queue, need);
    queue->sizes[queue->costs[need]]--;
    enter(queue, need, (size_t)(queue->costs[need] % UNTOUCHED - 1));
}

// SIZE_MAX if every need is held already, or misses more joints than there is room for.
static size_t cheapest(const Queue* queue, size_t room) {
    for (size_t cost = 1; cost < COSTS; cost++) {
        if (!queue->sizes[cost] || cost % UNTOUCHED > room) continue;
        const uint64_t* bits = queue->bits + cost * queue->words;
        size_t word = 0;
        while (!bits[word]) word++;
        return word * WORD_BITS + (size_t)__builtin_ctzll(bits[word]);
    }
    return SIZE_MAX;
}

static bool is_repeat(const uint32_t* needs, size_t at) {
    for (size_t earlier = at - at % WIDTH; earlier < at; earlier++) {
        if (needs[earlier] == needs[at]) return true;
    }
    return false;
}

RigStatus rig_full_palette(bool* palette, const uint32_t* needs, size_t count, size_t joints, size_t limit) {
    Scratch scratch = {0};
    Queue queue = {.costs = scratch_take(&scratch, count, 1), .words = count / WORD_BITS + 1};
    queue.bits = scratch_zeros(&scratch, COSTS * queue.words, sizeof(uint64_t));
    // Each joint's entries of `needs`, as a linked list. They are counted from 1.
    size_t* lasts = scratch_zeros(&scratch, joints, sizeof(size_t));
    size_t* earlier = scratch_take(&scratch, count, WIDTH * sizeof(size_t));
    if (scratch.failed) return scratch_finish(&scratch);
    for (size_t need = 0; need < count; need++) {
        size_t missing = 0;
        for (size_t at = need * WIDTH; at < (need + 1) * WIDTH; at++) {
            if (is_repeat(needs, at)) continue;
            earlier[at] = lasts[needs[at]];
            lasts[needs[at]] = at + 1;
            missing++;
        }
        enter(&queue, need, UNTOUCHED + missing);
    }
    memset(palette, 0, joints * sizeof(bool));
    for (size_t room = limit, need = cheapest(&queue, room); need != SIZE_MAX; need = cheapest(&queue, room)) {
        for (const uint32_t* joint = needs + need * WIDTH; joint < needs + (need + 1) * WIDTH; joint++) {
            if (palette[*joint]) continue;
            palette[*joint] = true;
            room--;
            for (size_t next = lasts[*joint]; next; next = earlier[next - 1]) lower(&queue, (next - 1) / WIDTH);
        }
    }
    return scratch_finish(&scratch);
}
