// Points in the order of their cost: a binary heap in which a point stands at most once.
#ifndef RIG_QUEUE_H
#define RIG_QUEUE_H

#include "../common/scratch.h"

typedef struct {
    float cost;
    int32_t point;
} Waiting;

typedef struct {
    Waiting* heap;
    bool* is_waiting; // By point.
    size_t count;
} Queue;

static inline Queue queue_take(Scratch* scratch, size_t points) {
    Waiting* heap = scratch_take(scratch, points, sizeof(Waiting));
    return (Queue){heap, scratch_zeros(scratch, points, sizeof(bool)), 0};
}

static inline bool goes_before(Waiting a, Waiting b) {
    return a.cost < b.cost || (a.cost == b.cost && a.point < b.point);
}

// A point that is waiting already keeps its place.
static inline void queue_add(Queue* queue, Waiting added) {
    if (queue->is_waiting[added.point]) return;
    queue->is_waiting[added.point] = true;
    size_t at = queue->count++;
    for (; at && goes_before(added, queue->heap[(at - 1) / 2]); at = (at - 1) / 2) {
        queue->heap[at] = queue->heap[(at - 1) / 2];
    }
    queue->heap[at] = added;
}

static inline Waiting queue_next(Queue* queue) {
    Waiting next = queue->heap[0], last = queue->heap[--queue->count];
    size_t at = 0;
    for (size_t child = 1; child < queue->count; at = child, child = 2 * child + 1) {
        child += child + 1 < queue->count && goes_before(queue->heap[child + 1], queue->heap[child]);
        if (!goes_before(queue->heap[child], last)) break;
        queue->heap[at] = queue->heap[child];
    }
    queue->heap[at] = last;
    queue->is_waiting[next.point] = false;
    return next;
}

#endif
