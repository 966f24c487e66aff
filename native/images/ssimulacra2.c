// Rows stream through a ring, so that the work stays in the cache and no full-size plane of floats is held.
#include "ssimulacra2.h"

#include "../common/scratch.h"

enum { LANES = 8, RADIUS = 4, RING = 2 * RADIUS + 1, CHANNELS = 3, SCALES = 6, MAPS = 3 };
enum { FIRST = 0, SECOND = CHANNELS, SHARE = 2 * CHANNELS, PLANES };           // A row of linear light, and its mask.
enum { MEAN_A, MEAN_B, SQUARES, GAPS, BLURRED, RAW_A = BLURRED, RAW_B, KEPT }; // What the ring holds of a channel.

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t Bits __attribute__((vector_size(LANES * sizeof(float))));

// The response of the metric's recursive Gaussian (Charalampidis 2016) at sigma 1.5. It is zero beyond the radius.
static const float TAPS[RADIUS + 1] = {0.26462107F, 0.21292859F, 0.10933537F, 0.03601111F, 0.00941436F};
static const float STABILISER = 0.0009F;
static const float OPSIN_BIAS = 0.0037930733F;
static const float OPSIN_BIAS_ROOT = 0.15595420F;

typedef struct {
    size_t height, width;
    size_t stride; // The width in whole lanes. Columns past the width have no share.
    float* rows;   // (height, PLANES, stride); at full size, just one row.
} Level;

typedef struct {
    float* ring;   // (RING, CHANNELS, KEPT, stride)
    float* shares; // (RING, stride)
    float* padded; // (CHANNELS, BLURRED, stride + 2 LANES), with zeros either side of the row.
    double sums[CHANNELS][2][MAPS];
    double total_share;
} Work;

static inline Lanes load(const float* from) {
    Lanes lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

static inline void store(float* to, Lanes lanes) { memcpy(to, &lanes, sizeof lanes); }
static inline Lanes magnitude(Lanes a) { return (Lanes)((Bits)a & INT32_MAX); }
static inline Lanes positive(Lanes a) { return (Lanes)((Bits)a & ~((Bits)a >> 31)); }

static double sum_of(Lanes lanes) {
    double sum = 0;
    for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
    return sum;
}

// Newton's method for the inverse cube root, which needs no division, from a guess that divides the exponent by three.
static inline Lanes cube_root(Lanes a) {
    Lanes exponents = __builtin_convertvector((Bits)a, Lanes) * (1.0F / 3);
    Lanes inverse = (Lanes)(0x54A21D2A - __builtin_convertvector(exponents, Bits));
    Lanes third = a * (1.0F / 3);
    for (int step = 0; step < 3; step++)
        inverse = inverse * (4.0F / 3) - (third * inverse) * inverse * (inverse * inverse);
    return a * inverse * inverse;
}

// XYB, moved and scaled to lie between 0 and 1.
static inline void to_xyb(Lanes xyb[CHANNELS], const float* linear, size_t stride) {
    Lanes red = load(linear), green = load(linear + stride), blue = load(linear + 2 * stride);
    Lanes long_cones = cube_root(red * 0.30F + green * 0.622F + blue * 0.078F + OPSIN_BIAS);
    Lanes medium_cones = cube_root(red * 0.23F + green * 0.692F + blue * 0.078F + OPSIN_BIAS);
    Lanes short_cones = cube_root(red * 0.24342269F + green * 0.20476744F + blue * 0.55180987F + OPSIN_BIAS);
    Lanes luma = (long_cones + medium_cones) * 0.5F;
    xyb[0] = (long_cones - medium_cones) * 7.0F + 0.42F;
    xyb[1] = luma + (0.01F - OPSIN_BIAS_ROOT);
    xyb[2] = short_cones - luma + 0.55F;
}

static float* ring_row(const Work* work, const Level* level, size_t y, size_t channel) {
    return work->ring + (y % RING * CHANNELS + channel) * KEPT * level->stride;
}

// Puts row `y` in the ring, blurred along its length.
static void take_row(Work* work, const Level* level, size_t y, const float* linear) {
    size_t stride = level->stride, span = stride + (size_t)2 * LANES;
    for (size_t x = 0; x < stride; x += LANES) {
        Lanes a[CHANNELS], b[CHANNELS];
        to_xyb(a, linear + FIRST * stride + x, stride);
        to_xyb(b, linear + SECOND * stride + x, stride);
        for (size_t channel = 0; channel < CHANNELS; channel++) {
            float* padded = work->padded + channel * BLURRED * span + LANES + x;
            store(padded + MEAN_A * span, a[channel]);
            store(padded + MEAN_B * span, b[channel]);
            store(padded + SQUARES * span, a[channel] * a[channel] + b[channel] * b[channel]);
            store(padded + GAPS * span, (a[channel] - b[channel]) * (a[channel] - b[channel]));
        }
    }
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        float* kept = ring_row(work, level, y, channel);
        for (size_t part = 0; part < BLURRED; part++) {
            float* row = work->padded + (channel * BLURRED + part) * span + LANES;
            memset(row + level->width, 0, LANES * sizeof(float));
            if (part <= MEAN_B) memcpy(kept + (RAW_A + part) * stride, row, stride * sizeof(float));
            for (size_t x = 0; x < stride; x += LANES) {
                Lanes sum = load(row + x) * TAPS[0];
                for (int tap = 1; tap <= RADIUS; tap++) sum += (load(row + x - tap) + load(row + x + tap)) * TAPS[tap];
                store(kept + part * stride + x, sum);
            }
        }
    }
    memcpy(work->shares + y % RING * stride, linear + SHARE * stride, stride * sizeof(float));
}

