// The compact codecs of docs/codecs.md, one section at a time. This folder, with the decoders of native/reader that it
// calls, needs no more of the C library than memcpy, memset, memcmp, sqrt, floor and fabs, once it is given a heap.
#ifndef RIG_COMPACT_H
#define RIG_COMPACT_H

#include "../../common/scratch.h"
#include "../../reader/streams.h"
#include "sections.h"

// Vertices that share a value. The last `images` groups are mirror images of their `sources`.
typedef struct {
    uint32_t *group_of, *owners, *sources;
    size_t count, images;
} Groups;

// What the MESH codec tells those of the vertex sections. Vertices are in coded order.
typedef struct {
    uint32_t* corners;
    uint32_t* order; // The coded number of each stored vertex.
    uint32_t* vertex_sources;
    size_t triangles, coded_triangles, vertices, vertex_images;
    Groups points;
} Topology;

// For one artifact. Set `kept.heap`, `decode_indices` and `user`, and leave the rest zero.
typedef struct {
    Scratch kept;
    bool (*decode_indices)(void* user, uint32_t* indices, size_t count, const uint8_t* bytes, size_t size);
    void* user;
    // The caller enters each section once it is decoded, in whatever codec, and has passed the reader's checks.
    Section sections[SECTION_COUNT];

    Topology topology;
    double *position_cells, *position_signs;
    float* point_weights;
} Compact;

// Writes a section's `count` rows, which must be as many as the earlier sections call for. `content` is the payload
// after zstd; for WGTS it is empty. Returns NULL, OUT_OF_MEMORY, or words that follow the section's name.
RigFault rig_compact_decode(void* rows, size_t count, Compact* compact, SectionId id, unsigned codec,
                            const uint8_t* content, size_t size);

// Frees what was kept between the sections of vertices. Call it after the last of them, and at the end.
static inline void compact_finish(Compact* compact) {
    scratch_finish(&compact->kept);
    compact->topology = (Topology){0};
    compact->position_cells = compact->position_signs = NULL;
    compact->point_weights = NULL;
}

#endif
