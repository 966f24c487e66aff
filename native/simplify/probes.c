#include "probes.h"

#include "facet.h"
#include "vector.h"

enum { HALVINGS = 5, NEVER = -2 };
static const float SHORTEST = 0.25F; // Of the limit: a piece of an edge that is not halved again.

static Vector position_of(const Reduction* reduction, int32_t point) {
    return vector_at(reduction->mesh->positions + 3 * (size_t)point);
}

// A search along a surface for the triangle that is nearest to a place.
typedef struct {
    const Reduction* reduction;
    const Triangles* set;
    Places place;
    int32_t triangle;
    float square, u, v;
} Walk;

static void try_triangles(Walk* walk, const int32_t* triangles, size_t count) {
    Places corners[3];
    for (size_t lane = 0; lane < EIGHT; lane++) {
        const int32_t* points = points_of(walk->set, triangles[lane < count ? lane : 0]);
        for (int k = 0; k < 3; k++) {
            Vector at = position_of(walk->reduction, points[k]);
            corners[k].x[lane] = at.x;
            corners[k].y[lane] = at.y;
            corners[k].z[lane] = at.z;
        }
    }
    Facet facet;
    facet_prepare(&facet, &corners[0], &corners[1], &corners[2]);
    Foot foot = facet_foot(&facet, &walk->place);
    for (size_t lane = 0; lane < count; lane++) {
        if (!(foot.square[lane] < walk->square)) continue;
        walk->triangle = triangles[lane];
        walk->square = foot.square[lane];
        walk->u = foot.u[lane];
        walk->v = foot.v[lane];
    }
}

static void try_fan(Walk* walk, int32_t point) {
    int32_t triangles[EIGHT], primitive = primitive_of(walk->reduction, walk->triangle);
    size_t count = 0, seen = 0;
    FOR_EACH_ITEM(corner, walk->set->fans, point) {
        if (seen++ == MOST_AROUND) break;
        if (primitive_of(walk->reduction, corner / 3) == primitive) triangles[count++] = corner / 3;
        if (count < EIGHT) continue;
        try_triangles(walk, triangles, count);
        count = 0;
    }
    if (count) try_triangles(walk, triangles, count);
}

// Starts at the nearer of two triangles, and stops where the place lies over one or no neighbour is nearer.
static int32_t nearest_triangle(const Reduction* reduction, const Triangles* set, Vector at, int32_t one, int32_t two) {
    Walk walk = {reduction, set, {eight_of(at.x), eight_of(at.y), eight_of(at.z)}, one, INFINITY, 0, 0};
    try_triangles(&walk, (int32_t[]){one, two}, 2);
    for (int32_t searched = NONE;;) {
        float shares[3] = {1 - walk.u - walk.v, walk.u, walk.v};
        if (shares[0] > 1e-4F && shares[1] > 0 && shares[2] > 0) return walk.triangle;
        int nearest = shares[0] >= shares[1] ? (shares[0] >= shares[2] ? 0 : 2) : (shares[1] >= shares[2] ? 1 : 2);
        int32_t point = points_of(set, walk.triangle)[nearest];
        if (point == searched) return walk.triangle;
        try_fan(&walk, searched = point);
    }
}

static bool has_changed(const Prober* prober, int32_t triangle) {
    int32_t last = prober->reduction->last_step[triangle];
    return prober->step == NONE ? last != prober->measured[triangle] : last == prober->step;
}

// `probe` lacks its place and its triangles. If those are two, it has its foot.
static void add_probe(Prober* prober, Probe probe, float u, float v, int32_t one, int32_t two) {
    if (probe.is_on_full && !has_changed(prober, one) && !has_changed(prober, two) && !has_changed(prober, probe.own)) {
        return;
    }
    if (!pile_reserve(&prober->probes, 1, sizeof(Probe), &prober->reduction->scratch)) return;
    probe.spot.u = u;
    probe.spot.v = v;
    const Triangles* other = probe.is_on_full ? &prober->reduction->left : &prober->reduction->full;
    if (one == two) memcpy(probe.foot.points, points_of(other, one), sizeof probe.foot.points);
    probe.near[0] = one;
    probe.near[1] = two;
    ((Probe*)prober->probes.items)[prober->probes.count++] = probe;
}

