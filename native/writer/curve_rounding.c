#include "curve_rounding.h"

#include "../common/scratch.h"
#include "../common/wide.h"
#include "offsets.h"
#include "tagged.h"

static const double FAR_SECONDS = 1e30;
enum { TOP_LEVEL = 3 };   // The ends of a curve count as of this level, and so do all above it.
enum { TRIAL_KEYS = 48 }; // On which a predictor is chosen. Their product must stay within a double.
enum { RAW_KEY_BITS = 96 };

// One curve while it is rounded. Here the four places of a Wide are the components of a value.
typedef struct {
    Curve curve;
    Wide* values; // Of each key, as a decoder holds them.
    float* decoded;
    int32_t* residuals;
    double steps[3];
    const uint8_t* factors;
    int64_t bits;
    bool is_wild;
} Rounder;

// Two known keys before a key and two after. A missing outer one repeats the inner.
typedef struct {
    size_t a, b, c, d;
} Around;

static inline Around around(size_t key, size_t half, size_t last, bool smooth) {
    size_t b = key - half, c = key + half < last ? key + half : last;
    return (Around){smooth && b ? b - 2 * half : b, b, c, !smooth ? c : c + 2 * half < last ? c + 2 * half : last};
}

// The Lagrange weights of a, c and d, in the very order of operations that a decoder uses.
static inline Wide lagrange_weights(const float* times, size_t key, Around at) {
    double now = times[key], b = times[at.b] - now, c = times[at.c] - now;
    double a = at.a < at.b ? times[at.a] - now : b - FAR_SECONDS;
    double d = at.d > at.c ? times[at.d] - now : c + FAR_SECONDS;
    Wide own = {a, c, d, d}, first = {b, a, a, a}, second = {c, b, b, b}, third = {d, d, c, c};
    return first / (first - own) * (second / (second - own)) * (third / (third - own));
}

static inline Wide predict(Wide weights, Wide a, Wide b, Wide c, Wide d) {
    return b + (a - b) * weights[0] + (c - b) * weights[1] + (d - b) * weights[2];
}

static inline Wide exact_value(const Curve* curve, size_t key) { return wide_from_floats(curve_value(curve, key)); }

// Whether a cubic predicts the exact keys of the two finest levels in fewer bits than a line does.
static bool is_smooth(const Curve* curve, double step) {
    if (curve->count <= 3) return false;
    size_t last = curve->count - 1, stride = (last / TRIAL_KEYS + 1) | 1;
    Wide by_line = wide_of(1), by_cubic = wide_of(1), most = wide_of(1e6);
    double scale = (curve->path == RIG_ROTATION ? 1 : 4) / step;
    for (size_t key = 1; key < last; key += stride) {
        if (key % 4 == 0) continue;
        Around at = around(key, key % 2 ? 1 : 2, last, true);
        Wide own = exact_value(curve, key), b = exact_value(curve, at.b), c = exact_value(curve, at.c);
        double fraction = ((double)curve->times[key] - curve->times[at.b]) / (curve->times[at.c] - curve->times[at.b]);
        Wide weights = lagrange_weights(curve->times, key, at);
        Wide cubic = predict(weights, exact_value(curve, at.a), b, c, exact_value(curve, at.d));
        by_line *= wide_min(1 + wide_abs(b + (c - b) * fraction - own) * scale, most);
        by_cubic *= wide_min(1 + wide_abs(cubic - own) * scale, most);
    }
    double gain = 1;
    for (int i = 0; i < curve->width; i++) gain *= by_line[i] / by_cubic[i];
    return gain >= 1;
}

static inline int32_t whole_steps(Rounder* rounder, double offset, double step) {
    double steps = offset / step;
    if (!(fabs(steps) < LARGEST_STEPS - 1)) {
        rounder->is_wild = true;
        return 0;
    }
    return (int32_t)(steps + copysign(0.5, steps));
}

static inline void settle_of_width(Rounder* rounder, size_t key, Wide predicted, int level, size_t width) {
    const float* exact = curve_value(&rounder->curve, key);
    size_t place = (size_t)(exact - rounder->curve.rows);
    double guess[4], wanted[4], offsets[3], value[4] = {0}, cosine = 0;
    for (size_t i = 0; i < 4; i++) {
        wanted[i] = exact[i];
        cosine += predicted[i] * wanted[i];
    }
    bool negated = width == QUATERNION && cosine < 0;
    for (size_t i = 0; i < 4; i++) guess[i] = negated ? -predicted[i] : predicted[i];
    if (width == QUATERNION) rounder->residuals[place + 3] = negated;

    offsets_to(offsets, guess, wanted, width);
    double factor = rounder->factors[level < TOP_LEVEL ? level : TOP_LEVEL] / 16.0;
    int length = 0;
    for (size_t axis = 0; axis < width && axis < 3; axis++) {
        double step = rounder->steps[axis] * factor;
        int32_t residual = rounder->residuals[place + axis] = whole_steps(rounder, offsets[axis], step);
        offsets[axis] = residual * step;
        length += bit_length(2 * (uint64_t)abs(residual) + 1) - 1;
    }
    apply_offsets(value, guess, offsets, width);
    rounder->values[key] = (Wide){value[0], value[1], value[2], value[3]};
    for (size_t i = 0; i < width; i++) rounder->decoded[place + i] = (float)(value[i] + 0.0);
    rounder->bits += length * 3 / 2 + 1;
}

