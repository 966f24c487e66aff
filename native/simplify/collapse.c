#include "collapse.h"

#include "vector.h"

static const float SHADING = 0.08F;      // A normal that changes by 1 counts as this share of the point's way.
static const float THINNEST = 0.01F;     // A new triangle's height to its length, unless it was as thin before.
static const float LEAST_FACING = 0.25F; // A cosine.
static const float FLAT = 0.999F;        // The cosine between the normals of a triangle that is shaded flat.

static const Eight* looks_of(const Reduction* reduction, int32_t vertex) {
    return (const Eight*)reduction->mesh->looks + vertex;
}

static const Eight* frame_of(const Reduction* reduction, int32_t vertex) {
    return (const Eight*)reduction->mesh->frames + vertex;
}

static Vector normal_of(const Reduction* reduction, int32_t vertex) {
    return vector_at(reduction->mesh->frames + EIGHT * (size_t)vertex);
}

static float square_between(Eight a, Eight b) { return eight_sum((a - b) * (a - b)); }

static size_t place_in(const int32_t* items, size_t count, int32_t item) {
    size_t at = 0;
    while (at < count && items[at] != item) at++;
    return at;
}

static void sort_targets(Fan* fan, const float* positions) {
    float squares[2 * MOST_AROUND];
    for (size_t at = 0; at < fan->targets; at++) {
        int32_t target = fan->ring[at];
        Vector way =
            vector_minus(vector_at(positions + 3 * (size_t)target), vector_at(positions + 3 * (size_t)fan->point));
        float square = vector_dot(way, way);
        size_t place = at;
        for (; place && square < squares[place - 1]; place--) {
            squares[place] = squares[place - 1];
            fan->ring[place] = fan->ring[place - 1];
        }
        squares[place] = square;
        fan->ring[place] = target;
    }
}

bool fan_around(Fan* fan, const Reduction* reduction, int32_t point) {
    const Triangles* left = &reduction->left;
    if (reduction->mesh->locked[point]) return false;
    fan->point = point;
    fan->count = fan->neighbours = fan->targets = 0;
    fan->on_seam = false;
    bool is_border[2 * MOST_AROUND]; // An edge with an odd number of triangles.
    FOR_EACH_ITEM(corner, left->fans, point) {
        if (fan->count == MOST_AROUND) return false;
        fan->corners[fan->count++] = corner;
        fan->on_seam |= reduction->kin_of[left->corners[corner]] != reduction->kin_of[left->corners[fan->corners[0]]];
        int32_t ends[2] = {left->fans.owner[corner_after(corner)], left->fans.owner[corner_before(corner)]};
        for (int end = 0; end < 2; end++) {
            size_t at = place_in(fan->ring, fan->neighbours, ends[end]);
            is_border[at] = at == fan->neighbours || !is_border[at];
            fan->ring[at] = ends[end];
            fan->neighbours += at == fan->neighbours;
        }
    }
    for (size_t at = 0; at < fan->neighbours; at++) {
        if (!is_border[at]) continue;
        int32_t along = fan->ring[at];
        fan->ring[at] = fan->ring[fan->targets];
        fan->ring[fan->targets++] = along;
    }
    fan->on_border = fan->targets > 0;
    if (fan->targets > 2) return false; // Several borders meet here.
    if (!fan->on_border) fan->targets = fan->neighbours;
    sort_targets(fan, reduction->mesh->positions);
    return fan->count > 0;
}

// The two points may share no neighbour but the third corners of their own triangles, or the surface would be pinched.
static bool keeps_topology(const Reduction* reduction, const Fan* fan, int32_t target) {
    const Triangles* left = &reduction->left;
    int32_t apexes[MOST_AROUND];
    size_t apex_count = 0, around = 0;
    for (size_t at = 0; at < fan->count; at++) {
        int32_t after = left->fans.owner[corner_after(fan->corners[at])];
        int32_t before = left->fans.owner[corner_before(fan->corners[at])];
        if (after == target || before == target) apexes[apex_count++] = after == target ? before : after;
    }
    FOR_EACH_ITEM(corner, left->fans, target) {
        if (++around + fan->count > MOST_AROUND) return false;
        if (has_point(left, corner / 3, fan->point)) continue;
        int32_t ends[2] = {left->fans.owner[corner_after(corner)], left->fans.owner[corner_before(corner)]};
        int shared = 0;
        for (int end = 0; end < 2; end++) {
            if (place_in(fan->ring, fan->neighbours, ends[end]) == fan->neighbours) continue;
            if (place_in(apexes, apex_count, ends[end]) == apex_count) return false;
            shared++;
        }
        // What is left of a tetrahedron would be two triangles back to back.
        for (size_t at = 0; shared == 2 && at < fan->count; at++) {
            int32_t own = fan->corners[at] / 3;
            if (has_point(left, own, ends[0]) && has_point(left, own, ends[1])) return false;
        }
    }
    return true;
}