// An edge that is being followed over the other surface.
typedef struct {
    Probe probe;
    const Triangles* other;
    Vector start, way;
    float shortest; // As a share of the edge.
} Edge;

typedef struct {
    float share;      // Of the way along the edge.
    int32_t triangle; // The nearest.
    int32_t point;    // NONE between the ends.
} Stop;

// Where along the edge it comes nearest to the line through two points.
static float share_at_crossing(const Reduction* reduction, const Edge* edge, const int32_t points[2]) {
    Vector first = position_of(reduction, points[0]), line = vector_minus(position_of(reduction, points[1]), first);
    Vector across = vector_cross(line, vector_cross(edge->way, line));
    return vector_dot(vector_minus(first, edge->start), across) / vector_dot(edge->way, across);
}

static Spot foot_on_edge(const Reduction* reduction, const int32_t points[2], Vector at) {
    Vector first = position_of(reduction, points[0]), line = vector_minus(position_of(reduction, points[1]), first);
    float share = vector_dot(vector_minus(at, first), line) / vector_dot(line, line);
    return (Spot){{points[0], points[1], points[0]}, smaller(larger(share, 0), 1), 0};
}

static void follow(Prober* prober, const Edge* edge, Stop from, Stop to, int halvings) {
    const Triangles* other = edge->other;
    if (from.triangle == to.triangle || to.share - from.share < edge->shortest) return;
    if (has_point(other, to.triangle, from.point) || has_point(other, from.triangle, to.point)) return;
    int32_t shared[3];
    int count = 0;
    for (int k = 0; k < 3; k++) {
        int32_t point = points_of(other, from.triangle)[k];
        if (has_point(other, to.triangle, point)) shared[count++] = point;
    }
    Probe probe = edge->probe;
    probe.low = from.share;
    probe.high = to.share;
    float crossing = count == 2 ? share_at_crossing(prober->reduction, edge, shared) : NAN;
    if (crossing > from.share && crossing < to.share) {
        probe.foot = foot_on_edge(prober->reduction, shared, vector_step(edge->start, edge->way, crossing));
        add_probe(prober, probe, crossing, 0, from.triangle, to.triangle);
        return;
    }
    Stop middle = {(from.share + to.share) / 2, NONE, NONE};
    Vector at = vector_step(edge->start, edge->way, middle.share);
    middle.triangle = nearest_triangle(prober->reduction, other, at, from.triangle, to.triangle);
    add_probe(prober, probe, middle.share, 0, middle.triangle, middle.triangle);
    if (!halvings) return;
    follow(prober, edge, from, middle, halvings - 1);
    follow(prober, edge, middle, to, halvings - 1);
}

// A corner of the same primitive whose edge runs back along that of this one, or NONE.
static int32_t twin_of(const Reduction* reduction, const Triangles* set, int32_t corner) {
    int32_t start = set->fans.owner[corner], primitive = primitive_of(reduction, corner / 3);
    size_t seen = 0;
    FOR_EACH_ITEM(other, set->fans, set->fans.owner[corner_after(corner)]) {
        if (set->fans.owner[corner_after(other)] == start && primitive_of(reduction, other / 3) == primitive) {
            return other;
        }
        if (++seen == MOST_AROUND) break;
    }
    return NONE;
}

// A triangle of the other surface that is near a vertex.
static int32_t triangle_near(const Reduction* reduction, bool is_on_full, int32_t vertex) {
    int32_t kin = reduction->kin_of[vertex];
    return is_on_full ? reduction->samples.owner[kin] : reduction->first_use[kin];
}

