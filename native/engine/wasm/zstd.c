// The zstd decoder as a WebAssembly module, for web/src/codecs/zstd.ts. The module has no allocator: its workspace
// starts the free memory, and JavaScript puts a frame and its output after that.
#include "../zstd/zstd_frame.h"

extern _Alignas(16) const uint8_t __heap_base; // NOLINT(bugprone-reserved-identifier): the linker's name.

const uint8_t* first_free_byte(void) { return &__heap_base + zstd_workspace_bytes(); }

bool inflate(uint8_t* plain, size_t size, const uint8_t* frame, size_t frame_size) {
    return zstd_inflate(plain, size, frame, frame_size, (ZstdWorkspace*)&__heap_base);
}
