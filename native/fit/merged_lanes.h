#ifndef RIG_MERGED_LANES_H
#define RIG_MERGED_LANES_H

#include "../common/kernel.h"

// Adds up the positive weights of each joint of a vertex, and puts the joints in order of falling weight. Ties go to
// the lower joint, and the lanes that are left over get joint 0 and no weight. Every array is (vertices, lanes). The
// result does not depend on the order of a vertex's lanes.
RIG_API void rig_merged_lanes(int64_t* merged_joints, double* merged_weights, const int64_t* joints,
                              const double* weights, size_t vertices, size_t lanes);

#endif