static inline Lanes blurred_down(const float* const rows[RING], size_t at) {
    Lanes sum = load(rows[RADIUS] + at) * TAPS[0];
    for (int tap = 1; tap <= RADIUS; tap++)
        sum += (load(rows[RADIUS - tap] + at) + load(rows[RADIUS + tap] + at)) * TAPS[tap];
    return sum;
}

// Adds up the maps of row `y`, whose neighbours are in the ring.
static void measure_row(Work* work, const Level* level, size_t y, size_t channel) {
    size_t stride = level->stride;
    const float* shares = work->shares + y % RING * stride;
    const float* rows[RING];
    for (size_t row = 0; row < RING; row++) rows[row] = ring_row(work, level, y + RING - RADIUS + row, channel);
    Lanes sums[2][MAPS] = {0}, total_share = {0};
    for (size_t x = 0; x < stride; x += LANES) {
        Lanes share = load(shares + x);
        Lanes mean_a = blurred_down(rows, MEAN_A * stride + x), mean_b = blurred_down(rows, MEAN_B * stride + x);
        Lanes mean_gap = (mean_a - mean_b) * (mean_a - mean_b);
        Lanes variances = blurred_down(rows, SQUARES * stride + x) - (mean_a * mean_a + mean_b * mean_b);
        // One less SSIM's structure term is the variance of the difference over this, which cancels fewer digits.
        Lanes unlike = (blurred_down(rows, GAPS * stride + x) - mean_gap) / (variances + STABILISER);
        Lanes edge_a = magnitude(load(rows[RADIUS] + RAW_A * stride + x) - mean_a);
        Lanes edge_b = magnitude(load(rows[RADIUS] + RAW_B * stride + x) - mean_b);
        Lanes added = (edge_b - edge_a) / (edge_a + 1.0F);
        Lanes maps[MAPS] = {positive(mean_gap + unlike - mean_gap * unlike), positive(added), positive(-added)};
        for (int map = 0; map < MAPS; map++) {
            Lanes square = maps[map] * maps[map] + 1e-18F; // Keeps the fourth power out of the slow subnormals.
            sums[0][map] += maps[map] * share;
            sums[1][map] += square * square * share;
        }
        total_share += share;
    }
    for (int power = 0; power < 2; power++)
        for (int map = 0; map < MAPS; map++) work->sums[channel][power][map] += sum_of(sums[power][map]);
    if (channel == 0) work->total_share += sum_of(total_share);
}

