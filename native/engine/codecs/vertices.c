// The GRID, NORMALS, INFLUENCES and MORPHS codecs: a value for each group of vertices, spread to the stored vertices.
#include "decoding.h"

#include <float.h>

#include "../../reader/cells.h"
#include "../../reader/joint_sets.h"
#include "../../reader/mesh.h"
#include "../../reader/normals.h"

enum { DIVISORS, DELTAS_BY_AXIS }; // Streams.

static void spread_rows(Decoding* decoding, const Groups* groups, const void* values) {
    const Topology* mesh = &decoding->compact->topology;
    size_t size = RIG_SECTIONS[decoding->id].row_bytes;
    for (size_t vertex = 0; vertex < mesh->vertices; vertex++) {
        const char* value = (const char*)values + groups->group_of[mesh->order[vertex]] * size;
        char* row = (char*)decoding->rows + vertex * size;
        memcpy(row, value, 8); // A row has 8 to 16 bytes, and copies of a fixed size need no call.
        memcpy(row + size - 8, value + size - 8, 8);
    }
}

static bool read_groups(Decoding* decoding, Groups* groups) {
    const Topology* mesh = &decoding->compact->topology;
    groups->group_of = scratch_take(&decoding->scratch, mesh->vertices, sizeof(uint32_t));
    groups->owners = scratch_take(&decoding->scratch, mesh->vertices, sizeof(uint32_t));
    groups->sources = scratch_take(&decoding->scratch, mesh->vertices, sizeof(uint32_t));
    if (!is_sound(decoding)) return false;
    int64_t counts[2] = {0};
    RigFault fault =
        rig_decode_groups(groups->group_of, groups->owners, groups->sources, counts, decoding->reader.streams,
                          decoding->reader.cursors, mesh->points.group_of, mesh->points.owners, mesh->vertex_sources,
                          mesh->vertices, mesh->points.count, mesh->vertex_images);
    groups->count = (size_t)counts[0];
    groups->images = (size_t)counts[1];
    return passes(decoding, fault);
}

// One for each primitive.
static const float* read_divisors(Decoding* decoding) {
    float* divisors = scratch_take(&decoding->scratch, decoding->earlier[PRIM].rows, sizeof *divisors);
    int64_t total = 0;
    for (size_t i = 0; divisors && i < decoding->earlier[PRIM].rows; i++) {
        uint32_t bits = (uint32_t)next_total(&decoding->reader, DIVISORS, &total);
        memcpy(&divisors[i], &bits, sizeof bits);
        expect(&decoding->reader, divisors[i] > 0 && divisors[i] <= FLT_MAX, "has a divisor that is not positive");
    }
    return divisors;
}

// From a point of the octahedron and a sign. Sign 0 is a primitive without tangents.
static void unfold_tangent(float* row, const double* cells, double divisor) {
    double x = cells[0] / divisor, y = cells[1] / divisor, z = 1 - fabs(x) - fabs(y), under = z < 0 ? -z : 0;
    x = x < 0 ? x + under : x - under;
    y = y < 0 ? y + under : y - under;
    double length = sqrt(x * x + y * y + z * z), tangent[4] = {x / length, y / length, z / length, cells[2]};
    for (int i = 0; i < 4; i++) row[i] = cells[2] == 0 ? 0 : stored(tangent[i]);
}

static void decode_grid(Decoding* decoding, const Groups* groups) {
    Compact* compact = decoding->compact;
    const Topology* mesh = &compact->topology;
    size_t width = RIG_SECTIONS[decoding->id].row_bytes / sizeof(float), columns = decoding->id == TANG ? 3 : width;
    size_t primitives = decoding->earlier[PRIM].rows;
    Scratch* holder = decoding->id == POSN ? &compact->kept : &decoding->scratch;
    const float* divisors = read_divisors(decoding);
    double* cells = scratch_take(holder, groups->count, columns * sizeof *cells);
    double* signs = scratch_take(holder, primitives, columns * sizeof *signs);
    float* values = scratch_take(&decoding->scratch, groups->count, width * sizeof *values);
    if (!is_sound(decoding)) return;
    RigFault fault =
        rig_decode_cells(cells, signs, decoding->reader.streams, decoding->reader.cursors, columns,
                         mesh->coded_triangles, mesh->corners, groups->group_of, groups->owners, groups->sources,
                         mesh->triangles, mesh->vertices, groups->count, groups->images, primitives);
    if (!passes(decoding, fault)) return;
    for (size_t group = 0; group < groups->count; group++) {
        double divisor = divisors[groups->owners[group]];
        if (decoding->id == TANG) {
            unfold_tangent(values + group * width, cells + group * columns, divisor);
        } else {
            for (size_t i = group * width; i < (group + 1) * width; i++) values[i] = stored(cells[i] / divisor);
        }
    }
    spread_rows(decoding, groups, values);
    if (decoding->id == POSN) {
        compact->position_cells = cells;
        compact->position_signs = signs;
    }
}

