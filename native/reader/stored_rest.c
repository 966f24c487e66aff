// Linear blend skinning in float32. The compiler sums in another order, which the slack allows for.
#include "stored_rest.h"

#include "stored_values.h"

enum { BATCH = 256 }; // Vertices that are morphed at a time.

typedef float Point __attribute__((vector_size(16), aligned(4))); // x, y, z and an idle lane.
typedef int32_t Choice __attribute__((vector_size(16)));

typedef struct {
    Point low, high;
} Box;

// A palette entry, or the node of a rigid draw.
typedef struct {
    Point columns[MATRIX_WIDTH];
    Box followers; // Their positions before morphs.
    bool mirrored, singular;
} Mover;

typedef struct {
    const float *positions, *weights, *morph_positions, *collision;
    const uint16_t* lanes;
    Box bounds;
    float furthest_morph, collision_error;
} Posing;

static const Box EMPTY = {{INFINITY, INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, -INFINITY, 0}};

static inline Point choose(Choice first, Point a, Point b) {
    return (Point)((first & (Choice)a) | (~first & (Choice)b));
}

static inline void widen(Box* box, Point point) {
    box->low = choose(point < box->low, point, box->low);
    box->high = choose(point > box->high, point, box->high);
}

static inline Point moved_by(const Mover* mover, const float* point) {
    const Point* columns = mover->columns;
    return columns[0] * point[0] + columns[1] * point[1] + columns[2] * point[2] + columns[3];
}

static bool is_followed(const Mover* mover) { return mover->followers.low[0] <= mover->followers.high[0]; }

static Mover mover_of(const double* matrix, double singular_ratio) {
    Mover mover = {
        .followers = EMPTY, .mirrored = volume_of(matrix) < 0, .singular = has_no_volume(matrix, singular_ratio)};
    for (int i = 0; i < MATRIX_SIZE; i++) mover.columns[i % MATRIX_WIDTH][i / MATRIX_WIDTH] = (float)matrix[i];
    return mover;
}

// The joints' movers, then the draws'.
static RigFault make_movers(Mover* movers, const RigStoredLayout* layout, const double* worlds,
                            const int32_t* joint_nodes, const float* binds, double max_magnitude,
                            double singular_ratio) {
    for (size_t joint = 0; joint < layout->joints; joint++) {
        double bind[MATRIX_SIZE], entry[MATRIX_SIZE];
        widen_matrix(bind, binds + joint * MATRIX_SIZE);
        multiply_matrices(entry, worlds + (size_t)joint_nodes[joint] * MATRIX_SIZE, bind);
        for (int i = 0; i < MATRIX_SIZE; i++)
            if (!(fabs(entry[i]) <= max_magnitude)) return "palettes_too_large";
        movers[joint] = mover_of(entry, singular_ratio);
    }
    for (size_t draw = 0; draw < layout->draws; draw++)
        movers[layout->joints + draw] =
            mover_of(worlds + (size_t)layout->draw_nodes[draw] * MATRIX_SIZE, singular_ratio);
    return NULL;
}

// The positions of `count` vertices with the morphs added, which is `morphed` if there is one. A target's `deltas`
// come `stride` floats after those of the one before.
static const float* add_morphs(float* morphed, Posing* posing, const float* positions, size_t count,
                               const float* deltas, size_t stride, const float* amounts, size_t targets) {
    if (all_within(amounts, targets, 0)) return positions;
    float moves[3 * BATCH] = {0}, reaches[3 * BATCH] = {0};
    for (size_t target = 0; target < targets; target++) {
        if (amounts[target] == 0) continue;
        for (size_t i = 0; i < 3 * count; i++) {
            float move = deltas[target * stride + i] * amounts[target];
            moves[i] += move;
            reaches[i] += fabsf(move);
        }
    }
    for (size_t i = 0; i < 3 * count; i++) {
        morphed[i] = positions[i] + moves[i];
        posing->furthest_morph = reaches[i] > posing->furthest_morph ? reaches[i] : posing->furthest_morph;
    }
    return morphed;
}

