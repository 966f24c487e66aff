// Linear blend skinning of both ends of each link, in double precision.
//
// A probe turns one joint, so most vertices stand still in most poses. A link whose palette entries and morph weights
// are, bit for bit, those of the pose before keeps that pose's gap, and is held to the new pose's slack with it.
#include "link_gaps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK = 64,  // Links that go through the poses together, so that their data stays in the processor's cache.
    SPAN = 64,   // Poses at once: the bits of a PoseSet.
    MATRIX = 12, // Numbers in a palette entry.
    WORD = 64,   // Targets in a word of `movers`.
    SIDES = 2,
};
enum { SOUND, REPAIRED, FAULTY, KINDS };

static const double OVERFLOWED = 1e100; // Metres.

typedef uint64_t PoseSet;
typedef double Row __attribute__((vector_size(4 * sizeof(double))));

typedef struct {
    const int32_t* ends;
    size_t vertices, lanes, entries, targets, words;
    const double* positions;
    const int32_t* slots;
    const double* weights;
    const float* deltas;
    const uint64_t* movers;
    const double* palettes; // From the span's first pose on, like `morphs`.
    const double* morphs;
    PoseSet* entry_changes;  // [entries]: the poses in which each differs from the pose before.
    PoseSet* target_changes; // [targets]: likewise.
    PoseSet* target_uses;    // [targets]: the poses in which each has weight.
    // Of the chunk at hand:
    size_t* moving; // The targets that are used and that move one of its vertices.
    size_t moving_count;
    double* moves; // [moving_count][CHUNK][3]
    PoseSet morph_changes;
    double points[CHUNK * 3]; // Morphed.
} Side;

typedef struct {
    double square;
    size_t link, pose;
} Gap;

typedef struct {
    const RigLinks* linked;
    Side sides[SIDES];
    const double* slack;
    size_t first_pose, poses; // The span.
    bool* wrong;
    Gap widest[KINDS];
} Meter;

static bool same_bits(const double* first, const double* second, size_t count) {
    return memcmp(first, second, count * sizeof(double)) == 0;
}

// The span's first pose counts as a change.
static void find_changes(Side* side, size_t poses) {
    for (size_t entry = 0; entry < side->entries; entry++) side->entry_changes[entry] = 1;
    for (size_t pose = 1; pose < poses; pose++) {
        for (size_t entry = 0; entry < side->entries; entry++) {
            const double* now = side->palettes + (pose * side->entries + entry) * MATRIX;
            if (!same_bits(now, now - side->entries * MATRIX, MATRIX)) side->entry_changes[entry] |= (PoseSet)1 << pose;
        }
    }
    for (size_t target = 0; target < side->targets; target++) {
        side->target_changes[target] = side->target_uses[target] = 0;
        for (size_t pose = 0; pose < poses; pose++) {
            const double* now = side->morphs + pose * side->targets + target;
            if (*now != 0) side->target_uses[target] |= (PoseSet)1 << pose;
            if (pose && !same_bits(now, now - side->targets, 1)) side->target_changes[target] |= (PoseSet)1 << pose;
        }
    }
}

static uint64_t movers_of(const Side* side, size_t first, size_t count, size_t word) {
    uint64_t movers = 0;
    for (size_t i = 0; i < count; i++) movers |= side->movers[(size_t)side->ends[first + i] * side->words + word];
    return movers;
}

static void gather_moves(Side* side, size_t first, size_t count) {
    side->moving_count = 0;
    side->morph_changes = 1;
    uint64_t movers = 0;
    for (size_t target = 0; side->deltas && target < side->targets; target++) {
        if (target % WORD == 0) movers = movers_of(side, first, count, target / WORD);
        if (!side->target_uses[target] || !(movers >> target % WORD & 1)) continue;
        double* moves = side->moves + side->moving_count * CHUNK * 3;
        for (size_t i = 0; i < count; i++) {
            const float* delta = side->deltas + (target * side->vertices + (size_t)side->ends[first + i]) * 3;
            for (size_t axis = 0; axis < 3; axis++) moves[i * 3 + axis] = delta[axis];
        }
        side->moving[side->moving_count++] = target;
        side->morph_changes |= side->target_changes[target];
    }
}

