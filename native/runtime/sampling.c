#include "sampling.h"

#include "rotations.h"

static const double NO_SPAN = 1e-100;            // Seconds: less than any gap between keys, and safe to divide by.
static const double SHORTEST_QUATERNION = 1e-12; // A cubic can pass through zero, where it has no direction.
static const double NEAR_COSINE = 0.9995;        // From here on, three.js blends two rotations by NLERP.

// A Hermite segment as a + bs + cs² + ds³.
typedef struct {
    Wide a[4], b[4], c[4], d[4];
} Cubic;

// How many keys are at or before the time. Times mostly rise, so the answer for the one before is tried first.
static inline size_t keys_until(const float* times, size_t count, double seconds, size_t guess) {
    if (guess && times[guess - 1] <= seconds) {
        if (guess == count || seconds < times[guess]) return guess;
        if (guess + 1 == count || seconds < times[guess + 1]) return guess + 1;
    }
    size_t low = 0;
    for (size_t span = count; span > 1; span -= span / 2) low += times[low + span / 2] <= seconds ? span / 2 : 0;
    return low + (times[low] <= seconds);
}

static void locate(Segments* segments, const Curve* curve, const Wide* seconds) {
    if (segments->times == curve->times && segments->count == curve->count) return;
    const float* times = segments->times = curve->times;
    size_t count = segments->count = curve->count, passed = 0;
    size_t *keys = segments->keys, *next_keys = segments->next_keys;
    for (int at = 0; at < WIDE; at++) {
        passed = keys_until(times, count, (*seconds)[at], passed);
        keys[at] = passed ? passed - 1 : 0;
        next_keys[at] = passed < count ? passed : count - 1;
    }
    Wide starts = {times[keys[0]], times[keys[1]], times[keys[2]], times[keys[3]]};
    Wide ends = {times[next_keys[0]], times[next_keys[1]], times[next_keys[2]], times[next_keys[3]]};
    segments->spans = wide_max(ends - starts, wide_of(NO_SPAN));
    segments->fractions = (wide_min(wide_max(*seconds, starts), ends) - starts) / segments->spans;
    segments->at_keys = wide_is_zero(segments->fractions);
}

// The values of four keys, or with a `side` of -1 or 1 their tangents. Components past the width mean nothing.
static inline void gather(Wide components[4], const Curve* curve, const size_t keys[WIDE], ptrdiff_t side) {
    for (int at = 0; at < WIDE; at++) {
        components[at] = wide_from_floats(curve_value(curve, keys[at]) + side * (ptrdiff_t)curve->stride);
    }
    wide_transpose(components);
}

static void gather_cubic(Cubic* cubic, const Curve* curve, const Segments* segments) {
    Wide end[4], leaving[4], arriving[4];
    gather(cubic->a, curve, segments->keys, 0);
    gather(leaving, curve, segments->keys, 1);
    gather(end, curve, segments->next_keys, 0);
    gather(arriving, curve, segments->next_keys, -1);
    for (int i = 0; i < curve->width; i++) {
        Wide change = end[i] - cubic->a[i], out = leaving[i] * segments->spans, in = arriving[i] * segments->spans;
        cubic->b[i] = out;
        cubic->c[i] = 3 * change - 2 * out - in;
        cubic->d[i] = out + in - 2 * change;
    }
}

static inline void cubic_at(Wide* value, const Cubic* cubic, int width, Wide s) {
    for (int i = 0; i < width; i++) value[i] = cubic->a[i] + s * (cubic->b[i] + s * (cubic->c[i] + s * cubic->d[i]));
}

static void sample_cubic(Wide* value, const Curve* curve, const Segments* segments) {
    Cubic cubic;
    gather_cubic(&cubic, curve, segments);
    cubic_at(value, &cubic, curve->width, segments->fractions);
    if (curve->path != RIG_ROTATION) return;
    WideMask has_direction = wide_below(wide_of(SHORTEST_QUATERNION), wide_length(value, 4));
    for (int i = 0; i < 4; i++) value[i] = wide_select(has_direction, value[i], cubic.a[i]);
    rotation_normalise(value);
}

void curve_sample(Wide* value, Segments* segments, const Curve* curve, const Wide* seconds, bool slerp) {
    Wide from[4], to[4];
    if (curve->count == 1) {
        for (int i = 0; i < 4; i++) from[i] = wide_of(curve_value(curve, 0)[i]);
    } else {
        locate(segments, curve, seconds);
        gather(from, curve, segments->keys, 0);
    }
    if (curve->count == 1 || segments->at_keys || curve->interpolation == RIG_STEP) {
        if (curve->path == RIG_ROTATION) rotation_normalise(from);
        for (int i = 0; i < 4; i++) {
            if (i < curve->width) value[i] = from[i];
        }
    } else if (curve->interpolation == RIG_CUBIC) {
        sample_cubic(value, curve, segments);
    } else if (curve->path == RIG_ROTATION) {
        gather(to, curve, segments->next_keys, 0);
        rotation_blend(value, from, to, segments->fractions, slerp);
    } else {
        gather(to, curve, segments->next_keys, 0);
        for (int i = 0; i < curve->width; i++) value[i] = from[i] + (to[i] - from[i]) * segments->fractions;
    }
}

