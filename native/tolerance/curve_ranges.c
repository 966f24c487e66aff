#include "curve_ranges.h"

#include "../common/wide.h"

static const double LEAST_COSINE = 0.02;  // Between two LINEAR or STEP keys: near 0, the shorter arc may change sides.
static const double SHORTEST_CUBIC = 0.5; // The length that a cubic's quaternion must keep.

// Here the four places of a Wide are the components of one value.
typedef struct {
    Wide first, low, high;
    WideMask components;
    double square;
} Range;

static inline double dot(Wide a, Wide b) {
    Wide terms = a * b;
    return terms[0] + terms[1] + terms[2] + terms[3];
}

static inline void widen(Range* range, Wide value, bool is_rotation) {
    Wide apart = wide_select(range->components, value - range->first, wide_of(0));
    double square = dot(apart, apart);
    if (is_rotation) {
        double opposite = dot(value + range->first, value + range->first);
        square = 4 * (opposite < square ? opposite : square);
    }
    range->square = square > range->square ? square : range->square;
    range->low = wide_min(range->low, value);
    range->high = wide_max(range->high, value);
}

// Takes in the segment that ends at a key, and tells whether it is fragile as a rotation.
static bool widen_by_segment(Range* range, const Curve* curve, size_t key, double gap) {
    const float *from = curve_value(curve, key - 1), *to = curve_value(curve, key);
    Wide here = wide_from_floats(from), there = wide_from_floats(to);
    bool is_rotation = curve->path == RIG_ROTATION;
    widen(range, there, is_rotation);
    if (curve->interpolation != RIG_CUBIC) return is_rotation && fabs(dot(here, there)) < LEAST_COSINE;

    Wide leaving = here + wide_from_floats(from + curve->stride) * (gap / 3);
    Wide arriving = there - wide_from_floats(to - curve->stride) * (gap / 3);
    widen(range, leaving, is_rotation);
    widen(range, arriving, is_rotation);
    Wide middle = here + there;
    double least = SHORTEST_CUBIC * sqrt(dot(middle, middle));
    return is_rotation && !(dot(here, middle) > least && dot(leaving, middle) > least && dot(arriving, middle) > least);
}

void rig_curve_ranges(double* spreads, double* longest_gaps, double* lows, double* highs, uint8_t* fragile,
                      const RigCurves* table) {
    for (size_t i = 0; i < table->curves; i++) {
        Curve curve = curve_at(table, i);
        Wide first = wide_from_floats(curve_value(&curve, 0));
        Range range = {first, first, first, wide_below((Wide){0, 1, 2, 3}, wide_of(curve.width)), 0};
        longest_gaps[i] = 0;
        fragile[i] = false;
        for (size_t key = 1; key < curve.count; key++) {
            double gap = (double)curve.times[key] - curve.times[key - 1];
            if (gap > longest_gaps[i]) longest_gaps[i] = gap;
            fragile[i] |= widen_by_segment(&range, &curve, key, gap);
        }
        spreads[i] = sqrt(range.square);
        for (int axis = 0; axis < 3; axis++) {
            lows[3 * i + axis] = axis < curve.width ? range.low[axis] : 0;
            highs[3 * i + axis] = axis < curve.width ? range.high[axis] : 0;
        }
    }
}