// Poses the `points` that stand for the vertices from `first` on. With no `joints` they follow the first mover alone.
static RigFault pose_batch(Posing* posing, Mover* movers, size_t joints, size_t first, const float* points,
                           size_t count) {
    Box bounds = posing->bounds;
    for (size_t i = 0; i < count; i++) {
        const float *stored = posing->positions + 3 * (first + i), *point = points + 3 * i;
        Point unmorphed = {stored[0], stored[1], stored[2], 0}, posed = {0};
        if (!joints) {
            widen(&movers->followers, unmorphed);
            posed = moved_by(movers, point);
        }
        for (size_t lane = 0; joints && lane < RIG_INFLUENCES; lane++) {
            size_t at = (first + i) * RIG_INFLUENCES + lane;
            if (!(posing->weights[at] > 0)) continue;
            if (posing->lanes[at] >= joints) return "tables_disagree";
            widen(&movers[posing->lanes[at]].followers, unmorphed);
            posed += moved_by(movers + posing->lanes[at], point) * posing->weights[at];
        }
        widen(&bounds, posed);
        for (int axis = 0; posing->collision && axis < 3; axis++) {
            float error = fabsf(*posing->collision++ - posed[axis]);
            if (!(error <= posing->collision_error)) posing->collision_error = isnan(error) ? INFINITY : error;
        }
    }
    posing->bounds = bounds;
    return NULL;
}

static RigFault pose_draws(Posing* posing, Mover* movers, const RigStoredLayout* layout, const float* morph_weights,
                           const int64_t* weight_offsets, size_t collision_room) {
    RigFault fault = NULL;
    for (size_t draw = 0; !fault && draw < layout->draws; draw++) {
        size_t primitive = (size_t)layout->draw_primitives[draw], node = (size_t)layout->draw_nodes[draw];
        size_t first = (size_t)layout->vertex_offsets[primitive], count = run_length(layout->vertex_offsets, primitive);
        size_t targets = posing->morph_positions ? run_length(weight_offsets, node) : 0;
        int32_t skin = layout->draw_skins[draw];
        size_t joints = skin < 0 ? 0 : run_length(layout->skin_offsets, (size_t)skin);
        Mover* own = movers + (joints ? (size_t)layout->skin_offsets[skin] : layout->joints + draw);
        if (targets * count != run_length(layout->morph_offsets, primitive) || count > collision_room ||
            (joints && !(posing->lanes && posing->weights)))
            return "tables_disagree";
        collision_room -= count;
        for (size_t done = 0; !fault && done < count; done += BATCH) {
            size_t batch = count - done < BATCH ? count - done : BATCH;
            const float* points = posing->positions + 3 * (first + done);
            float morphed[3 * BATCH];
            if (targets) {
                const float* deltas = posing->morph_positions + 3 * ((size_t)layout->morph_offsets[primitive] + done);
                const float* amounts = morph_weights + weight_offsets[node];
                points = add_morphs(morphed, posing, points, batch, deltas, 3 * count, amounts, targets);
            }
            fault = pose_batch(posing, own, joints, first + done, points, batch);
        }
    }
    return fault;
}

static bool boxes_match(const Mover* movers, const float* stored, size_t joints) {
    bool match = true;
    for (size_t joint = 0; joint < joints; joint++, stored += 6) {
        const Box* box = &movers[joint].followers;
        for (int axis = 0; axis < 3; axis++)
            match &= stored[axis] == box->low[axis] && stored[3 + axis] == box->high[axis];
    }
    return match;
}

// The largest sum of the magnitudes of the terms that make a coordinate, to which rounding errors are in proportion.
static double term_magnitude(const Mover* movers, size_t count, float furthest_morph) {
    float largest = 0;
    for (const Mover* mover = movers; mover < movers + count; mover++) {
        for (int row = 0; is_followed(mover) && row < 3; row++) {
            float sum = 0;
            for (int axis = 0; axis < 3; axis++) {
                float low = -mover->followers.low[axis], high = mover->followers.high[axis];
                sum += fabsf(mover->columns[axis][row]) * ((low > high ? low : high) + furthest_morph);
            }
            sum += fabsf(mover->columns[3][row]);
            largest = sum > largest ? sum : largest;
        }
    }
    return largest;
}

// Without volume there is no outside, and the sign of the determinant is rounding noise.
static uint8_t windings_of(bool mirrored, bool either) {
    return either ? WINDING_PLAIN | WINDING_REVERSED : (mirrored ? WINDING_REVERSED : WINDING_PLAIN);
}

