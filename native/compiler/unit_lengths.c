#include "unit_lengths.h"

#include <math.h>

size_t rig_length_errors(float* errors, const float* vectors, size_t count, float slack) {
    size_t off = 0;
    for (size_t i = 0; i < count; i++) {
        const float* v = vectors + 3 * i;
        errors[i] = fabsf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2] - 1);
        off += errors[i] > slack;
    }
    return off;
}

void rig_runs_with_zero(bool* found, const float* vectors, const int64_t* offsets, size_t runs) {
    for (size_t run = 0; run < runs; run++) {
        int zero = 0;
        for (int64_t i = offsets[run]; i < offsets[run + 1]; i++)
            zero |= (vectors[3 * i] == 0) & (vectors[3 * i + 1] == 0) & (vectors[3 * i + 2] == 0);
        found[run] = zero;
    }
}
