#include "stored_geometry.h"

#include <string.h>

#include "stored_values.h"

// An array that only some primitives use, and that has zeros in the rows of the others.
typedef struct {
    const float* values;
    size_t width;
    int32_t attribute;
    RigFault not_finite, undeclared;
} OptionalArray;

RigFault rig_check_stored_triangles(uint8_t* used, const RigStoredLayout* layout, const uint32_t* corners) {
    bool unused = false;
    for (size_t primitive = 0; primitive < layout->primitives; primitive++) {
        const uint32_t* own = corners + 3 * layout->triangle_offsets[primitive];
        size_t count = 3 * run_length(layout->triangle_offsets, primitive);
        size_t vertices = run_length(layout->vertex_offsets, primitive);
        uint32_t highest = 0;
        for (size_t i = 0; i < count; i++) highest = own[i] > highest ? own[i] : highest;
        if (highest >= vertices) return "corner_past_end";
        unused |= vertices > count; // Otherwise the scratch has room for the vertices.
        if (unused) continue;
        memset(used, 0, vertices);
        for (size_t i = 0; i < count; i++) used[own[i]] = 1;
        unused = memchr(used, 0, vertices) != NULL;
    }
    return unused ? "vertex_unused" : NULL;
}

static RigFault check_optional(const RigStoredLayout* layout, const OptionalArray* array) {
    if (!array->values) return NULL;
    if (!all_finite(array->values, layout->vertices * array->width)) return array->not_finite;
    for (size_t primitive = 0; primitive < layout->primitives; primitive++) {
        if (layout->attributes[primitive] & array->attribute) continue;
        const float* own = array->values + (size_t)layout->vertex_offsets[primitive] * array->width;
        if (!all_within(own, run_length(layout->vertex_offsets, primitive) * array->width, 0)) return array->undeclared;
    }
    return NULL;
}

static inline bool all_unit_vectors(const float* vectors, size_t count, size_t stride, float slack) {
    int off = 0;
    for (size_t i = 0; i < count; i++) {
        const float* v = vectors + i * stride;
        off |= !(fabsf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2] - 1) <= slack);
    }
    return !off;
}

static RigFault check_tangents(const float* tangents, size_t count, float slack) {
    if (!all_unit_vectors(tangents, count, 4, slack)) return "direction_not_unit";
    int off = 0;
    for (size_t i = 0; i < count; i++) off |= fabsf(tangents[4 * i + 3]) != 1;
    return off ? "tangent_sign" : NULL;
}

// `total` is what each vertex's weights must sum to.
static RigFault check_influences(const uint16_t* lanes, const float* weights, size_t count, float total, float slack) {
    int negative = 0, idle_joint = 0, off_total = 0, repeated = 0;
    for (size_t i = 0; i < count * RIG_INFLUENCES; i++) {
        negative |= weights[i] < 0;
        idle_joint |= (weights[i] == 0) & (lanes[i] != 0);
    }
    for (size_t vertex = 0; vertex < count; vertex++) {
        const float* own = weights + vertex * RIG_INFLUENCES;
        off_total |= !(fabsf(own[0] + own[1] + own[2] + own[3] - total) <= slack);
        int32_t live[RIG_INFLUENCES]; // A lane without weight gets a number that no other has.
        for (int lane = 0; lane < RIG_INFLUENCES; lane++)
            live[lane] = lanes[vertex * RIG_INFLUENCES + lane] + (own[lane] > 0 ? 0 : (lane + 1) * (UINT16_MAX + 1));
        repeated |= (live[0] == live[1]) | (live[0] == live[2]) | (live[0] == live[3]) | (live[1] == live[2]) |
                    (live[1] == live[3]) | (live[2] == live[3]);
    }
    if (negative) return "weight_negative";
    if (off_total) return "weight_sum";
    if (idle_joint) return "idle_lane_has_joint";
    return repeated ? "joint_weighed_twice" : NULL;
}

RigFault rig_check_stored_vertices(const RigStoredLayout* layout, const float* positions, const float* normals,
                                   const float* tangents, const float* uv0, const float* uv1, const float* colors,
                                   const uint16_t* lanes, const float* weights, const float* morph_positions,
                                   const float* morph_normals, const float* morph_tangents, double max_magnitude,
                                   double vector_slack, double weight_slack) {
    RigFault fault = MAGNITUDE_FAULT(positions, 3 * layout->vertices, max_magnitude, "positions");
    if (!fault && morph_positions)
        fault = MAGNITUDE_FAULT(morph_positions, 3 * layout->deltas, max_magnitude, "morph_positions");
    if (fault) return fault;
    if (morph_normals && !all_finite(morph_normals, 3 * layout->deltas)) return "morph_normals_not_finite";
    if (morph_tangents && !all_finite(morph_tangents, 3 * layout->deltas)) return "morph_tangents_not_finite";

    const OptionalArray optional[] = {
        {tangents, 4, HAS_TANGENTS, "tangents_not_finite", "tangents_undeclared"},
        {uv0, 2, HAS_UV0, "uv0_not_finite", "uv0_undeclared"},
        {uv1, 2, HAS_UV1, "uv1_not_finite", "uv1_undeclared"},
        {colors, 4, HAS_COLORS, "colors_not_finite", "colors_undeclared"},
        {weights, RIG_INFLUENCES, HAS_INFLUENCES, "weights_not_finite", "weights_undeclared"},
    };
    for (size_t i = 0; !fault && i < sizeof optional / sizeof *optional; i++)
        fault = check_optional(layout, optional + i);
    if (fault) return fault;

    if (!all_unit_vectors(normals, layout->vertices, 3, (float)vector_slack)) return "direction_not_unit";
    for (size_t primitive = 0; !fault && primitive < layout->primitives; primitive++) {
        size_t first = (size_t)layout->vertex_offsets[primitive], count = run_length(layout->vertex_offsets, primitive);
        int32_t attributes = layout->attributes[primitive];
        if (tangents && attributes & HAS_TANGENTS)
            fault = check_tangents(tangents + 4 * first, count, (float)vector_slack);
        if (fault || !lanes || !weights) continue;
        fault = check_influences(lanes + first * RIG_INFLUENCES, weights + first * RIG_INFLUENCES, count,
                                 attributes & HAS_INFLUENCES ? 1 : 0, (float)weight_slack);
    }
    return fault;
}