static void decode_normals(Decoding* decoding, const Groups* groups) {
    const Compact* compact = decoding->compact;
    const Topology* mesh = &compact->topology;
    if (!expect(&decoding->reader, compact->position_cells, "needs POSN to use the GRID codec")) return;
    float* normals = scratch_take(&decoding->scratch, groups->count, 3 * sizeof *normals);
    if (!is_sound(decoding)) return;
    RigFault fault = rig_decode_normals(
        normals, decoding->reader.streams, decoding->reader.cursors, compact->position_cells, compact->position_signs,
        mesh->points.group_of, mesh->points.count, mesh->corners, groups->group_of, groups->owners, groups->sources,
        mesh->triangles, mesh->vertices, groups->count, groups->images, decoding->earlier[PRIM].rows);
    if (passes(decoding, fault)) spread_rows(decoding, groups, normals);
}

// The payload of JNTS holds the weights too, which are kept for WGTS.
static void decode_joints(Decoding* decoding, const Groups* points) {
    uint16_t* joints = scratch_take(&decoding->scratch, points->count, RIG_INFLUENCES * sizeof *joints);
    float* weights = scratch_take(&decoding->compact->kept, points->count, RIG_INFLUENCES * sizeof *weights);
    if (!is_sound(decoding)) return;
    RigFault fault = rig_decode_influences(joints, weights, decoding->reader.streams, decoding->reader.cursors,
                                           points->sources, points->count, points->images);
    if (!passes(decoding, fault)) return;
    spread_rows(decoding, points, joints);
    decoding->compact->point_weights = weights;
}

static void decode_morphs(Decoding* decoding) {
    const Topology* mesh = &decoding->compact->topology;
    const PrimitiveRow* primitives = decoding->earlier[PRIM].data;
    const float* divisors = read_divisors(decoding);
    uint32_t* owned = scratch_zeros(&decoding->scratch, decoding->earlier[PRIM].rows, sizeof *owned);
    uint32_t* ranks = scratch_take(&decoding->scratch, mesh->points.count, sizeof *ranks); // Among its owner's points.
    float* elements = scratch_take(&decoding->scratch, mesh->vertices, 3 * sizeof *elements);
    if (!is_sound(decoding)) return;
    for (size_t point = 0; point < mesh->points.count; point++) ranks[point] = owned[mesh->points.owners[point]]++;

    bool by_point = decoding->id == MPOS;
    const uint32_t* order = mesh->order;
    float* row = decoding->rows;
    int64_t totals[3] = {0};
    for (size_t i = 0; i < decoding->earlier[PRIM].rows; order += primitives[i++].vertices) {
        size_t vertices = (size_t)primitives[i].vertices, count = by_point ? owned[i] : vertices;
        for (int32_t target = 0; target < primitives[i].targets && !decoding->reader.fault; target++) {
            for (int axis = 0; axis < 3; axis++) {
                for (size_t element = 0; element < count; element++) {
                    double cell = (double)next_total(&decoding->reader, DELTAS_BY_AXIS + axis, &totals[axis]);
                    elements[3 * element + axis] = stored(cell / divisors[i]);
                }
            }
            for (size_t vertex = 0; vertex < vertices; vertex++, row += 3) {
                size_t element = by_point ? ranks[mesh->points.group_of[order[vertex]]] : vertex;
                memcpy(row, elements + 3 * element, 3 * sizeof *row);
            }
        }
    }
}

void rig_compact_vertices(Decoding* decoding, Codec codec) {
    const Compact* compact = decoding->compact;
    if (!expect(&decoding->reader, compact->topology.corners, "needs INDX to use the MESH codec")) return;
    Groups groups = compact->topology.points;
    if (codec == CODEC_MORPHS) {
        decode_morphs(decoding);
    } else if (decoding->id == JNTS) {
        decode_joints(decoding, &groups);
    } else if (decoding->id == WGTS) {
        spread_rows(decoding, &groups, compact->point_weights);
    } else if (decoding->id == POSN || read_groups(decoding, &groups)) {
        (codec == CODEC_NORMALS ? decode_normals : decode_grid)(decoding, &groups);
    }
}
