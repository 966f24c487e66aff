// The MESH codec: gathers what its kernel needs, and keeps the topology for the vertex sections.
#include "decoding.h"

#include "../../reader/mesh.h"

enum { IMAGE_COUNTS, TRIANGLE_CODES, TRIANGLE_DATA }; // Streams.

// The points of the coded triangles, or NULL.
static const uint32_t* coded_points(Decoding* decoding, size_t triangles) {
    Reader* reader = &decoding->reader;
    size_t codes = triangles + 1, size = codes + (size_t)numbers_left(reader, TRIANGLE_DATA);
    if (!expect(reader, numbers_left(reader, TRIANGLE_CODES) >= (int64_t)codes, RUNS_OUT)) return NULL;
    uint8_t* bytes = scratch_take(&decoding->scratch, size, 1);
    uint32_t* points = scratch_take(&decoding->scratch, triangles, 3 * sizeof *points);
    if (!is_sound(decoding)) return NULL;
    for (size_t i = 0; i < size; i++) {
        int64_t number = next_number(reader, i < codes ? TRIANGLE_CODES : TRIANGLE_DATA);
        if (!expect(reader, number <= UINT8_MAX, "has a triangle byte above 255")) return NULL;
        bytes[i] = (uint8_t)number;
    }
    bool decoded = decoding->compact->decode_indices(decoding->compact->user, points, 3 * triangles, bytes, size);
    return expect(reader, decoded, "has triangles that do not decode") ? points : NULL;
}

static Topology empty_topology(Scratch* kept, size_t triangles, size_t vertices) {
    Topology mesh = {.triangles = triangles, .vertices = vertices};
    mesh.corners = scratch_take(kept, triangles, 3 * sizeof(uint32_t));
    mesh.order = scratch_take(kept, vertices, sizeof(uint32_t));
    mesh.vertex_sources = scratch_take(kept, vertices, sizeof(uint32_t));
    mesh.points.group_of = scratch_take(kept, vertices, sizeof(uint32_t));
    mesh.points.owners = scratch_take(kept, vertices, sizeof(uint32_t));
    mesh.points.sources = scratch_take(kept, vertices, sizeof(uint32_t));
    return mesh;
}

void rig_compact_mesh(Decoding* decoding) {
    Reader* reader = &decoding->reader;
    const PrimitiveRow* rows = decoding->earlier[PRIM].data;
    size_t primitives = decoding->earlier[PRIM].rows;
    int64_t* coded_starts = scratch_zeros(&decoding->scratch, primitives + 1, 3 * sizeof(int64_t));
    if (!is_sound(decoding)) return;
    int64_t *triangle_starts = coded_starts + primitives + 1, *vertex_starts = triangle_starts + primitives + 1;
    for (size_t i = 0; i < primitives; i++) {
        int64_t images = next_number(reader, IMAGE_COUNTS);
        if (!expect(reader, 2 * images <= rows[i].triangles, "mirrors more triangles than it has")) return;
        coded_starts[i + 1] = coded_starts[i] + rows[i].triangles - images;
        triangle_starts[i + 1] = triangle_starts[i] + rows[i].triangles;
        vertex_starts[i + 1] = vertex_starts[i] + rows[i].vertices;
    }
    bool enough_corners = vertex_starts[primitives] <= 3 * triangle_starts[primitives];
    if (!expect(reader, enough_corners, "does not have the vertices that PRIM counts")) return;
    const uint32_t* coded = coded_points(decoding, (size_t)coded_starts[primitives]);
    if (!coded) return;

    Topology mesh = empty_topology(&decoding->compact->kept, decoding->count, (size_t)vertex_starts[primitives]);
    mesh.coded_triangles = (size_t)coded_starts[primitives];
    if (!is_sound(decoding)) return;
    int64_t counts[3];
    RigFault fault = rig_decode_mesh(decoding->rows, mesh.corners, mesh.points.group_of, mesh.order, mesh.points.owners,
                                     mesh.points.sources, mesh.vertex_sources, counts, reader->streams, reader->cursors,
                                     coded, coded_starts, triangle_starts, vertex_starts, mesh.coded_triangles,
                                     mesh.triangles, mesh.vertices, primitives);
    if (!passes(decoding, fault)) return;
    mesh.points.count = (size_t)counts[0];
    mesh.points.images = (size_t)counts[1];
    mesh.vertex_images = (size_t)counts[2];
    decoding->compact->topology = mesh;
}
