#ifndef RIG_SKINNING_H
#define RIG_SKINNING_H

#include "../common/kernel.h"

// Moves each point by the weighted sum of its `lanes` 3 × 4 matrices, in each pose. A lane without weight is passed
// over, whatever its matrix holds. `shapes` is 1 if all poses share their points, and else `poses`.
RIG_API void rig_skin_points(double* posed, const double* table, const double* points, const int64_t* followed,
                             const float* influences, size_t poses, size_t matrices, size_t shapes, size_t count,
                             size_t lanes);

#endif
