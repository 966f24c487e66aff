// Where a kernel's working memory comes from. Python passes NULL, for the C library's; an engine brings its own.
#ifndef RIG_HEAP_H
#define RIG_HEAP_H

#include <stdlib.h>
#include <string.h>

#include "kernel.h"

typedef struct {
    void* (*allocate)(void* user, size_t bytes);
    void (*release)(void* user, void* block);
    void* user;
} RigHeap;

// Uninitialised. NULL if there is no memory.
static inline void* heap_take(const RigHeap* heap, size_t count, size_t size) {
    if (count > SIZE_MAX / size) return NULL;
    return heap ? heap->allocate(heap->user, count * size) : malloc(count * size);
}

static inline void* heap_zeros(const RigHeap* heap, size_t count, size_t size) {
    if (!heap) return calloc(count, size);
    void* block = heap_take(heap, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

static inline void heap_free(const RigHeap* heap, void* block) {
    if (!heap) {
        free(block);
    } else if (block) {
        heap->release(heap->user, block);
    }
}

#endif