// Adds a row to the half-size level, which starts as zeros. An odd last row or column counts twice.
static void add_to_half(const Level* half, const Level* level, size_t y, const float* linear) {
    float weight = y % 2 == 0 && y + 1 == level->height ? 0.5F : 0.25F;
    for (size_t plane = 0; plane < PLANES; plane++) {
        const float* restrict from = linear + plane * level->stride;
        float* restrict to = half->rows + (y / 2 * PLANES + plane) * half->stride;
        for (size_t x = 0; x < level->width / 2; x++) to[x] += (from[2 * x] + from[2 * x + 1]) * weight;
        if (level->width % 2) to[half->width - 1] += from[level->width - 1] * 2 * weight;
    }
}

static void read_row(const Level* level, const uint8_t* original, const uint8_t* copy, const bool* mask,
                     const float* light) {
    for (size_t x = 0; x < level->width; x++) {
        const uint8_t* a = original + 4 * x;
        const uint8_t* b = mask[x] ? copy + 4 * x : a;
        for (size_t channel = 0; channel < CHANNELS; channel++) {
            level->rows[(FIRST + channel) * level->stride + x] = light[a[3] << 8 | a[channel]];
            level->rows[(SECOND + channel) * level->stride + x] = light[b[3] << 8 | b[channel]];
        }
        level->rows[SHARE * level->stride + x] = mask[x];
    }
}

static Level new_level(Scratch* scratch, size_t height, size_t width, size_t rows) {
    size_t stride = (width + LANES - 1) / LANES * LANES;
    return (Level){height, width, stride, scratch_zeros(scratch, rows * PLANES * stride, sizeof(float))};
}

RigStatus rig_ssimulacra2(double* moments, const uint8_t* original, const uint8_t* copy, const bool* mask,
                          const float* light, size_t height, size_t width, size_t scales) {
    Scratch scratch = {0};
    Level level = new_level(&scratch, height, width, 1);
    size_t ring_floats = (size_t)RING * CHANNELS * KEPT * level.stride;
    size_t padded_floats = (size_t)CHANNELS * BLURRED * (level.stride + (size_t)2 * LANES);
    float* memory = scratch_take(&scratch, ring_floats + padded_floats + RING * level.stride, sizeof(float));
    memset(moments, 0, sizeof(double) * CHANNELS * SCALES * 2 * MAPS);
    for (size_t scale = 0; scale < scales && scale < SCALES; scale++) {
        Level half = new_level(&scratch, (level.height + 1) / 2, (level.width + 1) / 2, (level.height + 1) / 2);
        if (scratch.failed) break;
        memset(memory, 0, (ring_floats + padded_floats) * sizeof(float));
        Work work = {.ring = memory, .padded = memory + ring_floats, .shares = memory + ring_floats + padded_floats};
        for (size_t y = 0; y < level.height + RADIUS; y++) {
            if (y < level.height) {
                if (scale == 0)
                    read_row(&level, original + y * width * 4, copy + y * width * 4, mask + y * width, light);
                const float* linear = level.rows + (scale ? y * PLANES * level.stride : 0);
                take_row(&work, &level, y, linear);
                add_to_half(&half, &level, y, linear);
            } else {
                memset(ring_row(&work, &level, y, 0), 0, level.stride * CHANNELS * KEPT * sizeof(float));
            }
            for (size_t channel = 0; channel < CHANNELS && y >= RADIUS; channel++)
                measure_row(&work, &level, y - RADIUS, channel);
        }
        for (size_t channel = 0; channel < CHANNELS && work.total_share > 0; channel++) {
            double* means = moments + (channel * SCALES + scale) * 2 * MAPS;
            for (int at = 0; at < 2 * MAPS; at++)
                means[at] = work.sums[channel][at / MAPS][at % MAPS] / work.total_share;
        }
        level = half;
    }
    return scratch_finish(&scratch);
}