// The kin at the target that continues a vertex's looks: that across a triangle which has both, else a very like one.
static int32_t kin_at_target(const Reduction* reduction, const Fan* fan, int32_t vertex, int32_t target, float limit) {
    const Triangles* left = &reduction->left;
    const int32_t* primitives = reduction->mesh->primitive_of;
    for (size_t at = 0; at < fan->count; at++) {
        int32_t corner = fan->corners[at], after = corner_after(corner), before = corner_before(corner);
        if (reduction->kin_of[left->corners[corner]] != reduction->kin_of[vertex]) continue;
        if (left->fans.owner[after] == target) return reduction->kin_of[left->corners[after]];
        if (left->fans.owner[before] == target) return reduction->kin_of[left->corners[before]];
    }
    int32_t nearest = NONE;
    float least = limit * limit;
    FOR_EACH_ITEM(corner, left->fans, target) {
        int32_t other = left->corners[corner];
        float square = square_between(*looks_of(reduction, other), *looks_of(reduction, vertex));
        if (primitives[other] != primitives[vertex] || !(square <= least)) continue;
        nearest = reduction->kin_of[other];
        least = square;
    }
    return nearest;
}

static int32_t nearest_in_kin(const Reduction* reduction, int32_t first, Eight frame) {
    int32_t nearest = first;
    float least = INFINITY;
    size_t tried = 0;
    for (int32_t vertex = first; vertex != NONE && tried++ < MOST_AROUND; vertex = reduction->next_kin[vertex]) {
        float square = square_between(*frame_of(reduction, vertex), frame);
        if (!(square < least)) continue;
        nearest = vertex;
        least = square;
    }
    return nearest;
}

// A triangle before it is posed.
typedef struct {
    Vector normal;
    float fatness; // Its height to its length.
} Shape;

static Shape shape_of(const Reduction* reduction, const int32_t corners[3]) {
    const RigPosedMesh* mesh = reduction->mesh;
    Vector at[3];
    for (int k = 0; k < 3; k++) at[k] = vector_at(mesh->positions + 3 * (size_t)mesh->point_of[corners[k]]);
    Vector ab = vector_minus(at[1], at[0]), ac = vector_minus(at[2], at[0]), bc = vector_minus(at[2], at[1]);
    Vector cross = vector_cross(ab, ac);
    float area = sqrtf(vector_dot(cross, cross));
    if (!(area > 0)) return (Shape){{0, 0, 0}, 0};
    float longest = larger(vector_dot(ab, ab), larger(vector_dot(ac, ac), vector_dot(bc, bc)));
    return (Shape){vector_times(cross, 1 / area), area / longest};
}

// The cosines between a triangle and the normals at its corners.
typedef struct {
    float least, mean;
} Facing;

static Facing facing(const Reduction* reduction, const int32_t corners[3], Vector face) {
    Facing found = {1, 0};
    for (int k = 0; k < 3; k++) {
        float cosine = vector_dot(normal_of(reduction, corners[k]), face);
        found = (Facing){smaller(found.least, cosine), found.mean + cosine / 3};
    }
    return found;
}

static bool is_shaded_flat(const Reduction* reduction, int32_t triangle) {
    const int32_t* corners = reduction->mesh->corners + 3 * triangle;
    Vector first = normal_of(reduction, corners[0]);
    return vector_dot(first, normal_of(reduction, corners[1])) > FLAT &&
           vector_dot(first, normal_of(reduction, corners[2])) > FLAT;
}

