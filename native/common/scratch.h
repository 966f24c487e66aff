// A kernel's working memory: any number of aligned arrays, which are freed together.
#ifndef RIG_SCRATCH_H
#define RIG_SCRATCH_H

#include "heap.h"

enum { SCRATCH_ALIGNMENT = 64 }; // A cache line.

// Start with {0}, take all the arrays, and test `failed` once.
typedef struct {
    void* last; // Each block starts with the address of the one before it.
    bool failed;
    const RigHeap* heap;
} Scratch;

// Uninitialised. NULL if there is no memory.
static inline void* scratch_take(Scratch* scratch, size_t count, size_t size) {
    size_t header = sizeof(void*) + SCRATCH_ALIGNMENT;
    void** block = count <= (SIZE_MAX - header) / size ? heap_take(scratch->heap, header + count * size, 1) : NULL;
    if (!block) {
        scratch->failed = true;
        return NULL;
    }
    *block = scratch->last;
    scratch->last = block;
    char* start = (char*)(block + 1);
    return start + (-(uintptr_t)start & (SCRATCH_ALIGNMENT - 1));
}

static inline void* scratch_zeros(Scratch* scratch, size_t count, size_t size) {
    void* array = scratch_take(scratch, count, size);
    return array ? memset(array, 0, count * size) : NULL;
}

// Frees every array, and gives the kernel's result.
static inline RigStatus scratch_finish(Scratch* scratch) {
    while (scratch->last) {
        void** block = scratch->last;
        scratch->last = *block;
        heap_free(scratch->heap, block);
    }
    return scratch->failed ? RIG_NO_MEMORY : RIG_DONE;
}

#endif