static void probe_edge(Prober* prober, bool is_on_full, int32_t corner) {
    const Reduction* reduction = prober->reduction;
    const Triangles* own = is_on_full ? &reduction->full : &reduction->left;
    int32_t end = corner_after(corner), a = own->fans.owner[corner], b = own->fans.owner[end];
    Places way = places_minus(reduction->leading[b], reduction->leading[a]);
    Edge edge = {{.spot.points = {a, b, a}, .own = corner / 3, .is_on_full = is_on_full},
                 is_on_full ? &reduction->left : &reduction->full,
                 position_of(reduction, a),
                 vector_minus(position_of(reduction, b), position_of(reduction, a)),
                 SHORTEST * prober->limit / sqrtf(eight_largest(places_dot(way, way)))};
    Stop from = {0, triangle_near(reduction, is_on_full, own->corners[corner]), a};
    Stop to = {1, triangle_near(reduction, is_on_full, own->corners[end]), b};
    follow(prober, &edge, from, to, HALVINGS);
}

static bool is_whole(const Reduction* reduction, int32_t triangle) {
    return !memcmp(points_of(&reduction->full, triangle), points_of(&reduction->left, triangle), 3 * sizeof(int32_t));
}

static void probe_full_triangle(Prober* prober, int32_t triangle) {
    const Reduction* reduction = prober->reduction;
    if (prober->visits[triangle] == prober->listing || is_whole(reduction, triangle)) return;
    prober->visits[triangle] = prober->listing;
    const int32_t *points = points_of(&reduction->full, triangle), *homes = reduction->samples.owner;
    Probe probe = {.spot.points = {points[0], points[1], points[2]}, .own = triangle, .is_on_full = true};
    int32_t home = homes[(int32_t)reduction->mesh->vertices + triangle];
    bool spans_homes = false;
    for (int32_t k = 0, corner = 3 * triangle; k < 3; k++, corner++) {
        int32_t kin = reduction->kin_of[reduction->full.corners[corner]];
        spans_homes |= homes[kin] != home;
        if (reduction->first_use[kin] == triangle && reduction->ended_by[points[k]] != NONE) {
            add_probe(prober, probe, k == 1, k == 2, homes[kin], homes[kin]);
        }
        if (homes[kin] == homes[reduction->kin_of[reduction->full.corners[corner_after(corner)]]]) continue;
        int32_t twin = twin_of(reduction, &reduction->full, corner);
        if (twin == NONE || prober->visits[twin / 3] != prober->listing) probe_edge(prober, true, corner);
    }
    if (spans_homes) add_probe(prober, probe, 1 / 3.F, 1 / 3.F, home, home);
}

// The full triangles that a remaining one answers for, in whole or in part.
static void probe_samples(Prober* prober, int32_t home) {
    const Reduction* reduction = prober->reduction;
    int32_t vertices = (int32_t)reduction->mesh->vertices;
    FOR_EACH_ITEM(sample, reduction->samples, home) {
        if (sample >= vertices) {
            probe_full_triangle(prober, sample - vertices);
            continue;
        }
        probe_full_triangle(prober, reduction->first_use[sample]);
        size_t seen = 0;
        FOR_EACH_ITEM(corner, reduction->full.fans, reduction->mesh->point_of[sample]) {
            probe_full_triangle(prober, corner / 3);
            if (++seen == MOST_AROUND) break;
        }
    }
}

