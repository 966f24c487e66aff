// Ranks the keys of LINEAR and STEP curves by the error that leaving them out would cause.
#ifndef RIG_KEY_RANKS_H
#define RIG_KEY_RANKS_H

#include "../runtime/curves.h"

// Gives every key an importance, curve after curve: `ranks` of them, the sum of the key counts. Keeping only the keys
// above some importance leaves no key of that curve further off than that, for a rotation about in radians. Below a
// curve's floor, keys get the error of their whole span. With a negative floor, or a cubic curve, all are infinite.
RIG_API void rig_rank_keys(float* importance, size_t ranks, const RigCurves* table, const double* floors);

#endif