// Puts `kin` at a corner. False if that spoils the triangle.
static bool move_corner(Change* change, const Reduction* reduction, int32_t corner, int32_t kin) {
    int32_t triangle = corner / 3, moved = corner % 3;
    const int32_t* old = reduction->left.corners + 3 * triangle;
    *change = (Change){triangle, {old[0], old[1], old[2]}, NONE};
    change->corners[moved] = kin;
    Shape before = shape_of(reduction, old), after = shape_of(reduction, change->corners);
    if (after.fatness < THINNEST && after.fatness < before.fatness) return false;
    if (before.fatness >= THINNEST && vector_dot(before.normal, after.normal) <= 0) return false;

    // A facet takes the normals nearest to its own new one, and a smooth triangle the nearest to those that it had.
    bool flat = is_shaded_flat(reduction, triangle);
    for (int k = 0; k < 3; k++) {
        if (k != moved && !flat) continue;
        Eight wanted = *frame_of(reduction, old[k]);
        if (flat) memcpy(&wanted, &after.normal, sizeof(Vector));
        change->corners[k] = nearest_in_kin(reduction, reduction->kin_of[change->corners[k]], wanted);
    }
    Facing now = facing(reduction, change->corners, after.normal);
    if (now.least > 0 && now.mean >= LEAST_FACING) return true;
    Facing was = facing(reduction, old, before.normal);
    return (now.least > 0 || was.least <= 0) && now.mean >= smaller(was.mean, LEAST_FACING);
}

static Change unchanged(const Reduction* reduction, int32_t triangle) {
    const int32_t* corners = reduction->left.corners + 3 * triangle;
    return (Change){triangle, {corners[0], corners[1], corners[2]}, NONE};
}

bool collapse_plan(Collapse* collapse, const Reduction* reduction, const Fan* fan, int32_t target, float limit) {
    const Triangles* left = &reduction->left;
    if (!keeps_topology(reduction, fan, target)) return false;
    size_t count = 0;
    float turn = 0;
    for (size_t at = 0; at < fan->count; at++) {
        int32_t corner = fan->corners[at], vertex = left->corners[corner];
        if (has_point(left, corner / 3, target)) continue;
        Change* change = &collapse->changes[count++];
        int32_t kin = kin_at_target(reduction, fan, vertex, target, limit);
        if (kin == NONE || !move_corner(change, reduction, corner, kin)) return false;
        Vector gap = vector_minus(normal_of(reduction, vertex), normal_of(reduction, change->corners[corner % 3]));
        turn = larger(turn, vector_dot(gap, gap));
    }
    collapse->moved = count;
    // The triangles that go may be all that the point has on one side of a seam.
    if (fan->on_border || fan->on_seam) {
        FOR_EACH_ITEM(corner, left->fans, target) {
            if (!has_point(left, corner / 3, fan->point)) collapse->changes[count++] = unchanged(reduction, corner / 3);
        }
    }
    collapse->homes = count;
    for (size_t at = 0; at < fan->count; at++) {
        int32_t triangle = fan->corners[at] / 3;
        if (has_point(left, triangle, target))
            collapse->changes[count++] = (Change){triangle, {NONE, NONE, NONE}, NONE};
    }
    collapse->count = count;
    collapse->fan = fan;
    collapse->target = target;

    const Places* leading = reduction->leading;
    const int32_t* point_of = reduction->mesh->point_of;
    for (size_t at = 0; at < collapse->homes; at++) {
        const int32_t* corners = collapse->changes[at].corners;
        facet_prepare(&collapse->facets[at], &leading[point_of[corners[0]]], &leading[point_of[corners[1]]],
                      &leading[point_of[corners[2]]]);
    }
    Places way = places_minus(leading[target], leading[fan->point]);
    collapse->length = sqrtf(eight_largest(places_dot(way, way)));
    collapse->shading = SHADING * sqrtf(turn) * collapse->length;
    return collapse->homes > 0;
}

typedef struct {
    Places place;
    Eight looks;
    int32_t primitive;
} Sample;

static inline Sample sample_at(const Reduction* reduction, int32_t sample) {
    const RigPosedMesh* mesh = reduction->mesh;
    const Places* leading = reduction->leading;
    if (sample < (int32_t)mesh->vertices) {
        return (Sample){leading[mesh->point_of[sample]], *looks_of(reduction, sample), mesh->primitive_of[sample]};
    }
    int32_t triangle = sample - (int32_t)mesh->vertices;
    const int32_t *points = points_of(&reduction->full, triangle), *corners = mesh->corners + 3 * triangle;
    Places centre = places_between(&leading[points[0]], &leading[points[1]], &leading[points[2]], 1 / 3.F, 1 / 3.F);
    Eight sum = *looks_of(reduction, corners[0]) + *looks_of(reduction, corners[1]) + *looks_of(reduction, corners[2]);
    return (Sample){centre, sum * (1 / 3.F), mesh->primitive_of[corners[0]]};
}

