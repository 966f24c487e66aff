// SHA-256, as in FIPS 180-4, with the processor's instructions for it where there are any.
#ifndef RIG_SHA256_H
#define RIG_SHA256_H

#include "../../common/kernel.h"

enum { SHA256_BYTES = 32, SHA256_HEX = 64, SHA256_BLOCK = 64 };

typedef struct {
    uint32_t state[8];
    uint8_t pending[SHA256_BLOCK];
    uint64_t length;
    void (*compress)(uint32_t* state, const uint8_t* blocks, size_t count);
} Sha256;

// The hash of nothing so far. This asks the processor what it can do, which is slow in a virtual machine: copy it.
Sha256 rig_sha256_start(void);
void rig_sha256_add(Sha256* hash, const void* bytes, size_t size);
void rig_sha256_finish(uint8_t* digest, Sha256* hash);

// Writes a digest as 64 letters and a zero.
void rig_sha256_hex(char* hex, const uint8_t* digest);

// Whether the first 64 letters of `hex` are the hash of the bytes. `empty` is from rig_sha256_start.
bool rig_sha256_matches(const char* hex, Sha256 empty, const void* bytes, size_t size);

#endif
