// Steps, and the offsets that lead from a guess to a value, as "Arithmetic" in docs/codecs.md describes.
#ifndef RIG_OFFSETS_H
#define RIG_OFFSETS_H

#include "../common/kernel.h"

#include <math.h>

enum { QUATERNION = 4 }; // Components. A value of any other width has an offset for each component.

static const double LARGEST_STEPS = 0x1p30; // A value that takes this many steps or more is kept as it is.
static const double QUATERNION_NUDGE = 1e-30;

static inline double step_of(int64_t code) { return ldexp((double)(4 + code % 4), (int)(code / 4) - 64); }

// For quaternions: the shorter turn, in stereographic coordinates.
static inline void offsets_to(double* offsets, const double* guess, const double* wanted, size_t width) {
    if (width != QUATERNION) {
        for (size_t i = 0; i < width; i++) offsets[i] = wanted[i] - guess[i];
        return;
    }
    double x = guess[0], y = guess[1], z = guess[2], w = guess[3] + QUATERNION_NUDGE;
    double p = wanted[0], q = wanted[1], r = wanted[2], s = wanted[3];
    double cosine = x * p + y * q + z * r + w * s;
    double lengths = sqrt((x * x + y * y + z * z + w * w) * (p * p + q * q + r * r + s * s));
    double divisor = cosine + (cosine < 0 ? -lengths : lengths);
    offsets[0] = (w * p - x * s - y * r + z * q) / divisor;
    offsets[1] = (w * q - y * s - z * p + x * r) / divisor;
    offsets[2] = (w * r - z * s - x * q + y * p) / divisor;
}

// The inverse of `offsets_to`, in the very order of operations that a decoder uses.
static inline void apply_offsets(double* value, const double* guess, const double* offsets, size_t width) {
    if (width != QUATERNION) {
        for (size_t i = 0; i < width; i++) value[i] = guess[i] + offsets[i];
        return;
    }
    double w = guess[3] + QUATERNION_NUDGE;
    double real = (1 - (offsets[0] * offsets[0] + offsets[1] * offsets[1] + offsets[2] * offsets[2])) / 2;
    double product[QUATERNION] = {[3] = w * real};
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        product[i] = guess[i] * real + w * offsets[i] + guess[j] * offsets[k] - guess[k] * offsets[j];
        product[3] -= guess[i] * offsets[i];
    }
    double squares = 0;
    for (int i = 0; i < QUATERNION; i++) squares += product[i] * product[i];
    for (int i = 0; i < QUATERNION; i++) value[i] = product[i] / sqrt(squares);
}

#endif
