// A frame's header and its blocks: RFC 8878, 3.1.1.
#include "blocks.h"

#define MAGIC 0xFD2FB528U

enum { SINGLE_SEGMENT = 32, RESERVED = 8, HAS_CHECKSUM = 4 }; // Bits of the descriptor.
enum { RAW, ONE_VALUE, COMPRESSED };
enum { SMALLEST_WINDOW_LOG = 10, LARGEST_WINDOW_LOG = 31 };

typedef struct {
    uint64_t descriptor, size, window;
} Header;

static bool read_header(Header* header, Bytes* bytes) {
    uint64_t magic, window, dictionary;
    if (!take_number(&magic, bytes, 4) || magic != MAGIC || !take_number(&header->descriptor, bytes, 1)) return false;
    bool single = header->descriptor & SINGLE_SEGMENT;
    size_t size_bytes = header->descriptor >> 6 ? (size_t)1 << (header->descriptor >> 6) : single;
    if (!take_number(&window, bytes, !single) ||
        !take_number(&dictionary, bytes, 1U << (header->descriptor & 3) >> 1) ||
        !take_number(&header->size, bytes, size_bytes))
        return false;
    header->size += size_bytes == 2 ? 256 : 0;
    uint64_t window_log = SMALLEST_WINDOW_LOG + (window >> 3);
    header->window = single ? header->size : (8 + (window & 7)) << (window_log - 3);
    return size_bytes && !dictionary && !(header->descriptor & RESERVED) && window_log <= LARGEST_WINDOW_LOG;
}

static bool read_block(ZstdWorkspace* own, Bytes* bytes, int kind, size_t size) {
    Bytes block = {take_bytes(bytes, kind == ONE_VALUE ? 1 : size), size};
    if (!block.next || kind > COMPRESSED) return false;
    if (kind == COMPRESSED) return zstd_read_literals(own, &block) && zstd_run_sequences(own, block);
    if (size > (size_t)(own->block_end - own->next)) return false;
    if (kind == RAW) {
        __builtin_memcpy(own->next, block.next, size);
    } else {
        __builtin_memset(own->next, *block.next, size);
    }
    own->next += size;
    return true;
}

size_t zstd_workspace_bytes(void) { return sizeof(ZstdWorkspace); }

bool zstd_inflate(uint8_t* plain, size_t size, const uint8_t* frame, size_t frame_size, ZstdWorkspace* workspace) {
    static const uint32_t FIRST_OFFSETS[] = {1, 4, 8};
    Bytes bytes = {frame, frame_size};
    Header header;
    if (!read_header(&header, &bytes) || header.size != size) return false;
    size_t largest = header.window < LARGEST_BLOCK ? (size_t)header.window : LARGEST_BLOCK;
    workspace->start = workspace->next = plain;
    workspace->longest_code = NO_TABLE;
    for (int part = 0; part < SEQUENCE_PARTS; part++) workspace->tables[part].accuracy = NO_TABLE;
    __builtin_memcpy(workspace->recent_offsets, FIRST_OFFSETS, sizeof FIRST_OFFSETS);
    for (uint64_t block = 0; !(block & 1);) { // Its lowest bit marks the last.
        size_t left = size - (size_t)(workspace->next - plain);
        workspace->block_end = workspace->next + (left < largest ? left : largest);
        if (!take_number(&block, &bytes, 3) || block >> 3 > largest) return false;
        if (!read_block(workspace, &bytes, (int)(block >> 1 & 3), (size_t)(block >> 3))) return false;
    }
    if (workspace->next != plain + size) return false;
    if (!(header.descriptor & HAS_CHECKSUM)) return !bytes.left;
    uint64_t checksum;
    return take_number(&checksum, &bytes, 4) && !bytes.left && checksum == (uint32_t)zstd_checksum(plain, size);
}