// The squared distances from a sample to one of the homes. Looks are compared where it is nearest in the first pose.
static inline Eight squares_to_home(const Collapse* collapse, const Reduction* reduction, const Sample* sample,
                                    size_t home) {
    const int32_t* corners = collapse->changes[home].corners;
    if (reduction->mesh->primitive_of[corners[0]] != sample->primitive) return eight_of(INFINITY);
    Foot foot = facet_foot(&collapse->facets[home], &sample->place);
    Eight first = *looks_of(reduction, corners[0]);
    Eight there = first + (*looks_of(reduction, corners[1]) - first) * foot.u[0];
    there += (*looks_of(reduction, corners[2]) - first) * foot.v[0];
    return eight_max(eight_of(square_between(there, sample->looks)), foot.square);
}

// Raises `worst` to a sample's squared distance. `home` is the one to try first, and becomes the last that helped.
static inline void raise_to_sample(float* worst, size_t* home, const Collapse* collapse, const Reduction* reduction,
                                   int32_t number) {
    Sample sample = sample_at(reduction, number);
    Eight nearest = eight_of(INFINITY);
    for (size_t tried = 0; tried < collapse->homes; tried++) {
        nearest = eight_min(squares_to_home(collapse, reduction, &sample, *home), nearest);
        if (eight_within(nearest, *worst)) return;
        *home = *home + 1 == collapse->homes ? 0 : *home + 1;
    }
    *worst = eight_largest(nearest);
}

float collapse_error(const Collapse* collapse, const Reduction* reduction, float bound) {
    const Fan* fan = collapse->fan;
    float worst = collapse->shading * collapse->shading, most = bound * bound;
    if (!(worst <= most)) return INFINITY;
    size_t home = 0, moved = 0;
    // The point itself is most often the furthest.
    raise_to_sample(&worst, &home, collapse, reduction, reduction->kin_of[reduction->left.corners[fan->corners[0]]]);
    for (size_t at = 0; at < fan->count; at++) {
        int32_t triangle = fan->corners[at] / 3;
        if (moved < collapse->moved && collapse->changes[moved].triangle == triangle) home = moved++;
        FOR_EACH_ITEM(sample, reduction->samples, triangle) {
            if (worst > most) return INFINITY;
            raise_to_sample(&worst, &home, collapse, reduction, sample);
        }
    }
    return sqrtf(worst);
}

static size_t nearest_home(const Collapse* collapse, const Reduction* reduction, int32_t number) {
    Sample sample = sample_at(reduction, number);
    size_t nearest = 0;
    float least = INFINITY;
    for (size_t home = 0; home < collapse->homes; home++) {
        float sum = eight_sum(squares_to_home(collapse, reduction, &sample, home));
        if (!(sum < least)) continue;
        nearest = home;
        least = sum;
    }
    return nearest;
}

bool collapse_make(Collapse* collapse, Reduction* reduction, Pile* moves) {
    const Fan* fan = collapse->fan;
    bool gets_sample[2 * MOST_AROUND] = {false};
    moves->count = 0;
    for (size_t at = 0; at < fan->count; at++) {
        int32_t triangle = fan->corners[at] / 3;
        FOR_EACH_ITEM(sample, reduction->samples, triangle) {
            size_t home = nearest_home(collapse, reduction, sample);
            if (collapse->changes[home].triangle == triangle) continue;
            if (!pile_reserve(moves, 1, sizeof(Move), &reduction->scratch)) return false;
            ((Move*)moves->items)[moves->count++] = (Move){sample, collapse->changes[home].triangle};
            gets_sample[home] = true;
        }
    }
    size_t count = collapse->moved;
    for (size_t at = collapse->moved; at < collapse->count; at++) {
        if (at >= collapse->homes || gets_sample[at]) collapse->changes[count++] = collapse->changes[at];
    }
    return reduction_step(reduction, fan->point, collapse->target, collapse->changes, count, moves->items,
                          moves->count);
}
