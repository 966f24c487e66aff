// David Douglas and Thomas Peucker, "Algorithms for the reduction of the number of points required to represent a
// digitized line or its caricature", 1973.
#include "key_ranks.h"

#include "../runtime/rotations.h"

enum { MOST_SPLITS = 24 };            // In depth, which keeps the work in proportion to the keys.
static const double WIDEST_ARC = 0.3; // The least cosine over a span: near 0, rounding could turn the arc round.

// The errors of up to four keys from `key` on, if the curve went straight from `left` to `right`.
static Wide span_errors(const Curve* curve, size_t key, size_t left, size_t right) {
    Wide from[4], to[4], own[4], blend[4];
    size_t keys[WIDE];
    for (size_t at = 0; at < WIDE; at++) {
        keys[at] = key + at < right ? key + at : right - 1;
        own[at] = wide_from_floats(curve->rows + keys[at] * curve->stride);
        from[at] = wide_of(curve->rows[left * curve->stride + at]);
        to[at] = wide_of(curve->rows[right * curve->stride + at]);
    }
    wide_transpose(own);
    const float* times = curve->times;
    Wide seconds = {times[keys[0]], times[keys[1]], times[keys[2]], times[keys[3]]};
    Wide fractions = (seconds - (double)times[left]) / ((double)times[right] - times[left]);
    if (curve->path != RIG_ROTATION) {
        for (int i = 0; i < 4; i++) blend[i] = from[i] + (to[i] - from[i]) * fractions - own[i];
        return wide_length(blend, curve->width);
    }
    rotation_blend(blend, from, to, fractions, true);
    WideMask opposed = wide_below(rotation_dot(blend, own), wide_of(0));
    for (int i = 0; i < 4; i++) blend[i] -= wide_select(opposed, -own[i], own[i]);
    return 2 * wide_length(blend, 4) + (double)(fabs(rotation_dot(from, to)[0]) < WIDEST_ARC);
}

static inline size_t off_centre(size_t key, size_t left, size_t right) {
    return 2 * key > left + right ? 2 * key - left - right : left + right - 2 * key;
}

static void split(float* importance, const Curve* curve, size_t left, size_t right, float ceiling, double least,
                  int depth) {
    if (right - left < 2) return;
    float worst = -1;
    size_t chosen = left + 1;
    for (size_t first = left + 1; first < right; first += WIDE) {
        Wide errors = span_errors(curve, first, left, right);
        for (size_t key = first; key < first + WIDE && key < right; key++) {
            float error = (float)errors[key - first];
            // Of equal errors the most central is taken, so that spans halve.
            if (error > worst || (error == worst && off_centre(key, left, right) < off_centre(chosen, left, right))) {
                worst = error;
                chosen = key;
            }
        }
    }
    importance[chosen] = ceiling = worst < ceiling ? worst : ceiling;
    if (worst > least && depth < MOST_SPLITS) {
        split(importance, curve, left, chosen, ceiling, least, depth + 1);
        split(importance, curve, chosen, right, ceiling, least, depth + 1);
    } else {
        for (size_t key = left + 1; key < right; key++) importance[key] = ceiling;
    }
}

static bool repeats(const Curve* curve, size_t key) {
    for (int i = 0; i < curve->width; i++) {
        if (curve_value(curve, key)[i] != curve_value(curve, key - 1)[i]) return false;
    }
    return true;
}

void rig_rank_keys(float* importance, size_t ranks, const RigCurves* table, const double* floors) {
    for (size_t i = 0; i < ranks; i++) importance[i] = INFINITY;
    for (size_t i = 0; i < table->curves; importance += table->key_counts[i++]) {
        Curve curve = curve_at(table, i);
        if (floors[i] < 0) continue;
        if (curve.interpolation == RIG_LINEAR) split(importance, &curve, 0, curve.count - 1, INFINITY, floors[i], 1);
        for (size_t key = 1; curve.interpolation == RIG_STEP && key < curve.count; key++) {
            if (repeats(&curve, key)) importance[key] = 0;
        }
    }
}
