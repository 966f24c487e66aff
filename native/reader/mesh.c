#include "mesh.h"

#include "reading.h"

enum { UNMIRRORED = 3, TWIN_KINDS = 4, TWIN_NAMES = 5, IMAGE_CORNERS = 15 }; // Streams of MESH.
static const int CORNER_STREAMS[3] = {6, 7, 11};
enum { PLAIN_VERTICES = 1, IMAGE_VERTICES = 2 }; // Streams of a vertex section.

enum { NEW_TWIN, OWN_TWIN, NAMED_TWIN };
enum { STARTS_A_GROUP = 1, MOST_SEEN = 2, SEEN_FIRST = 3 };
enum { MOST_ITEMS = INT32_MAX };
static const uint32_t NONE = UINT32_MAX;

static const char WRONG_VERTICES[] = "does not have the vertices that PRIM counts";
static const char WRONG_IMAGES[] = "miscounts its mirrored triangles";
static const char WRONG_OWNER[] = "has a point that is not in exactly one primitive";

// Each point's list of groups has room for all of its items.
typedef struct {
    uint32_t start, length;
} List;

typedef struct {
    const uint32_t* points; // Of each item.
    uint32_t* symbols;      // Of each item.
    List* lists;
    uint32_t* entries;
    uint32_t groups;
} Splitter;

static void open_splitter(Splitter* splitter, Reader* reader, size_t items, size_t point_count) {
    splitter->symbols = heap_zeros(reader->streams->heap, items + 1, sizeof(uint32_t));
    splitter->entries = heap_take(reader->streams->heap, items + 1, sizeof(uint32_t));
    List* lists = splitter->lists = heap_zeros(reader->streams->heap, point_count + 1, sizeof(List));
    if (!expect(reader, splitter->symbols && splitter->entries && lists, OUT_OF_MEMORY)) return;
    for (size_t item = 0; item < items; item++) lists[splitter->points[item] + 1].start++;
    for (size_t point = 1; point < point_count; point++) lists[point].start += lists[point - 1].start;
}

static void close_splitter(Splitter* splitter, const Reader* reader) {
    heap_free(reader->streams->heap, splitter->symbols);
    heap_free(reader->streams->heap, splitter->lists);
    heap_free(reader->streams->heap, splitter->entries);
}

static bool is_later(const Splitter* splitter, size_t item) {
    return splitter->lists[splitter->points[item]].length > 0;
}

// Returns the item's group. An item with a `source` item, which is NONE for the others, may repeat that one's symbol.
static uint32_t split(Splitter* splitter, Reader* reader, int stream, size_t item, uint32_t source) {
    List* list = &splitter->lists[splitter->points[item]];
    int64_t symbol = STARTS_A_GROUP;
    if (list->length) {
        symbol = next_number(reader, stream);
        if (source != NONE) symbol = symbol ? symbol - 1 : splitter->symbols[source];
        if (!expect(reader, symbol <= list->length, "joins a group that its point does not have")) return 0;
    }
    splitter->symbols[item] = (uint32_t)symbol;
    if (symbol == STARTS_A_GROUP) splitter->entries[list->start + list->length++] = splitter->groups++;
    return splitter->entries[list->start + list->length - (symbol ? symbol : 1)];
}

typedef struct {
    Reader reader;
    const int64_t *coded_starts, *triangle_starts, *vertex_starts;
    size_t primitives, coded_corners, corners, vertices;
    uint32_t* points;         // Of each corner.
    uint32_t* owners;         // Of each triangle.
    uint32_t* source_corners; // Of each corner of an image, from the first.
    size_t coded_points, point_count;
} Mesh;

static void read_images(Mesh* mesh) {
    size_t image = mesh->coded_corners / 3;
    uint32_t* source = mesh->source_corners;
    for (uint32_t owner = 0; owner < mesh->primitives; owner++) {
        int64_t first = mesh->coded_starts[owner], end = mesh->coded_starts[owner + 1];
        int64_t wanted = mesh->triangle_starts[owner + 1] - mesh->triangle_starts[owner] - (end - first), found = 0;
        for (uint32_t triangle = (uint32_t)first; triangle < end; triangle++) {
            mesh->owners[triangle] = owner;
            if (!wanted || next_number(&mesh->reader, UNMIRRORED)) continue;
            if (!expect(&mesh->reader, found++ < wanted && 3 * image < mesh->corners, WRONG_IMAGES)) return;
            mesh->owners[image++] = owner;
            *source++ = 3 * triangle;
            *source++ = 3 * triangle + 2;
            *source++ = 3 * triangle + 1;
        }
        if (!expect(&mesh->reader, found == wanted, WRONG_IMAGES)) return;
    }
}