static RigFault check_orientation(uint8_t* windings, const Mover* movers, const RigStoredLayout* layout, bool any) {
    bool singular = false, mixed = false;
    for (size_t draw = 0; draw < layout->draws; draw++) {
        int32_t skin = layout->draw_skins[draw];
        if (skin < 0) {
            windings[draw] =
                windings_of(movers[layout->joints + draw].mirrored, movers[layout->joints + draw].singular);
            continue;
        }
        bool upright = false, mirrored = false;
        for (int64_t joint = layout->skin_offsets[skin]; !any && joint < layout->skin_offsets[skin + 1]; joint++) {
            if (!is_followed(movers + joint)) continue;
            singular |= movers[joint].singular;
            mirrored |= movers[joint].mirrored;
            upright |= !movers[joint].mirrored;
        }
        mixed |= upright && mirrored;
        windings[draw] = windings_of(!upright, any);
    }
    if (singular) return "joint_singular";
    return mixed ? "mixed_orientation" : NULL;
}

static RigFault check_bounds(float* measured, const Box* bounds, const float* stored, double slack) {
    bool near = true;
    for (int i = 0; i < 6; i++) {
        measured[i] = i < 3 ? bounds->low[i] : bounds->high[i - 3];
        near &= fabs((double)stored[i] - measured[i]) <= slack + 1e-30; // Subnormal numbers round more coarsely.
    }
    return near ? NULL : "rest_bounds";
}

RigFault rig_check_stored_rest(float* measured, uint8_t* windings, const RigStoredLayout* layout, const double* worlds,
                               const int32_t* joint_nodes, const float* inverse_binds, const float* influence_bounds,
                               const float* rest_bounds, const float* positions, const uint16_t* lanes,
                               const float* weights, const float* morph_positions, const float* morph_weights,
                               const int64_t* weight_offsets, const float* collision, size_t drawn,
                               bool any_orientation, double max_magnitude, double singular_ratio, double rest_slack,
                               const RigHeap* heap) {
    size_t count = layout->joints + layout->draws;
    Mover* movers = heap_zeros(heap, count + 1, sizeof(Mover));
    if (!movers) return "no_memory";
    Posing posing = {positions, weights, morph_positions, collision, lanes, EMPTY, 0, 0};
    RigFault fault = make_movers(movers, layout, worlds, joint_nodes, inverse_binds, max_magnitude, singular_ratio);
    if (!fault)
        fault = pose_draws(&posing, movers, layout, morph_weights, weight_offsets, collision ? drawn : SIZE_MAX);
    if (!fault && !boxes_match(movers, influence_bounds, layout->joints)) fault = "influence_bounds";
    double slack = rest_slack * term_magnitude(movers, count, posing.furthest_morph);
    if (!fault) fault = check_bounds(measured, &posing.bounds, rest_bounds, slack);
    if (!fault) fault = check_orientation(windings, movers, layout, any_orientation);
    if (!fault && posing.collision_error > slack) fault = "collision_vertices";
    heap_free(heap, movers);
    return fault;
}

int64_t rig_first_false_collision(const RigStoredLayout* layout, const uint32_t* corners, const uint8_t* windings,
                                  const uint32_t* collision, size_t drawn) {
    uint32_t first_vertex = 0;
    for (size_t draw = 0; draw < layout->draws; draw++) {
        size_t primitive = (size_t)layout->draw_primitives[draw],
               count = run_length(layout->triangle_offsets, primitive);
        if (count > drawn) return (int64_t)draw;
        const uint32_t* own = corners + 3 * layout->triangle_offsets[primitive];
        bool plain = windings[draw] & WINDING_PLAIN, reversed = windings[draw] & WINDING_REVERSED;
        for (size_t i = 0; i < count; i++, own += 3, collision += 3) {
            uint32_t a = collision[0] - first_vertex, b = collision[1] - first_vertex, c = collision[2] - first_vertex;
            plain &= a == own[0] && b == own[1] && c == own[2];
            reversed &= a == own[0] && b == own[2] && c == own[1];
        }
        if (!plain && !reversed) return (int64_t)draw;
        drawn -= count;
        first_vertex += (uint32_t)run_length(layout->vertex_offsets, primitive);
    }
    return -1;
}
