// Tests that the reader makes on many kinds of array. Each is written so that NaN fails it.
#ifndef RIG_STORED_VALUES_H
#define RIG_STORED_VALUES_H

#include <float.h>
#include <math.h>

#include "../common/kernel.h"

enum { MATRIX_SIZE = 12, MATRIX_WIDTH = 4 }; // An affine matrix is its top three rows.

// No early exit, so that the loop is vectorised: nearly every array passes.
static inline bool all_within(const float* values, size_t count, float limit) {
    int beyond = 0;
    for (size_t i = 0; i < count; i++) beyond |= !(fabsf(values[i]) <= limit);
    return !beyond;
}

static inline bool all_finite(const float* values, size_t count) { return all_within(values, count, FLT_MAX); }

static inline RigFault magnitude_fault(const float* values, size_t count, float limit, RigFault not_finite,
                                       RigFault too_large) {
    if (all_within(values, count, limit)) return NULL;
    return all_finite(values, count) ? too_large : not_finite;
}

// The fault is `name` followed by "_not_finite" or "_too_large".
#define MAGNITUDE_FAULT(values, count, limit, name)                                                                    \
    magnitude_fault(values, count, (float)(limit), name "_not_finite", name "_too_large")

static inline bool all_unit_quaternions(const float* first, size_t count, size_t stride, float slack) {
    int off = 0;
    for (size_t i = 0; i < count; i++) {
        const float* q = first + i * stride;
        off |= !(fabsf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) <= slack);
    }
    return !off;
}

static inline void widen_matrix(double* wide, const float* matrix) {
    for (int i = 0; i < MATRIX_SIZE; i++) wide[i] = matrix[i];
}

static inline void multiply_matrices(double* product, const double* left, const double* right) {
    for (int row = 0; row < MATRIX_SIZE; row += MATRIX_WIDTH) {
        const double* own = left + row;
        for (int column = 0; column < MATRIX_WIDTH; column++)
            product[row + column] = own[0] * right[column] + own[1] * right[4 + column] + own[2] * right[8 + column];
        product[row + 3] += own[3];
    }
}

static inline double volume_of(const double* m) {
    return m[0] * (m[5] * m[10] - m[6] * m[9]) + m[1] * (m[6] * m[8] - m[4] * m[10]) +
           m[2] * (m[4] * m[9] - m[5] * m[8]);
}

// Whether the volume is at most `ratio` times the cube of the longest column.
static inline bool has_no_volume(const double* m, double ratio) {
    double square = 0;
    for (int column = 0; column < 3; column++) {
        double own = m[column] * m[column] + m[4 + column] * m[4 + column] + m[8 + column] * m[8 + column];
        square = own > square ? own : square;
    }
    return !(fabs(volume_of(m)) > ratio * square * sqrt(square));
}

#endif
