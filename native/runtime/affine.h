// One affine matrix of doubles, as its top three rows. Stored values follow from the order of each operation here.
#ifndef RIG_RUNTIME_AFFINE_H
#define RIG_RUNTIME_AFFINE_H

#include <math.h>

#include "../common/kernel.h"

typedef struct {
    double at[3][4];
} Affine;

static inline Affine affine_from_floats(const float* entries) {
    Affine matrix;
    for (int i = 0; i < 12; i++) matrix.at[i / 4][i % 4] = entries[i];
    return matrix;
}

static inline Affine affine_product(const Affine* a, const Affine* b) {
    Affine product;
    for (int row = 0; row < 3; row++) {
        const double* left = a->at[row];
        for (int column = 0; column < 4; column++)
            product.at[row][column] =
                left[0] * b->at[0][column] + left[1] * b->at[1][column] + left[2] * b->at[2][column];
        product.at[row][3] += left[3];
    }
    return product;
}

// The palette entry of a joint, from the world matrices of all nodes.
static inline Affine affine_palette_entry(const double* worlds, int32_t node, const float* inverse_bind) {
    Affine bind = affine_from_floats(inverse_bind);
    return affine_product((const Affine*)worlds + node, &bind);
}

static inline double affine_determinant(const Affine* matrix) {
    const double *x = matrix->at[0], *y = matrix->at[1], *z = matrix->at[2];
    return x[0] * (y[1] * z[2] - y[2] * z[1]) + x[1] * (y[2] * z[0] - y[0] * z[2]) + x[2] * (y[0] * z[1] - y[1] * z[0]);
}

// Whether the determinant is at most `ratio` times the cube of the longest column. NaN counts as singular.
static inline bool affine_is_singular(const Affine* matrix, double ratio) {
    const double *x = matrix->at[0], *y = matrix->at[1], *z = matrix->at[2];
    double longest = 0;
    for (int column = 0; column < 3; column++) {
        double square = x[column] * x[column] + y[column] * y[column] + z[column] * z[column];
        longest = square > longest ? square : longest;
    }
    return !(fabs(affine_determinant(matrix)) > ratio * longest * sqrt(longest));
}

#endif
