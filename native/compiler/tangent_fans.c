// Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008.
//
// Around each vertex, the triangles that are joined by edges and that agree in the handedness of their UVs form a fan.
// A fan's tangent is the mean of its triangles' tangents in the vertex's tangent plane, weighted by corner angle.
#include "tangent_fans.h"

#include <float.h>
#include <math.h>

#include "../common/scratch.h"

enum { SPREAD_STEPS = 8 }; // How far handedness spreads through triangles whose UVs have no area.
enum { SERIES_TERMS = 8 };
enum { NONE = -1 };

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector along_u;
    bool collapsed, positive;
    int settled; // The step at which it got its handedness: 0 if that is its own, and then it has a tangent; or NONE.
} Face;

typedef struct {
    const int32_t* corners;
    const float *positions, *normals, *uvs;
    Face* faces;
    int32_t* across; // For the edge that leaves each corner, the corner whose edge runs back along it, or NONE.
    int32_t count;   // Of corners.
    size_t vertices;
} Mesh;

static Vector vector_at(const float* vectors, int32_t vertex) {
    const float* own = vectors + 3 * (size_t)vertex;
    return (Vector){own[0], own[1], own[2]};
}

static Vector minus(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vector times(Vector a, double factor) { return (Vector){a.x * factor, a.y * factor, a.z * factor}; }
static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static bool is_zero(Vector a) { return a.x == 0 && a.y == 0 && a.z == 0; }

static Vector unit(Vector a) {
    double length = sqrt(dot(a, a));
    return length > 0 ? (Vector){a.x / length, a.y / length, a.z / length} : a;
}

static Vector in_plane(Vector a, Vector normal) { return unit(minus(a, times(normal, dot(normal, a)))); }

static int32_t next_of(int32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
static int32_t previous_of(int32_t corner) { return corner % 3 == 0 ? corner + 2 : corner - 1; }

// From square roots and a series, since the C libraries' own differ in their last bits.
static double arccos(double cosine) {
    cosine = cosine < -1 ? -1 : (cosine > 1 ? 1 : cosine);
    double tangent = sqrt((1 - cosine) / 2) / (1 + sqrt((1 + cosine) / 2)), series = 0; // Of a quarter of the angle.
    for (int halving = 0; halving < 2; halving++) tangent = tangent / (1 + sqrt(1 + tangent * tangent));
    for (int term = SERIES_TERMS; term--;) series = 1.0 / (2 * term + 1) - tangent * tangent * series;
    return 16 * tangent * series;
}

static Face face_of(const Mesh* mesh, const int32_t* own) {
    Vector points[3], edges[2];
    double u[2], v[2];
    for (int i = 0; i < 3; i++) points[i] = vector_at(mesh->positions, own[i]);
    for (int i = 0; i < 2; i++) {
        const float *from = mesh->uvs + 2 * (size_t)own[0], *to = mesh->uvs + 2 * (size_t)own[i + 1];
        edges[i] = minus(points[i + 1], points[0]);
        u[i] = (double)to[0] - from[0];
        v[i] = (double)to[1] - from[1];
    }
    double area = u[0] * v[1] - v[0] * u[1];
    Vector along_u = minus(times(edges[0], v[1]), times(edges[1], v[0]));
    Vector along_v = minus(times(edges[1], u[0]), times(edges[0], u[1]));
    bool collapsed = is_zero(edges[0]) || is_zero(edges[1]) || is_zero(minus(points[2], points[1]));
    // FLT_MIN is what the reference implementation takes for zero.
    bool usable = !collapsed && fabs(area) > FLT_MIN && !is_zero(along_u) && !is_zero(along_v);
    return (Face){times(along_u, area < 0 ? -1 : 1), collapsed, area > 0, usable ? 0 : NONE};
}

// A stable counting sort of corners, by their own vertex or by the next one. `starts` gets where each vertex's begin.
static void sort_corners(int32_t* sorted, int32_t* starts, const int32_t* listed, int32_t count, const Mesh* mesh,
                         bool by_next) {
    memset(starts, 0, (mesh->vertices + 2) * sizeof *starts);
    for (int32_t i = 0; i < count; i++) starts[mesh->corners[by_next ? next_of(listed[i]) : listed[i]] + (size_t)2]++;
    for (size_t vertex = 0; vertex < mesh->vertices; vertex++) starts[vertex + 2] += starts[vertex + 1];
    for (int32_t i = 0; i < count; i++)
        sorted[starts[mesh->corners[by_next ? next_of(listed[i]) : listed[i]] + (size_t)1]++] = listed[i];
}

// Where more than two triangles share an edge, the nth in one direction is paired with the nth in the other.
static void pair_edges(const Mesh* mesh, int32_t* edges, int32_t* starts) {
    int32_t count = 0, rank = 0;
    for (int32_t corner = 0; corner < mesh->count; corner++)
        if (!mesh->faces[corner / 3].collapsed) edges[count++] = corner;
    sort_corners(mesh->across, starts, edges, count, mesh, true);
    sort_corners(edges, starts, mesh->across, count, mesh, false);
    for (int32_t corner = 0; corner < mesh->count; corner++) mesh->across[corner] = NONE;
    for (int32_t i = 0; i < count; i++) {
        int32_t from = mesh->corners[edges[i]], to = mesh->corners[next_of(edges[i])];
        rank = i > starts[from] && mesh->corners[next_of(edges[i - 1])] == to ? rank + 1 : 0;
        int32_t low = starts[to], high = starts[to + 1];
        while (low < high) {
            int32_t middle = low + (high - low) / 2;
            if (mesh->corners[next_of(edges[middle])] < from) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (rank < starts[to + 1] - low && mesh->corners[next_of(edges[low + rank])] == from)
            mesh->across[edges[i]] = edges[low + rank];
    }
}

// A triangle whose UVs have no area joins the side of its first neighbour that has one.
static void spread_handedness(const Mesh* mesh) {
    bool spreading = true;
    for (int step = 1; spreading && step <= SPREAD_STEPS; step++) {
        spreading = false;
        for (int32_t corner = 0; corner < mesh->count; corner++) {
            Face* own = mesh->faces + corner / 3;
            if (own->settled != NONE || mesh->across[corner] == NONE) continue;
            const Face* other = mesh->faces + mesh->across[corner] / 3;
            if (other->settled == NONE || other->settled == step) continue;
            own->positive = other->positive;
            own->settled = step;
            spreading = true;
        }
    }
}

// The corner across an edge, if the fan goes on there.
static int32_t joined(const Mesh* mesh, int32_t edge) {
    int32_t other = mesh->across[edge];
    return other != NONE && mesh->faces[other / 3].positive == mesh->faces[edge / 3].positive ? other : NONE;
}

// Labels each corner with the lowest corner of its fan.
static void label_fans(int32_t* fans, const Mesh* mesh) {
    for (int32_t corner = 0; corner < mesh->count; corner++) fans[corner] = NONE;
    for (int32_t first = 0; first < mesh->count; first++) {
        if (fans[first] != NONE) continue;
        fans[first] = first;
        for (int32_t at = joined(mesh, first); at != NONE && fans[next_of(at)] == NONE; at = joined(mesh, next_of(at)))
            fans[next_of(at)] = first;
        for (int32_t at = joined(mesh, previous_of(first)); at != NONE && fans[at] == NONE;
             at = joined(mesh, previous_of(at)))
            fans[at] = first;
    }
}

static Vector share_of(const Mesh* mesh, int32_t corner) {
    Vector point = vector_at(mesh->positions, mesh->corners[corner]);
    Vector normal = vector_at(mesh->normals, mesh->corners[corner]);
    Vector onward = minus(vector_at(mesh->positions, mesh->corners[next_of(corner)]), point);
    Vector back = minus(vector_at(mesh->positions, mesh->corners[previous_of(corner)]), point);
    double angle = arccos(dot(in_plane(onward, normal), in_plane(back, normal)));
    return times(in_plane(mesh->faces[corner / 3].along_u, normal), angle);
}

static Vector any_perpendicular(Vector normal) {
    double x = fabs(normal.x), y = fabs(normal.y), z = fabs(normal.z);
    Vector least = {x <= y && x <= z, y < x && y <= z, z < x && z < y};
    return in_plane(least, unit(normal));
}

// A corner without a tangent of its own borrows that of the first at its vertex, or failing that takes any.
static void store_tangents(float* tangents, int32_t* lenders, const Mesh* mesh, const Vector* sums,
                           const int32_t* fans) {
    for (size_t vertex = 0; vertex < mesh->vertices; vertex++) lenders[vertex] = NONE;
    for (int32_t corner = mesh->count; corner--;)
        if (!is_zero(sums[fans[corner]])) lenders[mesh->corners[corner]] = corner;
    for (int32_t corner = 0; corner < mesh->count; corner++, tangents += 4) {
        int32_t vertex = mesh->corners[corner], source = is_zero(sums[fans[corner]]) ? lenders[vertex] : corner;
        Vector tangent =
            source == NONE ? any_perpendicular(vector_at(mesh->normals, vertex)) : unit(sums[fans[source]]);
        tangents[0] = (float)tangent.x + 0; // Adding zero turns -0 into 0.
        tangents[1] = (float)tangent.y + 0;
        tangents[2] = (float)tangent.z + 0;
        tangents[3] = source != NONE && mesh->faces[source / 3].positive ? -1 : 1; // glTF's V runs down the image.
    }
}

RigStatus rig_corner_tangents(float* tangents, const int32_t* corners, size_t triangles, const float* positions,
                              const float* normals, const float* uvs, size_t vertices) {
    Scratch scratch = {0};
    size_t count = 3 * triangles;
    Mesh mesh = {corners, positions, normals, uvs, NULL, NULL, (int32_t)count, vertices};
    mesh.faces = scratch_take(&scratch, triangles, sizeof(Face));
    mesh.across = scratch_take(&scratch, count, sizeof(int32_t));
    int32_t* by_corner = scratch_take(&scratch, count, sizeof(int32_t));
    int32_t* by_vertex = scratch_take(&scratch, vertices + 2, sizeof(int32_t));
    Vector* sums = scratch_zeros(&scratch, count, sizeof(Vector));
    if (scratch.failed) return scratch_finish(&scratch);

    for (size_t triangle = 0; triangle < triangles; triangle++)
        mesh.faces[triangle] = face_of(&mesh, corners + 3 * triangle);
    pair_edges(&mesh, by_corner, by_vertex);
    spread_handedness(&mesh);
    int32_t* fans = by_corner;
    label_fans(fans, &mesh);
    for (int32_t corner = 0; corner < mesh.count; corner++) {
        if (mesh.faces[corner / 3].settled != 0) continue;
        Vector share = share_of(&mesh, corner), *sum = sums + fans[corner];
        *sum = (Vector){sum->x + share.x, sum->y + share.y, sum->z + share.z};
    }
    store_tangents(tangents, by_vertex, &mesh, sums, fans);
    return scratch_finish(&scratch);
}