// With a `pivot` other than NONE, only the edges at that point are new.
static void probe_left_triangle(Prober* prober, int32_t triangle, int32_t pivot) {
    const Reduction* reduction = prober->reduction;
    const Triangles* left = &reduction->left;
    const int32_t* points = points_of(left, triangle);
    if (points[0] == NONE || is_whole(reduction, triangle)) return;
    Vector centre = {0, 0, 0};
    for (int32_t k = 0, corner = 3 * triangle; k < 3; k++, corner++) {
        centre = vector_step(centre, position_of(reduction, points[k]), 1 / 3.F);
        if (pivot != NONE && points[k] != pivot && points[(k + 1) % 3] != pivot) continue;
        int32_t twin = twin_of(reduction, left, corner);
        if (twin == NONE || twin > corner || !has_changed(prober, twin / 3)) probe_edge(prober, false, corner);
    }
    int32_t start = triangle_near(reduction, false, left->corners[3 * triangle]);
    int32_t sample = reduction->samples.first[triangle], vertices = (int32_t)reduction->mesh->vertices;
    int32_t inner = sample == NONE ? start : sample < vertices ? reduction->first_use[sample] : sample - vertices;
    int32_t nearest = nearest_triangle(reduction, &reduction->full, centre, start, inner);
    Probe probe = {.spot.points = {points[0], points[1], points[2]}, .own = triangle};
    add_probe(prober, probe, 1 / 3.F, 1 / 3.F, nearest, nearest);
}

void prober_start(Prober* prober, Reduction* reduction) {
    *prober = (Prober){.reduction = reduction};
    prober->visits = scratch_nones(&reduction->scratch, reduction->mesh->triangles);
    prober->touched = scratch_nones(&reduction->scratch, reduction->mesh->points);
    prober->measured = scratch_nones(&reduction->scratch, reduction->mesh->triangles);
}

static void start_listing(Prober* prober, int32_t step) {
    prober->probes.count = 0;
    prober->listing = (prober->listing + 1) % (1 << 30);
    prober->step = step;
}

void probe_moved_vertices(Prober* prober) {
    const Reduction* reduction = prober->reduction;
    start_listing(prober, (int32_t)reduction->steps.count - 1);
    const Step* step = step_at(reduction, prober->step);
    for (int32_t at = step->first_move; at < step->first_move + step->moves; at++) {
        int32_t sample = ((const Move*)reduction->moves.items)[at].sample, home = reduction->samples.owner[sample];
        if (sample >= (int32_t)reduction->mesh->vertices) continue;
        int32_t point = reduction->mesh->point_of[sample];
        Probe probe = {.spot.points = {point, point, point}, .own = reduction->first_use[sample], .is_on_full = true};
        add_probe(prober, probe, 0, 0, home, home);
    }
}

void probe_step(Prober* prober) {
    const Reduction* reduction = prober->reduction;
    start_listing(prober, (int32_t)reduction->steps.count - 1);
    const Step* step = step_at(reduction, prober->step);
    const Change* changes = changes_of(reduction, step);
    for (const Change* change = changes; change < changes + step->changes; change++) {
        probe_left_triangle(prober, change->triangle, step->target);
        probe_samples(prober, change->triangle);
    }
}

void probe_changes(Prober* prober) {
    const Reduction* reduction = prober->reduction;
    int32_t count = (int32_t)reduction->mesh->triangles, *touched = prober->touched;
    start_listing(prober, NONE);
    for (int32_t triangle = 0; triangle < count; triangle++) {
        const int32_t* points = points_of(&reduction->left, triangle);
        if (points[0] == NONE || !has_changed(prober, triangle)) continue;
        touched[points[0]] = touched[points[1]] = touched[points[2]] = prober->listing;
    }
    // The neighbours too, since a long triangle of the full mesh may cross one that has no sample of it.
    for (int32_t triangle = 0; triangle < count; triangle++) {
        const int32_t* points = points_of(&reduction->left, triangle);
        if (points[0] == NONE) continue;
        if (has_changed(prober, triangle)) probe_left_triangle(prober, triangle, NONE);
        bool is_near = false;
        for (int k = 0; k < 3; k++) is_near |= touched[points[k]] == prober->listing;
        if (is_near) probe_samples(prober, triangle);
    }
    memcpy(prober->measured, reduction->last_step, (size_t)count * sizeof(int32_t));
}

void prober_forget(Prober* prober) {
    for (size_t triangle = 0; triangle < prober->reduction->mesh->triangles; triangle++) {
        prober->measured[triangle] = NEVER;
    }
}
