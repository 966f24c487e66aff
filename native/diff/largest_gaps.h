#ifndef RIG_LARGEST_GAPS_H
#define RIG_LARGEST_GAPS_H

#include "../posing/morphed_points.h"

enum { TIE_CORNERS = 6 }; // Three for each place.

// Skinned points, the first `ties` of which are each tied to two places among the others.
typedef struct {
    const uint32_t* slots;   // (points, 4): each point's matrices.
    const float* influences; // (points, 4): their weights.
    const uint32_t* corners; // (ties, 2, 3): the points that make each place.
    const double* shares;    // (ties, 2, 3): their weights.
    const uint32_t* order;   // The ties, with those that share their points side by side.
    size_t points;
    size_t ties;
    size_t matrices;
} RigTiedPoints;

// For each pose, the largest squared distance from a tied point to the nearer of its places. One that is not a number
// counts as infinite. `palettes` is (poses, matrices, 12) and `morph_weights` is (poses, weights). `posed` is working
// memory of (points, 12). There are at most as many ties as points.
//
// Only the largest counts: a pose may get too low a value if it is clearly below another, or below the distance
// `known`.
RIG_API RigStatus rig_largest_gaps(double* squares, double* posed, const RigTiedPoints* tied,
                                   const RigMorphedPoints* morphed, const double* palettes, const double* morph_weights,
                                   double known, size_t poses, size_t weights);

#endif
