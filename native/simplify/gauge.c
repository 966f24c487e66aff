#include "gauge.h"

#include "facet.h"
#include "vector.h"

enum { RUN = 1024 }; // Probes that go through the poses together, so that their points stay in the processor's cache.
enum { SWEEP = 8 };  // Pieces that a probe's range is cut into.
static const float SAME_STRETCH = 1e-8F; // The squared share by which a product of two axes may change.
static const float NEAR_PEAK = 0.64F;    // Of the squared floor: a place beside which the floor may be passed.

// Whether a matrix stretches alike in all poses.
static bool keeps_lengths(const RigPosedMesh* mesh, size_t matrix) {
    float first[3][3];
    for (size_t block = 0; block < mesh->blocks; block++) {
        const Eight* m = (const Eight*)mesh->palettes + 12 * (block * mesh->matrices + matrix);
        for (int i = 0; i < 3; i++) {
            for (int j = i; j >= 0; j--) {
                Eight product = m[i] * m[j] + m[4 + i] * m[4 + j] + m[8 + i] * m[8 + j];
                if (block == 0) first[i][j] = product[0];
                Eight change = product - first[i][j];
                if (!eight_within(change * change, SAME_STRETCH * first[i][i] * first[j][j])) return false;
            }
        }
    }
    return true;
}

void gauge_start(Gauge* gauge, Reduction* reduction) {
    const RigPosedMesh* mesh = reduction->mesh;
    gauge->reduction = reduction;
    gauge->posed = scratch_take(&reduction->scratch, mesh->points, sizeof(Places));
    gauge->blocks = scratch_nones(&reduction->scratch, mesh->points);
    gauge->carriers = scratch_nones(&reduction->scratch, mesh->points);
    bool* is_rigid = scratch_take(&reduction->scratch, mesh->matrices, sizeof(bool));
    if (reduction->scratch.failed) return;
    for (size_t matrix = 0; matrix < mesh->matrices; matrix++) is_rigid[matrix] = keeps_lengths(mesh, matrix);
    for (size_t point = 0; point < mesh->points; point++) {
        const float* weights = mesh->weights + RIG_INFLUENCES * point;
        bool alone = weights[0] == 1 && mesh->delta_starts[point] == mesh->delta_starts[point + 1];
        for (int lane = 1; lane < RIG_INFLUENCES; lane++) alone = alone && weights[lane] == 0;
        int32_t slot = mesh->slots[RIG_INFLUENCES * point];
        if (alone && is_rigid[slot]) gauge->carriers[point] = slot;
    }
}

static inline const Places* place_of(Gauge* gauge, int32_t point, int32_t block) {
    if (block == 0) return &gauge->reduction->leading[point];
    if (gauge->blocks[point] != block) {
        gauge->blocks[point] = block;
        gauge->posed[point] = posed_point(gauge->reduction->mesh, point, (size_t)block);
    }
    return &gauge->posed[point];
}

static inline Places place_at(Gauge* gauge, const Spot* spot, int32_t block) {
    const Places *a = place_of(gauge, spot->points[0], block), *b = place_of(gauge, spot->points[1], block);
    return places_between(a, b, place_of(gauge, spot->points[2], block), spot->u, spot->v);
}

static Foot foot_on(Gauge* gauge, const int32_t points[3], const Places* place, int32_t block) {
    const Places *a = place_of(gauge, points[0], block), *b = place_of(gauge, points[1], block);
    Facet facet;
    facet_prepare(&facet, a, b, place_of(gauge, points[2], block));
    return facet_foot(&facet, place);
}

// Lowers `squares` by the triangles around one, until they are within `floor`.
static Eight around(Gauge* gauge, const Triangles* set, int32_t triangle, const Places* place, int32_t block,
                    Eight squares, float floor) {
    int32_t primitive = primitive_of(gauge->reduction, triangle);
    for (int k = 0; k < 3; k++) {
        size_t seen = 0;
        FOR_EACH_ITEM(corner, set->fans, points_of(set, triangle)[k]) {
            if (eight_within(squares, floor)) return squares;
            if (seen++ == MOST_AROUND) break;
            if (corner / 3 == triangle || primitive_of(gauge->reduction, corner / 3) != primitive) continue;
            squares = eight_min(foot_on(gauge, points_of(set, corner / 3), place, block).square, squares);
        }
    }
    return squares;
}

static const Triangles* other_surface(const Gauge* gauge, const Probe* probe) {
    return probe->is_on_full ? &gauge->reduction->left : &gauge->reduction->full;
}

// The largest squared distance of a place on a probe's edge.
static float square_along(Gauge* gauge, const Probe* probe, float share, int32_t block, float floor) {
    const Triangles* other = other_surface(gauge, probe);
    Spot spot = probe->spot;
    spot.u = share;
    Places place = place_at(gauge, &spot, block);
    int32_t nearer = probe->near[share > probe->spot.u];
    Eight squares = foot_on(gauge, points_of(other, nearer), &place, block).square;
    return eight_largest(around(gauge, other, nearer, &place, block, squares, floor));
}

