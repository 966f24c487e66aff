#include "error_counts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BINS = 1024, ANGLES = 4 };

static const double EIGHTHS_IN_A_RADIAN = 458.3662361046586;

// No byte codes zero, so neither vector is without length.
static int chord_of(const uint8_t* one, const uint8_t* other) {
    int product = 0, one_square = 0, other_square = 0;
    for (int axis = 0; axis < 3; axis++) {
        int a = 2 * one[axis] - 255, b = 2 * other[axis] - 255;
        product += a * b, one_square += a * a, other_square += b * b;
    }
    double cosine = product / sqrt((double)one_square * other_square);
    return (int)(sqrt(fabs(2 - 2 * cosine)) * EIGHTHS_IN_A_RADIAN + 0.5);
}

void rig_count_errors(int64_t* counts, const uint8_t* original, const uint8_t* copy, const bool* mask, size_t height,
                      size_t width, bool normals) {
    memset(counts, 0, sizeof(int64_t) * (ANGLES + 1) * BINS);
    for (size_t texel = 0; texel < height * width; texel++) {
        if (!mask[texel]) continue;
        const uint8_t *one = original + 4 * texel, *other = copy + 4 * texel;
        for (int band = 0; band < 4; band++) counts[band * BINS + abs(one[band] - other[band])]++;
        if (normals) counts[ANGLES * BINS + chord_of(one, other)]++;
    }
}