// SLERP from `from` to `to`, neither of which need have unit length.
static void blend_loosely(Wide* blend, const Wide* from, const Wide* to, Wide fraction, bool normalises_near) {
    Wide cosine = rotation_dot(from, to), near = 1 - fraction, far = fraction;
    slerp_weights(&near, &far, wide_max(1 - wide_abs(cosine), wide_of(0)));
    far = wide_select(wide_below(cosine, wide_of(0)), -far, far);
    Wide apart[4];
    for (int i = 0; i < 4; i++) {
        blend[i] = from[i] * near + to[i] * far;
        apart[i] = to[i] - from[i];
    }
    WideMask differ = wide_below(wide_of(0), wide_squares(apart, 4));
    WideMask is_near = wide_at_most(wide_of(NEAR_COSINE), wide_abs(cosine));
    Wide length = normalises_near ? wide_select(is_near, wide_length(blend, 4), wide_of(1)) : wide_of(1);
    for (int i = 0; i < 4; i++) blend[i] = wide_select(differ, blend[i] / length, from[i]);
}

void curve_sample_loosely(Wide* value, Segments* segments, const Curve* curve, const Wide* seconds,
                          bool normalises_near) {
    Wide from[4], to[4];
    locate(segments, curve, seconds);
    gather(from, curve, segments->keys, 0);
    if (curve->interpolation == RIG_STEP) {
        for (int i = 0; i < 4; i++) value[i] = from[i];
    } else if (curve->interpolation == RIG_CUBIC) {
        sample_cubic(value, curve, segments);
        WideMask between_keys = wide_below(wide_of(NO_SPAN), segments->spans);
        for (int i = 0; i < 4; i++) value[i] = wide_select(between_keys, value[i], from[i]);
    } else {
        gather(to, curve, segments->next_keys, 0);
        blend_loosely(value, from, to, segments->fractions, normalises_near);
    }
}

// `reach` is a share of the segment, here and below.
static inline Wide linear_drift(const Curve* curve, const Segments* segments, Wide reach) {
    Wide from[4], to[4], apart[4], together[4];
    gather(from, curve, segments->keys, 0);
    gather(to, curve, segments->next_keys, 0);
    for (int i = 0; i < 4; i++) {
        apart[i] = to[i] - from[i];
        together[i] = to[i] + from[i];
    }
    if (curve->path != RIG_ROTATION) return wide_length(apart, curve->width) * reach;
    // NLERP is fastest half way, where its blend is shortest; SLERP's steady speed is below that.
    Wide chord_square = wide_min(wide_squares(apart, 4), wide_squares(together, 4));
    Wide speed = wide_sqrt(chord_square / (1 - chord_square / 4));
    return wide_min(2 * speed * reach, wide_of(2));
}

static inline Wide cubic_drift(const Curve* curve, const Segments* segments, Wide reach) {
    Cubic cubic;
    Wide s = segments->fractions, speed[4] = {0}, bend[4] = {0}, value[4];
    int width = curve->width;
    gather_cubic(&cubic, curve, segments);
    for (int i = 0; i < width; i++) {
        speed[i] = cubic.b[i] + s * (2 * cubic.c[i] + 3 * s * cubic.d[i]);
        bend[i] = cubic.c[i] + 3 * s * cubic.d[i];
    }
    // The Taylor series of a cubic ends here, so the bound is exact.
    Wide beyond_speed = wide_length(bend, width) + reach * wide_length(cubic.d, width);
    Wide moved = reach * (wide_length(speed, width) + reach * beyond_speed);
    if (curve->path != RIG_ROTATION) return moved;
    cubic_at(value, &cubic, 4, s);
    Wide length = wide_length(value, 4);
    return wide_select(wide_below(wide_of(SHORTEST_QUATERNION), length - moved), 2 * moved / length, wide_of(2));
}

void curve_drift(Wide* drift, Segments* segments, const Curve* curve, const Wide* seconds, const Wide* reach) {
    *drift = wide_of(0);
    if (curve->count == 1 || curve->interpolation == RIG_STEP) return;
    locate(segments, curve, seconds);
    Wide share = wide_select(wide_below(wide_of(NO_SPAN), segments->spans), *reach / segments->spans, wide_of(0));
    bool cubic = curve->interpolation == RIG_CUBIC;
    *drift = cubic ? cubic_drift(curve, segments, share) : linear_drift(curve, segments, share);
}