// Gives the corners of the images their points. `twins` has room for one for each vertex.
static void read_twins(Mesh* mesh, uint32_t* point_sources, uint32_t* twins) {
    Reader* reader = &mesh->reader;
    for (size_t corner = 0; corner < mesh->coded_corners; corner++)
        if (mesh->points[corner] >= mesh->coded_points) mesh->coded_points = (size_t)mesh->points[corner] + 1;
    if (!expect(reader, mesh->coded_points <= mesh->vertices, "names a point past the end")) return;
    size_t image_corners = mesh->corners - mesh->coded_corners;
    for (size_t point = 0; point < mesh->coded_points; point++) twins[point] = NONE;
    for (size_t i = 0; i < image_corners; i++) twins[mesh->points[mesh->source_corners[i]]] = 0;

    mesh->point_count = mesh->coded_points;
    int64_t named = 0;
    for (uint32_t point = 0; point < mesh->coded_points && !reader->fault; point++) {
        if (twins[point] == NONE) continue;
        int64_t kind = next_number(reader, TWIN_KINDS);
        if (kind == OWN_TWIN) {
            twins[point] = point;
        } else if (kind == NAMED_TWIN) {
            twins[point] = (uint32_t)next_total(reader, TWIN_NAMES, &named);
            expect(reader, named >= 0 && named < (int64_t)mesh->coded_points, "mirrors a point onto none");
        } else if (expect(reader, kind == NEW_TWIN, "has an unknown kind of mirror image") &&
                   expect(reader, mesh->point_count < mesh->vertices, WRONG_VERTICES)) {
            point_sources[mesh->point_count - mesh->coded_points] = point;
            twins[point] = (uint32_t)mesh->point_count++;
        }
    }
    for (size_t i = 0; i < image_corners; i++)
        mesh->points[mesh->coded_corners + i] = twins[mesh->points[mesh->source_corners[i]]];
}

static void find_point_owners(Mesh* mesh, uint32_t* point_owners) {
    for (size_t point = 0; point < mesh->point_count; point++) point_owners[point] = NONE;
    for (size_t corner = 0; corner < mesh->corners; corner++) {
        uint32_t *owner = &point_owners[mesh->points[corner]], user = mesh->owners[corner / 3];
        expect(&mesh->reader, *owner == NONE || *owner == user, WRONG_OWNER);
        *owner = user;
    }
    for (size_t point = 0; point < mesh->point_count; point++)
        expect(&mesh->reader, point_owners[point] != NONE, WRONG_OWNER);
}

// Returns how many vertices the images add.
static size_t read_vertices(Mesh* mesh, uint32_t* corners, uint32_t* point_of, uint32_t* vertex_sources) {
    Reader* reader = &mesh->reader;
    Splitter splitter = {.points = mesh->points};
    open_splitter(&splitter, reader, mesh->corners, mesh->point_count);
    size_t added = 0;
    int seen = 0;
    for (size_t corner = 0; corner < mesh->corners && !reader->fault; corner++) {
        bool is_image = corner >= mesh->coded_corners, later = is_later(&splitter, corner);
        uint32_t source = is_image ? mesh->source_corners[corner - mesh->coded_corners] : NONE, next = splitter.groups;
        int stream = is_image ? IMAGE_CORNERS : CORNER_STREAMS[corner % 3] + (corner % 3 ? seen : 0);
        corners[corner] = split(&splitter, reader, stream, corner, source);
        seen = !later ? SEEN_FIRST : splitter.symbols[corner] < MOST_SEEN ? (int)splitter.symbols[corner] : MOST_SEEN;
        if (splitter.groups == next || !expect(reader, next < mesh->vertices, WRONG_VERTICES)) continue;
        point_of[next] = mesh->points[corner];
        if (is_image) vertex_sources[added++] = corners[source];
    }
    expect(reader, splitter.groups == mesh->vertices, WRONG_VERTICES);
    close_splitter(&splitter, reader);
    return added;
}

// `local` has room for a number for each vertex, and `filled` has a zero for each primitive.
static void store(Mesh* mesh, uint32_t* rows, uint32_t* order, const uint32_t* corners, const uint32_t* point_of,
                  const uint32_t* point_owners, uint32_t* local, uint32_t* filled) {
    for (uint32_t vertex = 0; vertex < mesh->vertices; vertex++) {
        uint32_t owner = point_owners[point_of[vertex]];
        local[vertex] = filled[owner]++;
        int64_t place = mesh->vertex_starts[owner] + local[vertex];
        if (!expect(&mesh->reader, place < mesh->vertex_starts[owner + 1], WRONG_VERTICES)) return;
        order[place] = vertex;
    }
    memset(filled, 0, mesh->primitives * sizeof(uint32_t));
    for (size_t triangle = 0; triangle < mesh->corners / 3; triangle++) {
        uint32_t owner = mesh->owners[triangle], *row = rows + 3 * (mesh->triangle_starts[owner] + filled[owner]++);
        for (int k = 0; k < 3; k++) row[k] = local[corners[3 * triangle + k]];
    }
}

