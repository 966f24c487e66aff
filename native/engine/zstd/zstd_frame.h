// A zstd decoder (RFC 8878) for the browser alone; engines use their own library. A browser compiles the one large
// function of libzstd for longer than a whole load takes, and holds up all other code meanwhile. These are small.
#ifndef RIG_ZSTD_FRAME_H
#define RIG_ZSTD_FRAME_H

#include "../../common/kernel.h"

enum { ZSTD_SLACK = 16 }; // Bytes after the output that may be overwritten.

typedef struct ZstdWorkspace ZstdWorkspace;

size_t zstd_workspace_bytes(void);

// Whether the bytes are exactly one sound frame, without a dictionary, that declares and holds `size` bytes.
// `plain` has room for ZSTD_SLACK more. The workspace may hold anything.
bool zstd_inflate(uint8_t* plain, size_t size, const uint8_t* frame, size_t frame_size, ZstdWorkspace* workspace);

#endif
