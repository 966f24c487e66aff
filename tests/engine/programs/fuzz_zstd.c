// The browser's zstd decoder against libzstd. An input is tried as a frame, and as a recipe for bytes to compress.
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "../../../native/engine/zstd/zstd_frame.h"

enum { MOST_BYTES = 400000, SETTINGS = 2 };

static void require(bool holds) {
    if (!holds) abort();
}

// Whatever this decoder takes, libzstd must take, with the same result. The reverse is not so: libzstd lets some faults
// pass.
static bool decodes(const uint8_t* bytes, size_t size) {
    unsigned long long declared = ZSTD_getFrameContentSize(bytes, size);
    size_t plain_size = declared > MOST_BYTES ? size : (size_t)declared;
    uint8_t *frame = malloc(size), *plain = malloc(plain_size + ZSTD_SLACK), *theirs = malloc(plain_size + 1);
    ZstdWorkspace* workspace = malloc(zstd_workspace_bytes());
    bool decoded = zstd_inflate(plain, plain_size, memcpy(frame, bytes, size), size, workspace);
    if (decoded)
        require(ZSTD_decompress(theirs, plain_size, frame, size) == plain_size && !memcmp(plain, theirs, plain_size));
    free(workspace);
    free(theirs);
    free(plain);
    free(frame);
    return decoded;
}

// Each three bytes add a run: of noise with few or many values, or of earlier bytes from near or far.
static size_t cook(uint8_t* plain, const uint8_t* recipe, size_t size) {
    size_t length = 0;
    for (uint32_t noise = 1; size >= 3; recipe += 3, size -= 3) {
        size_t run = (size_t)recipe[1] << (recipe[0] < 4 ? 9 : recipe[0] & 1), values = (size_t)recipe[2] + 1;
        size_t back = recipe[0] & 2 ? 0 : values << (recipe[0] & 4 ? 0 : recipe[0] % 11);
        for (; run && length < MOST_BYTES; run--, length++) {
            noise = noise * 1664525 + 1013904223;
            plain[length] =
                back && back <= length ? plain[length - back] : (noise >> 24) * (noise >> 16 & 255) * values >> 16;
        }
    }
    return length;
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
    decodes(bytes, size);
    if (size < SETTINGS || ZSTD_getFrameContentSize(bytes, size) != ZSTD_CONTENTSIZE_ERROR) return 0;
    size_t room = ZSTD_compressBound(MOST_BYTES);
    uint8_t *plain = malloc(MOST_BYTES), *frame = malloc(room);
    size_t length = cook(plain, bytes + SETTINGS, size - SETTINGS);
    ZSTD_CCtx* context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, bytes[0] % 24 - 4);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, bytes[1] & 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, 10 + bytes[1] / 2 % 10);
    size_t frame_size = ZSTD_compress2(context, frame, room, plain, length);
    require(!ZSTD_isError(frame_size) && decodes(frame, frame_size));
    ZSTD_freeCCtx(context);
    free(frame);
    free(plain);
    return 0;
}
