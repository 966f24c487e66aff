// A search of a tree of boxes, which starts from the triangle that the query before it found.
#include "nearest_places.h"

#include "box_tree.h"

#include <math.h>

// A search is exact for so many leaves. After that it asks more and more of a leaf, and so soon ends where nothing is
// near, but still finds a place that is far nearer than the best so far.
enum { EXACT_LEAVES_AT_REST = 64, EXACT_LEAVES_THROUGHOUT = 8 };
static const double ANY_GAIN = 1 - 1e-9;
static const double ON_SURFACE = 1e-24; // Square metres: nothing is to be gained below this.

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    const double* positions;
    const uint32_t* triangles;
    size_t poses;
    BoxTree tree;
} Surface;

typedef struct {
    uint32_t face;
    double shares[3];
    double square;
} Place;

static Vector vector_at(const double* v) { return (Vector){v[0], v[1], v[2]}; }
static Vector minus(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vector times(Vector a, double factor) { return (Vector){a.x * factor, a.y * factor, a.z * factor}; }
static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The barycentric weights of a triangle's point that is closest to a point. It may be a line or a point itself.
static void closest_shares(double shares[3], Vector point, const double* const corners[3]) {
    Vector edges[3], offsets[3];
    for (int i = 0; i < 3; i++) {
        edges[i] = minus(vector_at(corners[(i + 1) % 3]), vector_at(corners[i]));
        offsets[i] = minus(point, vector_at(corners[i]));
    }
    // The area between the point and an edge is the weight of the corner across from that edge.
    Vector normal = cross(edges[0], edges[1]);
    double areas[3];
    for (int i = 0; i < 3; i++) areas[(i + 2) % 3] = dot(cross(edges[i], offsets[i]), normal);
    if (areas[0] > 0 && areas[1] > 0 && areas[2] > 0) {
        for (int i = 0; i < 3; i++) shares[i] = areas[i] / (areas[0] + areas[1] + areas[2]);
        return;
    }
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        double along = dot(offsets[i], edges[i]), length = dot(edges[i], edges[i]);
        double fraction = along >= length ? 1 : 0;
        if (along > 0 && along < length) fraction = along / length;
        Vector aside = minus(offsets[i], times(edges[i], fraction));
        if (i > 0 && !(dot(aside, aside) < least)) continue;
        least = dot(aside, aside);
        shares[i] = 1 - fraction;
        shares[(i + 1) % 3] = fraction;
        shares[(i + 2) % 3] = 0;
    }
}

// The squared distance from a point to a triangle's box, which is far cheaper than that to the triangle.
static double box_square(const double* point, const double* const corners[3]) {
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = corners[0][axis], high = low;
        for (int i = 1; i < 3; i++) {
            low = corners[i][axis] < low ? corners[i][axis] : low;
            high = corners[i][axis] > high ? corners[i][axis] : high;
        }
        square += square_outside(point[axis], low, high);
    }
    return square;
}

// Takes a face's place instead of `best` if it is nearer over the first `poses`.
static void try_face(Place* best, const Surface* surface, const double* query, size_t poses, uint32_t face) {
    const double* corners[3];
    for (size_t i = 0; i < 3; i++) {
        corners[i] = surface->positions + 3 * surface->poses * surface->triangles[3 * (size_t)face + i];
    }
    if (box_square(query, corners) > best->square) return;
    Place place = {.face = face};
    closest_shares(place.shares, vector_at(query), corners);
    for (size_t at = 0; at < 3 * poses; at += 3) {
        Vector gap = vector_at(query + at);
        for (int i = 0; i < 3; i++) gap = minus(gap, times(vector_at(corners[i] + at), place.shares[i]));
        double square = dot(gap, gap);
        if (!(square < best->square)) return;
        if (square > place.square) place.square = square;
    }
    *best = place;
}

static Place nearest_place(const Surface* surface, const double* query, size_t poses, uint32_t guess) {
    Place best = {guess, {1, 0, 0}, INFINITY};
    try_face(&best, surface, query, poses, guess);
    BoxSearch search;
    box_search_start(&search, &surface->tree, query, poses);
    const uint32_t *face = NULL, *end = NULL;
    size_t exact_leaves = poses == 1 ? EXACT_LEAVES_AT_REST : EXACT_LEAVES_THROUGHOUT;
    double gain = ANY_GAIN;
    for (size_t leaves = 0; best.square > ON_SURFACE; leaves++) {
        if (leaves >= exact_leaves && isinf(best.square)) break; // The query has overflowed.
        if (leaves >= exact_leaves) gain /= 2;
        if (!box_search_next(&search, best.square * gain, &face, &end)) break;
        for (; face < end; face++) try_face(&best, surface, query, poses, *face);
    }
    return best;
}

static void store(uint32_t* corners, double* shares, const Place* place, const uint32_t* triangles) {
    const uint32_t* own = triangles + 3 * (size_t)place->face;
    int weighted = 0;
    while (weighted < 2 && place->shares[weighted] == 0) weighted++;
    for (int i = 0; i < 3; i++) {
        corners[i] = own[place->shares[i] == 0 ? weighted : i];
        shares[i] = place->shares[i];
    }
}

RigStatus rig_nearest_places(uint32_t* corners, double* shares, const double* queries, const double* positions,
                             const uint32_t* triangles, size_t count, size_t poses, size_t vertices, size_t faces) {
    (void)vertices;
    Surface surface = {.positions = positions, .triangles = triangles, .poses = poses};
    bool built = box_tree_build(&surface.tree, positions, 3 * poses, triangles, 3, faces);
    uint32_t guess = 0;
    for (size_t i = 0; built && i < count; i++) {
        const double* query = queries + 3 * poses * i;
        Place at_rest = nearest_place(&surface, query, 1, guess);
        Place throughout = nearest_place(&surface, query, poses, at_rest.face);
        store(corners + 6 * i, shares + 6 * i, &at_rest, triangles);
        store(corners + 6 * i + 3, shares + 6 * i + 3, &throughout, triangles);
        guess = at_rest.face;
    }
    box_tree_free(&surface.tree);
    return built ? RIG_DONE : RIG_NO_MEMORY;
}
