#include "gauge.h"

#include "facet.h"
#include "vector.h"

enum { RUN = 1024 }; // Probes that go through the poses together, so that their points stay in the processor's cache.
enum { SWEEP = 8 };  // Pieces that a probe's range is cut into.
static const float NEAR_PEAK = 0.64F; // Of the squared floor: a place beside which the floor may be passed.

void gauge_start(Gauge* gauge, Reduction* reduction) {
    gauge->reduction = reduction;
    gauge->posed = scratch_take(&reduction->scratch, reduction->mesh->points, sizeof(Places));
    gauge->blocks = scratch_nones(&reduction->scratch, reduction->mesh->points);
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

// The largest squared distance in a block of poses. Anything up to `floor` may stand for a smaller one.
static inline float square_in_block(Gauge* gauge, Probe* probe, int32_t block, float floor) {
    Places place = place_at(gauge, &probe->spot, block),
           gap = places_minus(place, place_at(gauge, &probe->foot, block));
    return eight_within(places_dot(gap, gap), floor) ? 0 : square_beyond_foot(gauge, probe, &place, block, floor);
}

bool gauge_passes(Gauge* gauge, Probe* probes, size_t count, const int32_t* blocks, size_t block_count, float limit) {
    float most = limit * limit;
    for (size_t turn = 0; turn <= block_count; turn++) {
        for (size_t at = 0; at < count; at++) {
            if (square_in_block(gauge, &probes[at], turn ? blocks[turn - 1] : 0, most) > most) return false;
        }
    }
    return true;
}

float gauge_measure(Gauge* gauge, Probe* probes, size_t count, float least, float limit) {
    float worst = least * least, most = limit * limit;
    for (size_t first = 0; first < count; first += RUN) {
        size_t end = first + RUN < count ? first + RUN : count;
        for (int32_t block = 0; block < (int32_t)gauge->reduction->mesh->blocks; block++) {
            for (Probe* probe = probes + first; probe < probes + end; probe++) {
                float floor = probe->square > worst ? probe->square : worst;
                float square = square_in_block(gauge, probe, block, floor);
                if (square <= floor) continue;
                probe->square = square;
                probe->block = block;
                if (square <= most) worst = square;
            }
        }
    }
    return sqrtf(worst);
}