static void morph(Side* side, size_t first, size_t count, size_t pose) {
    double* restrict points = side->points;
    for (size_t i = 0; i < count; i++) {
        memcpy(points + i * 3, side->positions + (size_t)side->ends[first + i] * 3, 3 * sizeof(double));
    }
    for (size_t place = 0; place < side->moving_count; place++) {
        double weight = side->morphs[pose * side->targets + side->moving[place]];
        const double* restrict moves = side->moves + place * CHUNK * 3;
        if (weight == 0) continue;
        for (size_t i = 0; i < count * 3; i++) points[i] += weight * moves[i];
    }
}

static PoseSet changes_of(const Side* side, size_t link) {
    size_t start = (size_t)side->ends[link] * side->lanes;
    PoseSet changes = side->morph_changes;
    for (size_t lane = start; lane < start + side->lanes; lane++) {
        if (side->weights[lane] != 0) changes |= side->entry_changes[side->slots[lane]];
    }
    return changes;
}

// The four terms of each coordinate of a skinned vertex.
static inline void skin(Row terms[3], const Side* side, size_t link, const double* point, size_t pose) {
    const double* palette = side->palettes + pose * side->entries * MATRIX;
    size_t start = (size_t)side->ends[link] * side->lanes;
    Row blend[3] = {{0}, {0}, {0}};
    for (size_t lane = start; lane < start + side->lanes; lane++) {
        double weight = side->weights[lane];
        if (weight == 0) continue;
        for (size_t axis = 0; axis < 3; axis++) {
            Row row;
            memcpy(&row, palette + (size_t)side->slots[lane] * MATRIX + axis * 4, sizeof(Row));
            blend[axis] += weight * row;
        }
    }
    for (size_t axis = 0; axis < 3; axis++) terms[axis] = blend[axis] * (Row){point[0], point[1], point[2], 1};
}

static double squared_gap(const Side sides[SIDES], size_t link, size_t place, size_t pose) {
    Row before[3];
    Row after[3];
    skin(before, &sides[0], link, sides[0].points + place * 3, pose);
    skin(after, &sides[1], link, sides[1].points + place * 3, pose);
    double square = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        Row terms = before[axis] - after[axis];
        double gap = (terms[0] + terms[1]) + (terms[2] + terms[3]);
        square += gap * gap;
    }
    return square;
}

static void widen(Gap* widest, Gap gap) {
    if (gap.square > widest->square) *widest = gap;
}

static inline void judge(Meter* meter, size_t link, size_t pose, double square) {
    double declared = meter->linked->declared[link];
    double slack = meter->slack[meter->first_pose + pose];
    if (!isfinite(square)) square = slack < OVERFLOWED ? OVERFLOWED * OVERFLOWED : 0;
    Gap gap = {square, link, meter->first_pose + pose};
    if (!isfinite(declared)) return;
    widen(&meter->widest[declared == meter->linked->tolerance ? SOUND : REPAIRED], gap);
    if (square > (declared + slack) * (declared + slack)) {
        meter->wrong[link] = true;
        widen(&meter->widest[FAULTY], gap);
    }
}

static void measure_chunk(Meter* meter, size_t first, size_t count) {
    Side* sides = meter->sides;
    for (size_t side = 0; side < SIDES; side++) gather_moves(&sides[side], first, count);
    PoseSet changes[CHUNK];
    PoseSet any_changes = 0;
    for (size_t i = 0; i < count; i++) {
        changes[i] = changes_of(&sides[0], first + i) | changes_of(&sides[1], first + i) | 1;
        any_changes |= changes[i];
    }

    double squares[CHUNK];
    double judged_slack = 0; // Every gap in `squares` has been held to this slack, or to a smaller one.
    for (size_t pose = 0; pose < meter->poses; pose++) {
        double slack = meter->slack[meter->first_pose + pose];
        bool tighter = slack < judged_slack;
        if (!(any_changes >> pose & 1) && !tighter) continue;
        for (size_t side = 0; side < SIDES; side++) {
            if (sides[side].morph_changes >> pose & 1) morph(&sides[side], first, count, pose);
        }
        for (size_t i = 0; i < count; i++) {
            bool changed = changes[i] >> pose & 1;
            if (changed) squares[i] = squared_gap(sides, first + i, i, pose);
            if (changed || tighter) judge(meter, first + i, pose, squares[i]);
        }
        judged_slack = slack;
    }
}