RigFault rig_decode_mesh(uint32_t* rows, uint32_t* corners, uint32_t* point_of, uint32_t* order, uint32_t* point_owners,
                         uint32_t* point_sources, uint32_t* vertex_sources, int64_t* counts, const RigStreams* streams,
                         int64_t* cursors, const uint32_t* coded, const int64_t* coded_starts,
                         const int64_t* triangle_starts, const int64_t* vertex_starts, size_t coded_triangles,
                         size_t triangles, size_t vertices, size_t primitives) {
    if (coded_triangles > triangles || triangles > MOST_ITEMS / 3 || primitives > MOST_ITEMS) return WRONG_IMAGES;
    if (vertices > 3 * triangles) return WRONG_VERTICES;
    Mesh mesh = {.reader = {streams, cursors, NULL},
                 .coded_starts = coded_starts,
                 .triangle_starts = triangle_starts,
                 .vertex_starts = vertex_starts,
                 .primitives = primitives,
                 .coded_corners = 3 * coded_triangles,
                 .corners = 3 * triangles,
                 .vertices = vertices};
    mesh.points = heap_take(streams->heap, mesh.corners + 1, sizeof(uint32_t));
    mesh.owners = heap_take(streams->heap, triangles + 1, sizeof(uint32_t));
    mesh.source_corners = heap_take(streams->heap, mesh.corners - mesh.coded_corners + 1, sizeof(uint32_t));
    uint32_t* by_vertex = heap_take(streams->heap, vertices + 1, sizeof(uint32_t));
    uint32_t* by_primitive = heap_zeros(streams->heap, primitives + 1, sizeof(uint32_t));
    if (expect(&mesh.reader, mesh.points && mesh.owners && mesh.source_corners && by_vertex && by_primitive,
               OUT_OF_MEMORY)) {
        for (size_t corner = 0; corner < mesh.coded_corners; corner++) mesh.points[corner] = coded[corner];
        read_images(&mesh);
    }
    if (!mesh.reader.fault) read_twins(&mesh, point_sources, by_vertex);
    if (!mesh.reader.fault) find_point_owners(&mesh, point_owners);
    counts[0] = (int64_t)mesh.point_count;
    counts[1] = (int64_t)mesh.point_count - (int64_t)mesh.coded_points;
    if (!mesh.reader.fault) counts[2] = (int64_t)read_vertices(&mesh, corners, point_of, vertex_sources);
    if (!mesh.reader.fault) store(&mesh, rows, order, corners, point_of, point_owners, by_vertex, by_primitive);
    heap_free(streams->heap, mesh.points);
    heap_free(streams->heap, mesh.owners);
    heap_free(streams->heap, mesh.source_corners);
    heap_free(streams->heap, by_vertex);
    heap_free(streams->heap, by_primitive);
    return mesh.reader.fault;
}

RigFault rig_decode_groups(uint32_t* group_of, uint32_t* owners, uint32_t* sources, int64_t* counts,
                           const RigStreams* streams, int64_t* cursors, const uint32_t* point_of,
                           const uint32_t* point_owners, const uint32_t* vertex_sources, size_t vertices, size_t points,
                           size_t images) {
    if (images > vertices || vertices > MOST_ITEMS) return WRONG_VERTICES;
    Reader reader = {streams, cursors, NULL};
    Splitter splitter = {.points = point_of};
    open_splitter(&splitter, &reader, vertices, points);
    size_t plain = vertices - images, added = 0;
    for (size_t vertex = 0; vertex < vertices && !reader.fault; vertex++) {
        uint32_t source = vertex < plain ? NONE : vertex_sources[vertex - plain], next = splitter.groups;
        group_of[vertex] = split(&splitter, &reader, vertex < plain ? PLAIN_VERTICES : IMAGE_VERTICES, vertex, source);
        if (splitter.groups == next) continue;
        owners[next] = point_owners[point_of[vertex]];
        if (source != NONE) sources[added++] = group_of[source];
    }
    counts[0] = splitter.groups;
    counts[1] = (int64_t)added;
    close_splitter(&splitter, &reader);
    return reader.fault;
}
