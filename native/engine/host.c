// The default host. No other file of the runtime names zstd or meshoptimizer.
#include "include/rig.h"

#include <stdlib.h>

static void* allocate(void* user, size_t bytes) {
    (void)user;
    return malloc(bytes);
}

static void release(void* user, void* block) {
    (void)user;
    free(block);
}

#ifdef RIG_WITHOUT_DECODERS

RigHost rig_default_host(void) { return (RigHost){.allocate = allocate, .release = release}; }

#else

#define ZSTD_STATIC_LINKING_ONLY // For a context in the workspace, so that zstd never calls malloc.
#include <meshoptimizer.h>
#include <zstd.h>

// Making a context asks the processor what it can do, which is slow in a virtual machine. So a load makes one.
typedef struct {
    ZSTD_DCtx* context;
    _Alignas(16) char room[];
} Workspace;

static bool inflate(void* user, void* plain, size_t size, const void* frame, size_t frame_size, void* workspace) {
    (void)user;
    Workspace* own = workspace;
    if (!own->context) own->context = ZSTD_initStaticDCtx(own->room, ZSTD_estimateDCtxSize());
    return own->context && ZSTD_decompressDCtx(own->context, plain, size, frame, frame_size) == size;
}

static bool decode_indices(void* user, uint32_t* indices, size_t count, const uint8_t* bytes, size_t size) {
    (void)user;
    return meshopt_decodeIndexBuffer(indices, count, sizeof *indices, bytes, size) == 0;
}

RigHost rig_default_host(void) {
    return (RigHost){NULL, allocate, release, inflate, sizeof(Workspace) + ZSTD_estimateDCtxSize(), decode_indices};
}

#endif
