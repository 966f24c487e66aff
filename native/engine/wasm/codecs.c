// The compact codecs as a WebAssembly module, for web/src/codecs/compact.ts. An instance serves one artifact, and its
// memory goes with it, so nothing is freed here.
#include "../codecs/compact.h"

// An import: meshoptimizer's decoder, in JavaScript.
bool decode_indices(uint32_t* indices, size_t count, const uint8_t* bytes, size_t size);

static bool decode_by_host(void* user, uint32_t* indices, size_t count, const uint8_t* bytes, size_t size) {
    (void)user;
    return decode_indices(indices, count, bytes, size);
}

// NULL if there is no memory.
Compact* codecs_start(void) {
    Compact* compact = calloc(1, sizeof *compact);
    if (compact) compact->decode_indices = decode_by_host;
    return compact;
}

// Makes a checked section known to the codecs of later ones.
void codecs_enter(Compact* compact, SectionId id, const void* rows, size_t bytes) {
    compact->sections[id] = (Section){rows, bytes / RIG_SECTIONS[id].row_bytes};
}

RigFault codecs_decode(void* rows, size_t bytes, Compact* compact, SectionId id, unsigned codec, const uint8_t* content,
                       size_t size) {
    return rig_compact_decode(rows, bytes / RIG_SECTIONS[id].row_bytes, compact, id, codec, content, size);
}
