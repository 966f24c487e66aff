// The outline of a zstd frame (RFC 8878), read here so that no host's decoder need be strict about it.
#ifndef RIG_FRAMES_H
#define RIG_FRAMES_H

#include <string.h>

#include "../../common/kernel.h"

// Up to eight little-endian bytes.
static inline uint64_t little_endian(const uint8_t* bytes, size_t count) {
    uint64_t value = 0;
    memcpy(&value, bytes, count);
    return value;
}

// The size that a frame declares for its content. 0 if it declares none, or if the bytes are not exactly one frame.
static inline uint64_t frame_content_size(const uint8_t* frame, size_t size) {
    enum { SINGLE_SEGMENT = 0x20, HAS_CHECKSUM = 4, LAST_BLOCK = 1, REPEATED_BYTE = 1, BLOCK_HEADER = 3 };
    if (size < 5 || little_endian(frame, 4) != 0xFD2FB528) return 0;
    uint8_t flags = frame[4];
    size_t size_bytes = flags >> 6 ? 1U << (flags >> 6) : (flags & SINGLE_SEGMENT) != 0;
    size_t dictionary_bytes = (1U << (flags & 3)) >> 1;
    uint64_t at = 5 + !(flags & SINGLE_SEGMENT) + dictionary_bytes + size_bytes;
    if (at > size) return 0;
    uint64_t declared = little_endian(frame + at - size_bytes, size_bytes) + (size_bytes == 2 ? 256 : 0);
    for (uint64_t block = 0; !(block & LAST_BLOCK);) {
        if (at + BLOCK_HEADER > size) return 0;
        block = little_endian(frame + at, BLOCK_HEADER);
        at += BLOCK_HEADER + ((block >> 1 & 3) == REPEATED_BYTE ? 1 : block >> 3);
    }
    return at + (flags & HAS_CHECKSUM ? 4 : 0) == size ? declared : 0;
}

#endif
