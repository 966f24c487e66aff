#ifndef RIG_STORED_LAYOUT_H
#define RIG_STORED_LAYOUT_H

#include "../common/kernel.h"

enum { HAS_TANGENTS = 1, HAS_UV0 = 2, HAS_UV1 = 4, HAS_COLORS = 8, HAS_INFLUENCES = 16 }; // Attribute bits.

// Where an artifact keeps each primitive and skin, and what it draws.
typedef struct {
    const int32_t* attributes;       // For each primitive.
    const int64_t* vertex_offsets;   // For each primitive, then `vertices`.
    const int64_t* triangle_offsets; // Likewise, to `triangles`.
    const int64_t* morph_offsets;    // Likewise, to `deltas`.
    const int64_t* skin_offsets;     // For each skin, then `joints`.
    const int32_t* draw_nodes;
    const int32_t* draw_primitives;
    const int32_t* draw_skins; // -1 for a rigid draw.
    size_t primitives;
    size_t vertices;
    size_t triangles;
    size_t deltas;
    size_t skins;
    size_t joints;
    size_t draws;
    size_t nodes;
} RigStoredLayout;

// The length of one run of an array of offsets.
static inline size_t run_length(const int64_t* offsets, size_t run) {
    return (size_t)(offsets[run + 1] - offsets[run]);
}

#endif
