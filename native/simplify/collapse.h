// Merging a point into a neighbour: whether it may be done, which vertices then take the corners, and what it costs.
#ifndef RIG_COLLAPSE_H
#define RIG_COLLAPSE_H

#include "facet.h"
#include "reduction.h"

// What is around a point.
typedef struct {
    int32_t point;
    size_t count, neighbours, targets;
    int32_t corners[MOST_AROUND];
    int32_t ring[2 * MOST_AROUND]; // The neighbours. It may go to the first `targets`, of which the nearest is first.
    bool on_border, on_seam;
} Fan;

// False if the point must stay.
bool fan_around(Fan* fan, const Reduction* reduction, int32_t point);

typedef struct {
    const Fan* fan;
    int32_t target;
    size_t moved; // The first changes are the triangles that move a corner,
    size_t homes; // then up to here some that only may get samples,
    size_t count; // and then those that go.
    Change changes[2 * MOST_AROUND];
    Facet facets[2 * MOST_AROUND];
    float shading, length; // Distances: what the change of normals counts as, and how far the point goes.
} Collapse;

// False if the collapse would tear, pinch or fold the surface, or carry a corner into other looks than `limit` allows.
bool collapse_plan(Collapse* collapse, const Reduction* reduction, const Fan* fan, int32_t target, float limit);

// The furthest that a sample would be from the new triangles in the leading block of poses, by place or by looks.
// Anything above `bound` may stand for a larger distance.
float collapse_error(const Collapse* collapse, const Reduction* reduction, float bound);

// Makes the step, with each sample at its nearest home. `moves` is working memory. False if memory runs out.
bool collapse_make(Collapse* collapse, Reduction* reduction, Pile* moves);

#endif
