// Bounds the gaps of some ties without posing their points. It is close where all their matrices are nearly the same,
// as they are when a probe turns a joint far above them.
#ifndef RIG_GAP_BOUND_H
#define RIG_GAP_BOUND_H

#include "../runtime/matrices.h"
#include "largest_gaps.h"

// Each is the most among the ties, for their first place, before skinning and without morphs.
typedef struct {
    double centre[3], radius; // A ball around the points.
    double gap;
    double weight;    // Σ |share| × |weight| over a tie's point and its place.
    double imbalance; // How far those sums are from cancelling, because shares or weights do not add up to 1.
} TieShape;

// `points` lists the tied points and the corners of their places. There is at least one.
TieShape tie_shape(const RigTiedPoints* tied, const double* positions, const uint32_t* ties, size_t tie_count,
                   const uint32_t* points, size_t point_count);

// The largest gap that the ties can have in four poses. `slots` lists the matrices of their points.
double gap_bound(const TieShape* shape, const Matrix* matrices, const uint32_t* slots, size_t slot_count);

#endif
