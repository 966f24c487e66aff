#ifndef RIG_PAIR_FORMS_H
#define RIG_PAIR_FORMS_H

#include "pose_table.h"

enum { FORM_ENTRIES = 10 }; // The upper triangle of a symmetric 4 × 4 matrix, row by row.

// Adds (A - B)ᵀ(A - B) in each of the table's poses to the form of each pair of joints A and B. `forms` is
// (count, 10) and `pairs` is (count, 2).
RIG_API RigStatus rig_add_pair_forms(double* forms, const RigPoseTable* table, const uint32_t* pairs, size_t count);

#endif