static bool allocate(Side* side) {
    side->entry_changes = calloc(side->entries + 1, sizeof(PoseSet));
    side->target_changes = calloc(side->targets + 1, sizeof(PoseSet));
    side->target_uses = calloc(side->targets + 1, sizeof(PoseSet));
    side->moving = calloc(side->targets + 1, sizeof(size_t));
    side->moves = malloc((side->targets + 1) * sizeof(side->points));
    return side->entry_changes && side->target_changes && side->target_uses && side->moving && side->moves;
}

static void release(Side* side) {
    free(side->entry_changes);
    free(side->target_changes);
    free(side->target_uses);
    free(side->moving);
    free(side->moves);
}

static Side source_side(const RigLinks* linked) {
    return (Side){
        .ends = linked->source_ends,
        .vertices = linked->source_vertices,
        .lanes = linked->source_lanes,
        .entries = linked->source_entries,
        .targets = linked->source_targets,
        .positions = linked->source_positions,
        .slots = linked->source_slots,
        .weights = linked->source_weights,
        .deltas = linked->source_deltas,
        .words = linked->source_words,
        .movers = linked->source_movers,
    };
}

static Side artifact_side(const RigLinks* linked) {
    return (Side){
        .ends = linked->artifact_ends,
        .vertices = linked->artifact_vertices,
        .lanes = linked->artifact_lanes,
        .entries = linked->artifact_entries,
        .targets = linked->artifact_targets,
        .positions = linked->artifact_positions,
        .slots = linked->artifact_slots,
        .weights = linked->artifact_weights,
        .deltas = linked->artifact_deltas,
        .words = linked->artifact_words,
        .movers = linked->artifact_movers,
    };
}

static void start_span(Side* side, const double* palettes, const double* morphs, size_t first_pose, size_t poses) {
    side->palettes = palettes + first_pose * side->entries * MATRIX;
    side->morphs = morphs + first_pose * side->targets;
    find_changes(side, poses);
}

RigStatus rig_widest_link_gaps(double* squares, int64_t* places, bool* wrong, const RigLinks* linked,
                               const double* source_palettes, const double* source_morphs,
                               const double* artifact_palettes, const double* artifact_morphs, const double* slack,
                               size_t poses) {
    Meter meter = {.linked = linked, .sides = {source_side(linked), artifact_side(linked)}, .slack = slack};
    meter.wrong = wrong;
    bool allocated = allocate(&meter.sides[0]) && allocate(&meter.sides[1]);
    for (; allocated && meter.first_pose < poses; meter.first_pose += SPAN) {
        meter.poses = poses - meter.first_pose < SPAN ? poses - meter.first_pose : SPAN;
        start_span(&meter.sides[0], source_palettes, source_morphs, meter.first_pose, meter.poses);
        start_span(&meter.sides[1], artifact_palettes, artifact_morphs, meter.first_pose, meter.poses);
        for (size_t first = 0; first < linked->links; first += CHUNK) {
            measure_chunk(&meter, first, linked->links - first < CHUNK ? linked->links - first : CHUNK);
        }
    }
    for (size_t kind = 0; kind < KINDS; kind++) {
        squares[kind] = meter.widest[kind].square;
        places[kind * 2] = (int64_t)meter.widest[kind].link;
        places[kind * 2 + 1] = (int64_t)meter.widest[kind].pose;
    }
    release(&meter.sides[0]);
    release(&meter.sides[1]);
    return allocated ? RIG_DONE : RIG_NO_MEMORY;
}
