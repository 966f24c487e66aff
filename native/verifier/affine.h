#ifndef RIG_AFFINE_H
#define RIG_AFFINE_H

#include "../common/kernel.h"

// Turns the local `matrices[poses][nodes][4][4]` into world matrices: each of `children[count]`, in the order given,
// is multiplied by the matrix of its entry in `parents[count]`. Last rows are taken to be 0 0 0 1.
RIG_API void rig_chain_matrices(double* matrices, const int64_t* children, const int64_t* parents, size_t count,
                                size_t poses, size_t nodes);

// `palettes[poses][entries][3][4]` gets the matrix of each of `joints[entries]`, from `worlds[poses][nodes][rows][4]`,
// times its entry in `inverse_binds[entries][4][4]`. `rows` is at least 3.
RIG_API void rig_bind_matrices(double* palettes, const double* worlds, const int64_t* joints,
                               const double* inverse_binds, size_t poses, size_t nodes, size_t rows, size_t entries);

#endif
