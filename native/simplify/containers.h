// Linked lists of numbers, and arrays that grow.
#ifndef RIG_CONTAINERS_H
#define RIG_CONTAINERS_H

#include "../common/scratch.h"

enum { NONE = -1 };

// Each item is in the list of one owner, or of NONE.
typedef struct {
    int32_t* first; // By owner. The others are by item.
    int32_t *next, *previous, *owner;
} Lists;

static inline int32_t* scratch_nones(Scratch* scratch, size_t count) {
    int32_t* array = scratch_take(scratch, count, sizeof(int32_t));
    return array ? memset(array, 0xff, count * sizeof(int32_t)) : NULL;
}

static inline Lists lists_take(Scratch* scratch, size_t owners, size_t items) {
    Lists lists = {.first = scratch_nones(scratch, owners), .next = scratch_nones(scratch, items)};
    lists.previous = scratch_nones(scratch, items);
    lists.owner = scratch_nones(scratch, items);
    return lists;
}

static inline void lists_move(Lists* lists, int32_t item, int32_t owner) {
    int32_t old = lists->owner[item], next = lists->next[item], previous = lists->previous[item];
    if (old == owner) return;
    if (old != NONE) {
        *(previous == NONE ? &lists->first[old] : &lists->next[previous]) = next;
        if (next != NONE) lists->previous[next] = previous;
    }
    lists->owner[item] = owner;
    if (owner == NONE) return;
    next = lists->first[owner];
    lists->next[item] = next;
    lists->previous[item] = NONE;
    lists->first[owner] = item;
    if (next != NONE) lists->previous[next] = item;
}

#define FOR_EACH_ITEM(item, lists, of)                                                                                 \
    for (int32_t(item) = (lists).first[of]; (item) != NONE; (item) = (lists).next[item])

// Start with {0}, and free `items`.
typedef struct {
    void* items;
    size_t count, room;
} Pile;

// Makes room for `more` items, of which there are never 2^31. If it cannot, the scratch has failed.
static inline bool pile_reserve(Pile* pile, size_t more, size_t size, Scratch* scratch) {
    if (pile->count + more <= pile->room) return true;
    size_t room = 2 * (pile->count + more);
    void* items = room <= INT32_MAX ? realloc(pile->items, room * size) : NULL;
    if (!items) {
        scratch->failed = true;
        return false;
    }
    pile->items = items;
    pile->room = room;
    return true;
}

#endif
