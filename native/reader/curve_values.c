// The second pass of the CURVES codec: turns the noted numbers into values. Curves with the same times predict their
// keys with the same weights, so those are worked out once, and the curves then go through them two at a time.
#include "curve_decoder.h"

static const double FAR_SECONDS = 1e30; // A neighbour that is missing lies too far away to have a say.

typedef float FloatPair __attribute__((vector_size(8)));

// Lagrange's polynomial through the keys a, b, c and d, at `key`.
typedef struct {
    uint32_t key, a, b, c, d;
    double wa, wc, wd;
    double factor; // Of the step, at its level.
} Prediction;

// One key of two curves.
typedef struct {
    Pair parts[ROTATION_WIDTH];
} Value;

typedef struct {
    const Decoder* decoder;
    const Prediction* plan; // The keys between the ends, in the order in which they are settled.
    Value* values;
    Curve curves[2]; // One that has no partner is both.
    Pair steps[MOST_AXES];
} Twins;

// The weights of a and d are worked out side by side.
static void weigh(Prediction* own, const float* times) {
    double now = times[own->key], tb = times[own->b] - now, tc = times[own->c] - now;
    double ta = times[own->a] - now - (own->a < own->b ? 0 : FAR_SECONDS);
    double td = times[own->d] - now + (own->d > own->c ? 0 : FAR_SECONDS);
    Pair ends = {ta, td}, first = {tb, ta}, second = {tc, tb}, third = {td, tc}, near_times = {ta, tb};
    Pair outer = first / (first - ends) * (second / (second - ends)) * (third / (third - ends));
    Pair of_c = near_times / (near_times - tc);
    own->wa = outer[0];
    own->wc = of_c[0] * of_c[1] * (td / (td - tc));
    own->wd = outer[1];
}

static void make_plan(Prediction* plan, const Decoder* decoder, const Curve* curve) {
    uint32_t last = curve->count - 1;
    for (int level = levels_of(curve); level-- > 0;) {
        uint32_t half = 1U << level, reach = curve->smooth ? 2 * half : 0;
        double factor = decoder->factors[level < COARSE_LEVEL ? level : COARSE_LEVEL];
        for (uint32_t key = half; key < last; key += 2 * half, plan++) {
            uint32_t b = key - half, c = key + half < last ? key + half : last;
            uint32_t a = b ? b - reach : b, d = reach < last - c ? c + reach : last;
            *plan = (Prediction){key, a, b, c, d, .factor = factor};
            weigh(plan, decoder->times + curve->clock);
        }
    }
}

static __attribute__((noinline)) double long_number(const Decoder* decoder, const Note* note) {
    if (!decoder->long_numbers) return 0; // The caller gave two curves the same rows.
    uint32_t held = decoder->long_numbers[note - (const Note*)decoder->rows];
    return (double)as_signed(number_held_as(decoder->reader.streams, held));
}

SPECIALISED double noted_number(const Decoder* decoder, const Note* note) {
    int32_t number = (int32_t)(*note >> ACTIVITY_WIDTH);
    if (__builtin_expect(number == LONG_NUMBER, 0)) return long_number(decoder, note);
    return (number >> 1) ^ -(number & 1);
}

SPECIALISED void settle(const Twins* twins, size_t key, Value* guess, double factor, size_t width) {
    const Decoder* decoder = twins->decoder;
    const Curve *one = &twins->curves[0], *other = &twins->curves[1];
    float* rows[2] = {decoder->rows + one->first + key * one->step, decoder->rows + other->first + key * other->step};
    Pair offsets[MOST_AXES] = {{0}};
#pragma GCC unroll 3
    for (size_t axis = 0; axis < (width < MOST_AXES ? width : MOST_AXES); axis++) {
        Pair told = {noted_number(decoder, (Note*)rows[0] + axis), noted_number(decoder, (Note*)rows[1] + axis)};
        offsets[axis] = told * (twins->steps[axis] * factor);
    }
    if (decoder->negated) {
        Pair signs = {decoder->negated[one->first_key + key] ? -1 : 1,
                      decoder->negated[other->first_key + key] ? -1 : 1};
#pragma GCC unroll 4
        for (size_t i = 0; i < width; i++) guess->parts[i] *= signs;
    }
    correct(guess->parts, offsets, width);
#pragma GCC unroll 4
    for (size_t i = 0; i < width; i++) {
        twins->values[key].parts[i] = guess->parts[i];
        FloatPair rounded = __builtin_convertvector(guess->parts[i] + 0.0, FloatPair); // As `stored` does.
        rows[0][i] = rounded[0];
        rows[1][i] = rounded[1];
    }
}

SPECIALISED void settle_ends(const Twins* twins, size_t width) {
    const Decoder* decoder = twins->decoder;
    size_t last = twins->curves[0].count - 1;
    const float* rest = decoder->rest + twins->curves[0].slot * width;
    const float* other_rest = decoder->rest + twins->curves[1].slot * width;
    Value guess = {{{0}}};
    for (size_t i = 0; i < width; i++) guess.parts[i] = (Pair){rest[i], other_rest[i]};
    settle(twins, 0, &guess, decoder->factors[COARSE_LEVEL], width);
    if (last) settle(twins, last, &guess, decoder->factors[COARSE_LEVEL], width);
}