// A constant width lets the compiler unroll every loop.
static void settle(Rounder* rounder, size_t key, const Wide* predicted, int level) {
    if (rounder->curve.width == QUATERNION) {
        settle_of_width(rounder, key, *predicted, level, QUATERNION);
    } else if (rounder->curve.width == 3) {
        settle_of_width(rounder, key, *predicted, level, 3);
    } else {
        settle_of_width(rounder, key, *predicted, level, 1);
    }
}

static void round_keys(Rounder* rounder, const Wide* rest, bool smooth) {
    size_t last = rounder->curve.count - 1;
    const Wide* values = rounder->values;
    settle(rounder, 0, rest, TOP_LEVEL);
    if (!last) return;
    settle(rounder, last, &values[0], TOP_LEVEL);
    for (int level = bit_length(last - 1) - 1; level >= 0; level--) {
        size_t half = (size_t)1 << level;
        for (size_t key = half; key < last; key += 2 * half) {
            Around at = around(key, half, last, smooth);
            Wide weights = lagrange_weights(rounder->curve.times, key, at);
            Wide guess = predict(weights, values[at.a], values[at.b], values[at.c], values[at.d]);
            settle(rounder, key, &guess, level);
        }
    }
}

// The first in-tangent and the last out-tangent play no part, so they take their guesses.
static void round_tangents(Rounder* rounder, double step) {
    const Curve* curve = &rounder->curve;
    for (size_t key = 0, last = curve->count - 1; key <= last; key++) {
        size_t before = key - (key > 0), after = key + (key < last);
        double span = (double)curve->times[after] - curve->times[before];
        for (int i = 0; i < curve->width; i++) {
            double guess = (rounder->values[after][i] - rounder->values[before][i]) / span;
            for (size_t side = 0; side < 2; side++) {
                size_t place = (3 * key + 2 * side) * curve->stride + i;
                bool is_idle = key == (side ? after : before);
                rounder->residuals[place] = is_idle ? 0 : whole_steps(rounder, curve->rows[place] - guess, step);
                guess += rounder->residuals[place] * step;
                rounder->decoded[place] = (float)(guess + 0.0);
            }
        }
    }
}

static Wide rest_value(const Curve* curve, const float* rest_transforms, const float* rest_weights) {
    enum { TRANSFORM_FLOATS = 10 };
    const int starts[] = {0, 3, 7};
    if (curve->path == RIG_WEIGHTS) return (Wide){rest_weights[curve->slot]};
    const float* rest = rest_transforms + TRANSFORM_FLOATS * curve->slot + starts[curve->path];
    return (Wide){rest[0], rest[1], rest[2], curve->path == RIG_ROTATION ? rest[3] : 0};
}

static void keep_floats(Rounder* rounder) {
    const Curve* curve = &rounder->curve;
    for (size_t row = 0; row < curve->count * curve_rows_per_key(curve); row++) {
        size_t place = row * curve->stride;
        memcpy(rounder->decoded + place, curve->rows + place, curve->width * sizeof(float));
    }
    rounder->bits = RAW_KEY_BITS * (int64_t)curve->count;
}

RigStatus rig_round_curves(float* decoded, int32_t* residuals, size_t room, uint8_t* smooth, int64_t* bits,
                           int64_t* codes, const RigCurves* table, const int64_t* tangent_codes,
                           const int64_t* axis_codes, const uint8_t* factors, const float* rest_transforms,
                           const float* rest_weights) {
    Scratch scratch = {0};
    Wide* values = scratch_take(&scratch, table->keys, sizeof(Wide)); // No curve is longer.
    memset(decoded, 0, room * sizeof(float));
    memset(residuals, 0, room * sizeof(int32_t));
    for (size_t i = 0; i < table->curves && !scratch.failed; i++) {
        int64_t first = table->first_values[i];
        Rounder rounder = {curve_at(table, i), values, decoded + first, residuals + first, .factors = factors};
        const Curve* curve = &rounder.curve;
        smooth[i] = codes[i] && is_smooth(curve, step_of(codes[i]));
        if (codes[i]) {
            for (int axis = 0; axis < 3; axis++) {
                int64_t extra = curve->path == RIG_ROTATION ? axis_codes[3 * curve->slot + axis] : 0;
                rounder.steps[axis] = step_of(codes[i] + extra);
            }
            Wide rest = rest_value(curve, rest_transforms, rest_weights);
            round_keys(&rounder, &rest, smooth[i]);
            if (curve->interpolation == RIG_CUBIC) round_tangents(&rounder, step_of(tangent_codes[i]));
        }
        if (rounder.is_wild) codes[i] = 0;
        if (!codes[i]) keep_floats(&rounder);
        bits[i] = rounder.bits;
    }
    return scratch_finish(&scratch);
}
