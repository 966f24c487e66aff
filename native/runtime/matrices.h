// Affine matrices in four poses at once, as their top three rows. They act on column vectors.
#ifndef RIG_MATRICES_H
#define RIG_MATRICES_H

#include "../common/wide.h"

typedef struct {
    Wide at[3][4];
} Matrix;

typedef struct {
    Wide translation[3];
    Wide rotation[4]; // x, y, z, w, of unit length.
    Wide scale[3];
} Transform;

static inline void matrix_compose(Matrix* restrict matrix, const Transform* restrict transform) {
    const Wide* q = transform->rotation;
    const Wide* scale = transform->scale;
    Wide x2 = q[0] + q[0], y2 = q[1] + q[1], z2 = q[2] + q[2];
    Wide xx = q[0] * x2, yy = q[1] * y2, zz = q[2] * z2;
    Wide xy = q[0] * y2, xz = q[0] * z2, yz = q[1] * z2;
    Wide wx = q[3] * x2, wy = q[3] * y2, wz = q[3] * z2;
    Wide rotation[3][3] = {
        {1 - (yy + zz), xy - wz, xz + wy}, {xy + wz, 1 - (xx + zz), yz - wx}, {xz - wy, yz + wx, 1 - (xx + yy)}};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) matrix->at[row][column] = rotation[row][column] * scale[column];
        matrix->at[row][3] = transform->translation[row];
    }
}

static inline void matrix_multiply(Matrix* restrict product, const Matrix* restrict a, const Matrix* restrict b) {
    for (int row = 0; row < 3; row++) {
        const Wide* left = a->at[row];
        for (int column = 0; column < 4; column++) {
            Wide sum = left[0] * b->at[0][column] + left[1] * b->at[1][column] + left[2] * b->at[2][column];
            product->at[row][column] = column == 3 ? sum + left[3] : sum;
        }
    }
}

// A world matrix times an inverse bind of 3 × 4 floats, which is the same in every pose.
static inline void matrix_bind(Matrix* restrict palette, const Matrix* restrict world, const float* inverse_bind) {
    Matrix bind;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) bind.at[row][column] = wide_of(inverse_bind[4 * row + column]);
    }
    matrix_multiply(palette, world, &bind);
}

static inline void matrix_subtract(Matrix* difference, const Matrix* a, const Matrix* b) {
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            difference->at[row][column] = a->at[row][column] - b->at[row][column];
    }
}

static inline void matrix_apply(Wide* restrict moved, const Matrix* restrict matrix, const Wide* restrict point) {
    for (int row = 0; row < 3; row++) {
        const Wide* m = matrix->at[row];
        moved[row] = m[0] * point[0] + m[1] * point[1] + m[2] * point[2] + m[3];
    }
}

static inline Wide matrix_column_dot(const Matrix* matrix, int a, int b) {
    const Wide(*m)[4] = matrix->at;
    return m[0][a] * m[0][b] + m[1][a] * m[1][b] + m[2][a] * m[2][b];
}

// No vector grows by more than this. It is Gershgorin's bound on MᵀM, and so is exact for a scaled rotation.
static inline Wide matrix_stretch(const Matrix* matrix) {
    Wide xy = wide_abs(matrix_column_dot(matrix, 0, 1));
    Wide xz = wide_abs(matrix_column_dot(matrix, 0, 2));
    Wide yz = wide_abs(matrix_column_dot(matrix, 1, 2));
    Wide x = matrix_column_dot(matrix, 0, 0) + xy + xz;
    Wide y = matrix_column_dot(matrix, 1, 1) + xy + yz;
    Wide z = matrix_column_dot(matrix, 2, 2) + xz + yz;
    return wide_sqrt(wide_max(wide_max(x, y), z));
}

// Writes `count` of the four as 4 × 4 doubles, `stride` doubles apart.
static inline void matrix_store(double* first, size_t stride, size_t count, const Matrix* matrix) {
    const double last_row[4] = {0, 0, 0, 1};
    for (int row = 0; row < 3; row++) wide_store(first + 4 * row, stride, count, matrix->at[row], 4);
    for (size_t at = 0; at < count; at++) memcpy(first + at * stride + 12, last_row, sizeof last_row);
}

// Reads the top three rows of `count` matrices.
static inline void matrix_load(Matrix* matrix, const double* first, size_t stride, size_t count) {
    for (int row = 0; row < 3; row++) wide_load(matrix->at[row], 4, first + 4 * row, stride, count);
}

#endif
