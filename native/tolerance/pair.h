// The exact and the rounded model, posed at the same instants.
#ifndef RIG_PAIR_H
#define RIG_PAIR_H

#include "../runtime/poser.h"
#include "tiles.h"

enum { EXACT, ROUNDED };

// One of the two models.
typedef struct {
    const RigShape* shape;
    Poser poser;
    Matrix* earlier_worlds; // Of the group before, whose last instant may start this one's first panel.
    Wide* earlier_weights;
    Matrix* table; // Palettes and then world matrices, with control points in place of middles.
} Side;

typedef struct {
    WideMask middles; // Which instants of the group are the middles of panels.
    Side sides[2];
    const RigTiles* tiling;
    bool* is_used; // For each matrix: whether a tile follows it. Other palettes are left out of the tables.
    bool has_middles;
} Pair;

Side side_in(Scratch* scratch, const RigTiles* tiling, const RigSkeleton* skeleton, const RigCurves* table,
             const RigShape* shape);

void pair_start(Pair* pair, Scratch* scratch, const RigTiles* tiling, const Side* exact, const Side* rounded);

// Poses both models at the group from `start` on, which must follow the one before. `middles` may be NULL.
void pair_pose(Pair* pair, Group* group, const RigInstants* instants, const uint8_t* middles, size_t start);

// Replaces each middle by the Bézier control point of the parabola through it and its two neighbours.
static inline Wide control_point(Wide value, Wide earlier, WideMask middles) {
    Wide before = __builtin_shufflevector(earlier, value, 3, 4, 5, 6);
    Wide after = __builtin_shufflevector(value, value, 1, 2, 3, 3);
    return wide_select(middles, value + value - (before + after) * 0.5, value);
}

#endif
