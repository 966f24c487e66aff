// With any one matrix R, a skinned point is R p + (Σ weight - 1) R p + Σ weight × (M - R) p. The first terms of a tie
// leave R times its unskinned gap, and the others are bounded over the ball.
#include "gap_bound.h"

// NaN, once met, stays.
static double most(double known, double value) { return value > known || isnan(value) ? value : known; }

static double length_of(const double v[3]) { return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

static void enclose(TieShape* shape, const double* positions, const uint32_t* points, size_t count) {
    double halves[3];
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            low = -larger(-low, -positions[3 * (size_t)points[i] + axis]);
            high = larger(high, positions[3 * (size_t)points[i] + axis]);
        }
        halves[axis] = (high - low) / 2;
        shape->centre[axis] = low + halves[axis];
    }
    shape->radius = length_of(halves);
}

TieShape tie_shape(const RigTiedPoints* tied, const double* positions, const uint32_t* ties, size_t tie_count,
                   const uint32_t* points, size_t point_count) {
    TieShape shape = {0};
    enclose(&shape, positions, points, point_count);
    double weights = 0, weights_off = 0, shares = 0, shares_off = 0;
    for (size_t i = 0; i < point_count; i++) {
        const float* own = tied->influences + RIG_INFLUENCES * (size_t)points[i];
        double sum = 0, size = 0;
        for (int lane = 0; lane < RIG_INFLUENCES; lane++) {
            sum += own[lane];
            size += fabs((double)own[lane]);
        }
        weights = most(weights, size);
        weights_off = most(weights_off, fabs(sum - 1));
    }
    for (size_t i = 0; i < tie_count; i++) {
        size_t tie = ties[i];
        double gap[3] = {0}, sum = 0, size = 0;
        for (size_t at = TIE_CORNERS * tie; at < TIE_CORNERS * tie + 3; at++) {
            const double *point = positions + 3 * tie, *corner = positions + 3 * (size_t)tied->corners[at];
            for (int axis = 0; axis < 3; axis++) gap[axis] += tied->shares[at] * (point[axis] - corner[axis]);
            sum += tied->shares[at];
            size += fabs(tied->shares[at]);
        }
        shape.gap = most(shape.gap, length_of(gap));
        shares = most(shares, size);
        shares_off = most(shares_off, fabs(sum - 1));
    }
    shape.weight = weights * (1 + shares);
    shape.imbalance = weights_off * (1 + shares) + shares_off;
    return shape;
}

// The most that |matrix × point| can be in the ball.
static Wide reach_of(const Matrix* matrix, const TieShape* shape) {
    Wide centre[3] = {wide_of(shape->centre[0]), wide_of(shape->centre[1]), wide_of(shape->centre[2])}, moved[3];
    matrix_apply(moved, matrix, centre);
    return wide_nan_to_infinity(wide_length(moved, 3) + matrix_stretch(matrix) * shape->radius);
}

double gap_bound(const TieShape* shape, const Matrix* matrices, const uint32_t* slots, size_t slot_count) {
    const Matrix* reference = &matrices[slots[0]];
    Wide apart = {0};
    for (size_t i = 1; i < slot_count; i++) {
        Matrix difference;
        matrix_subtract(&difference, &matrices[slots[i]], reference);
        apart = wide_max(apart, reach_of(&difference, shape));
    }
    Wide together = matrix_stretch(reference) * shape->gap + reach_of(reference, shape) * shape->imbalance;
    return wide_largest(wide_nan_to_infinity(together + apart * shape->weight));
}
