#include "stored_tables.h"

#include "stored_layout.h"

enum { ALL_ATTRIBUTES = HAS_TANGENTS | HAS_UV0 | HAS_UV1 | HAS_COLORS | HAS_INFLUENCES };

typedef struct {
    int32_t mesh, material, attributes, vertices, triangles, targets, source;
} Primitive;

static Primitive primitive_at(const int32_t* columns, size_t count, size_t row) {
    const int32_t* own = columns + row;
    return (Primitive){own[0],         own[count],     own[2 * count], own[3 * count],
                       own[4 * count], own[5 * count], own[6 * count]};
}

RigFault rig_check_stored_primitives(int64_t* mesh_offsets, int64_t* draws, uint8_t* held,
                                     const int32_t* primitive_columns, size_t primitives, const int32_t* mesh_targets,
                                     size_t meshes, const int32_t* node_meshes, size_t nodes, size_t materials) {
    bool unknown_material = false, unordered = false, unknown_bits = false, empty = false, other_targets = false;
    for (size_t mesh = 0; mesh <= meshes; mesh++) mesh_offsets[mesh] = 0;
    for (size_t row = 0; row < primitives; row++) {
        Primitive own = primitive_at(primitive_columns, primitives, row);
        if (own.mesh < 0 || (size_t)own.mesh >= meshes) return "mesh_unknown";
        mesh_offsets[own.mesh + 1]++;
        unknown_material |= own.material < -1 || own.material >= (int64_t)materials;
        unordered |= row && own.mesh < primitive_columns[row - 1];
        unknown_bits |= (own.attributes & ~ALL_ATTRIBUTES) != 0;
        empty |= own.vertices <= 0 || own.triangles <= 0 || own.source < 0;
        other_targets |= own.targets != mesh_targets[own.mesh];
    }
    if (unknown_material) return "material_unknown";
    if (unordered) return "primitives_unordered";
    for (size_t mesh = 0; mesh < meshes; mesh++) {
        if (!mesh_offsets[mesh + 1]) return "mesh_empty";
        mesh_offsets[mesh + 1] += mesh_offsets[mesh];
        held[mesh] = 0;
    }
    if (unknown_bits) return "attribute_unknown";
    if (empty) return "primitive_empty";
    if (other_targets) return "targets_differ";

    *draws = 0;
    for (size_t node = 0; node < nodes; node++) {
        if (node_meshes[node] < 0) continue;
        held[node_meshes[node]] = 1;
        *draws += (int64_t)run_length(mesh_offsets, (size_t)node_meshes[node]);
    }
    for (size_t mesh = 0; mesh < meshes; mesh++)
        if (!held[mesh]) return "mesh_unheld";
    return NULL;
}

static bool lists_each_primitive(const int32_t* draw_nodes, const int32_t* drawn, size_t draws,
                                 const int64_t* mesh_offsets, const int32_t* node_meshes, size_t nodes) {
    size_t draw = 0;
    for (size_t node = 0; node < nodes; node++) {
        if (node_meshes[node] < 0) continue;
        const int64_t* span = mesh_offsets + node_meshes[node];
        for (int64_t primitive = span[0]; primitive < span[1]; primitive++, draw++)
            if (draw == draws || draw_nodes[draw] != (int64_t)node || drawn[draw] != primitive) return false;
    }
    return draw == draws;
}

RigFault rig_check_stored_draws(uint8_t* skinned, const int32_t* draw_columns, size_t draws,
                                const int32_t* primitive_columns, size_t primitives, const int64_t* mesh_offsets,
                                const int32_t* node_meshes, size_t nodes, size_t skins, double max_vertices,
                                double max_triangles, double max_deltas) {
    const int32_t *drawn = draw_columns + draws, *draw_skins = draw_columns + 2 * draws;
    if (!lists_each_primitive(draw_columns, drawn, draws, mesh_offsets, node_meshes, nodes)) return "draws_unlisted";
    for (size_t row = 0; row < primitives; row++) skinned[row] = 0;
    double vertices = 0, triangles = 0, deltas = 0; // Exact near the limits, and they cannot overflow.
    for (size_t draw = 0; draw < draws; draw++) {
        if (draw_skins[draw] < -1 || draw_skins[draw] >= (int64_t)skins) return "skin_unknown";
        Primitive own = primitive_at(primitive_columns, primitives, (size_t)drawn[draw]);
        vertices += own.vertices;
        triangles += own.triangles;
        deltas += (double)own.vertices * own.targets;
        skinned[drawn[draw]] |= draw_skins[draw] >= 0;
    }
    if (vertices > max_vertices || triangles > max_triangles || deltas > max_deltas) return "too_much_drawn";
    for (size_t row = 0; row < primitives; row++)
        if (!skinned[row] != !(primitive_at(primitive_columns, primitives, row).attributes & HAS_INFLUENCES))
            return "influences_differ";
    return NULL;
}