SPECIALISED void settle_keys(const Twins* twins, size_t width) {
    settle_ends(twins, width);
    if (twins->curves[0].count <= 2) return;
    const Value* values = twins->values;
    for (const Prediction *own = twins->plan, *end = own + twins->curves[0].count - 2; own < end; own++) {
        const Pair *a = values[own->a].parts, *b = values[own->b].parts;
        const Pair *c = values[own->c].parts, *d = values[own->d].parts;
        Value guess;
#pragma GCC unroll 4
        for (size_t i = 0; i < width; i++)
            guess.parts[i] = b[i] + (a[i] - b[i]) * own->wa + (c[i] - b[i]) * own->wc + (d[i] - b[i]) * own->wd;
        settle(twins, own->key, &guess, own->factor, width);
    }
}

// Never inlined: a browser optimises a function only for its later calls.
static __attribute__((noinline)) void settle_rotations(Twins twins) { settle_keys(&twins, ROTATION_WIDTH); }
static __attribute__((noinline)) void settle_vectors(Twins twins) { settle_keys(&twins, MOST_AXES); }
static __attribute__((noinline)) void settle_weights(Twins twins) { settle_keys(&twins, 1); }

// Their numbers come component by component, and within that curve by curve.
static void settle_tangents(const Twins* twins, int which) {
    const Decoder* decoder = twins->decoder;
    const Reader* reader = &decoder->reader;
    const Curve* curve = &twins->curves[which];
    const float* times = decoder->times + curve->clock;
    double step = step_of(curve->tangent_code);
    for (size_t key = 0; key < curve->count; key++) {
        size_t before = key ? key - 1 : key, after = key + 1 < curve->count ? key + 1 : key;
        double seconds = (double)times[after] - times[before];
        float* value = decoder->rows + curve->first + key * curve->step;
        float *arriving = value - curve->step / CUBIC_ROWS, *leaving = value + curve->step / CUBIC_ROWS;
        for (size_t i = 0; i < decoder->width; i++) {
            int64_t place = (int64_t)(i * decoder->cubic_keys + curve->first_cubic_key + key);
            double slope = (twins->values[after].parts[i][which] - twins->values[before].parts[i][which]) / seconds;
            double in = slope + (double)as_signed(number_at(reader, reader->cursors[IN_TANGENTS] + place)) * step;
            double out = in + (double)as_signed(number_at(reader, reader->cursors[OUT_TANGENTS] + place)) * step;
            arriving[i] = stored(in);
            leaving[i] = stored(out);
        }
    }
}

static void settle_twins(Twins* twins, const Curve* one, const Curve* other) {
    twins->curves[0] = *one;
    twins->curves[1] = *other;
    for (int axis = 0; axis < MOST_AXES; axis++)
        twins->steps[axis] = (Pair){step_of(one->codes[axis]), step_of(other->codes[axis])};
    size_t width = twins->decoder->width;
    (width == ROTATION_WIDTH ? settle_rotations : width > 1 ? settle_vectors : settle_weights)(*twins);
    if (one->cubic) settle_tangents(twins, 0);
    if (other->cubic && other != one) settle_tangents(twins, 1);
}

// `latest` has two zeros for each time.
static void link_followers(Decoder* decoder, uint32_t* latest) {
    for (uint32_t at = 0; decoder->curves + at < decoder->end; at++) {
        Curve* curve = &decoder->curves[at];
        uint32_t* fellow = &latest[2 * (size_t)curve->clock + curve->smooth]; // Counted from 1.
        curve->follows = *fellow && decoder->curves[*fellow - 1].count == curve->count;
        if (curve->follows) decoder->curves[*fellow - 1].follower = at;
        *fellow = at + 1;
    }
}

static const Curve* follower_of(const Decoder* decoder, const Curve* curve) {
    return curve && curve->follower ? &decoder->curves[curve->follower] : NULL;
}

void rig_settle_curves(Decoder* decoder) {
    Reader* reader = &decoder->reader;
    const RigHeap* heap = reader->streams->heap;
    int64_t tangents = (int64_t)(decoder->width * decoder->cubic_keys);
    bool has_tangents = numbers_left(reader, IN_TANGENTS) >= tangents && numbers_left(reader, OUT_TANGENTS) >= tangents;
    if (!expect(reader, has_tangents || !tangents, RUNS_OUT)) return;
    uint32_t* latest = heap_zeros(heap, decoder->time_count, 2 * sizeof *latest);
    Prediction* plan = heap_take(heap, decoder->longest, sizeof *plan);
    Twins twins = {.decoder = decoder, .plan = plan, .values = heap_take(heap, decoder->longest, sizeof(Value))};
    if (expect(reader, latest && plan && twins.values, OUT_OF_MEMORY)) {
        link_followers(decoder, latest);
        for (const Curve* leader = decoder->curves; leader < decoder->end; leader++) {
            if (leader->follows) continue;
            make_plan(plan, decoder, leader);
            for (const Curve *one = leader, *other; one; one = follower_of(decoder, other)) {
                other = follower_of(decoder, one);
                settle_twins(&twins, one, other ? other : one);
            }
        }
        reader->cursors[IN_TANGENTS] += tangents;
        reader->cursors[OUT_TANGENTS] += tangents;
    }
    heap_free(heap, latest);
    heap_free(heap, plan);
    heap_free(heap, twins.values);
}