// A pose has slid the edge over the other surface, so its peak is not where it was. Looks for it in the probe's range.
static float sweep(Gauge* gauge, const Probe* probe, int32_t block, float floor) {
    float step = (probe->high - probe->low) / SWEEP, peak = 0, worst = NEAR_PEAK * floor;
    for (int at = 1; at < SWEEP; at++) {
        float share = probe->low + (float)at * step, square = square_along(gauge, probe, share, block, worst);
        if (square <= worst) continue;
        worst = square;
        peak = share;
    }
    for (int side = -1; side <= 1 && peak > 0; side += 2) {
        worst = larger(worst, square_along(gauge, probe, peak + (float)side * step / 2, block, worst));
    }
    return worst;
}

static float square_beyond_foot(Gauge* gauge, Probe* probe, const Places* place, int32_t block, float floor) {
    const Triangles* other = other_surface(gauge, probe);
    Foot one = foot_on(gauge, points_of(other, probe->near[0]), place, block), two = one;
    if (probe->near[1] == probe->near[0]) {
        probe->foot.u = one.u[0];
        probe->foot.v = one.v[0];
    } else {
        two = foot_on(gauge, points_of(other, probe->near[1]), place, block);
    }
    if (eight_within(one.square, floor) && eight_within(two.square, floor)) return 0;
    Eight squares = around(gauge, other, probe->near[0], place, block, eight_min(one.square, two.square), floor);
    float square = eight_largest(squares);
    return probe->high > 0 ? larger(square, sweep(gauge, probe, block, larger(square, floor))) : square;
}

static inline bool is_near_foot(Gauge* gauge, const Probe* probe, const Places* place, int32_t block, float floor) {
    Places gap = places_minus(*place, place_at(gauge, &probe->foot, block));
    return eight_within(places_dot(gap, gap), floor);
}

// The largest squared distance in a block of poses. Anything up to `floor` may stand for a smaller one.
static inline float square_in_block(Gauge* gauge, Probe* probe, int32_t block, float floor) {
    Places place = place_at(gauge, &probe->spot, block);
    return is_near_foot(gauge, probe, &place, block, floor) ? 0
                                                            : square_beyond_foot(gauge, probe, &place, block, floor);
}

// Whether a probe is within `floor` of a foot that moves with it as one, so that no further pose can part them.
static bool is_settled(Gauge* gauge, const Probe* probe, float floor) {
    int32_t carrier = gauge->carriers[probe->spot.points[0]];
    if (carrier == NONE) return false;
    for (int k = 0; k < 3; k++) {
        if (gauge->carriers[probe->spot.points[k]] != carrier) return false;
        if (gauge->carriers[probe->foot.points[k]] != carrier) return false;
    }
    Places place = place_at(gauge, &probe->spot, 0);
    return is_near_foot(gauge, probe, &place, 0, floor);
}

// Moves the settled probes to the end, and returns how many others there are.
static size_t set_aside_settled(Gauge* gauge, Probe* probes, size_t count, float floor) {
    size_t open = 0;
    for (size_t at = 0; at < count; at++) {
        if (is_settled(gauge, &probes[at], floor)) continue;
        Probe probe = probes[at];
        probes[at] = probes[open];
        probes[open++] = probe;
    }
    return open;
}

bool gauge_passes(Gauge* gauge, Probe* probes, size_t count, const int32_t* blocks, size_t block_count, float limit) {
    float most = limit * limit;
    for (size_t turn = 0; turn <= block_count; turn++) {
        if (turn == 1) count = set_aside_settled(gauge, probes, count, most);
        for (size_t at = 0; at < count; at++) {
            if (square_in_block(gauge, &probes[at], turn ? blocks[turn - 1] : 0, most) > most) return false;
        }
    }
    return true;
}

// Returns the largest squared distance up to `most`, or `worst` if that is larger.
static float measure_block(Gauge* gauge, Probe* probes, size_t count, int32_t block, float worst, float most) {
    for (Probe* probe = probes; probe < probes + count; probe++) {
        float floor = larger(probe->square, worst), square = square_in_block(gauge, probe, block, floor);
        if (square <= floor) continue;
        probe->square = square;
        probe->block = block;
        if (square <= most) worst = square;
    }
    return worst;
}

float gauge_measure(Gauge* gauge, Probe* probes, size_t count, float least, float limit) {
    if (!count) return least;
    float most = limit * limit, worst = measure_block(gauge, probes, count, 0, least * least, most);
    size_t open = set_aside_settled(gauge, probes, count, worst);
    for (size_t first = 0; first < open; first += RUN) {
        for (int32_t block = 1; block < (int32_t)gauge->reduction->mesh->blocks; block++) {
            worst = measure_block(gauge, probes + first, open - first < RUN ? open - first : RUN, block, worst, most);
        }
    }
    return sqrtf(worst);
}
