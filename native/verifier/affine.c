// Products of many small matrices, for which a BLAS call costs more than the arithmetic.
#include "affine.h"

#include <string.h>

enum { COLUMNS = 4, AFFINE = 3 * COLUMNS, SQUARE = 4 * COLUMNS };

// The top three rows of a product of two affine matrices.
static void multiply(double* restrict product, const double* restrict left, const double* restrict right) {
    for (size_t row = 0; row < AFFINE; row += COLUMNS) {
        const double shift[COLUMNS] = {0, 0, 0, left[row + 3]};
        for (size_t column = 0; column < COLUMNS; column++) {
            product[row + column] = left[row] * right[column] + left[row + 1] * right[COLUMNS + column] +
                                    left[row + 2] * right[2 * COLUMNS + column] + shift[column];
        }
    }
}

void rig_chain_matrices(double* matrices, const int64_t* children, const int64_t* parents, size_t count, size_t poses,
                        size_t nodes) {
    for (size_t pose = 0; pose < poses; pose++) {
        double* posed = matrices + pose * nodes * SQUARE;
        for (size_t i = 0; i < count; i++) {
            double world[AFFINE];
            multiply(world, posed + (size_t)parents[i] * SQUARE, posed + (size_t)children[i] * SQUARE);
            memcpy(posed + (size_t)children[i] * SQUARE, world, sizeof(world));
        }
    }
}

void rig_bind_matrices(double* palettes, const double* worlds, const int64_t* joints, const double* inverse_binds,
                       size_t poses, size_t nodes, size_t rows, size_t entries) {
    for (size_t pose = 0; pose < poses; pose++) {
        for (size_t entry = 0; entry < entries; entry++) {
            const double* world = worlds + (pose * nodes + (size_t)joints[entry]) * rows * COLUMNS;
            multiply(palettes + (pose * entries + entry) * AFFINE, world, inverse_binds + entry * SQUARE);
        }
    }
}
