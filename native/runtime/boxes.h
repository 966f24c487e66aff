// Poses the boxes that hold a model's vertices. See runtime/bounds.py.
#ifndef RIG_BOXES_H
#define RIG_BOXES_H

#include "matrices.h"

// Each box is moved by one matrix: a palette entry, or after those a node's world matrix. A shape is a centre and a
// half size. A draw's morphs add the boxes around their deltas to each of its boxes.
typedef struct {
    size_t matrices;
    size_t weights;
    size_t draws;
    size_t boxes;
    size_t morphs;
    const int64_t* box_offsets;
    const int64_t* box_matrices;
    const double* box_shapes;
    const int64_t* morph_offsets;
    const int64_t* morph_slots; // The place of each one's weight.
    const double* morph_shapes;
    double padding; // Relative to the terms that a shader sums.
} RigBoxes;

// The lowest and the highest corner of every box in every pose, from 3 × 4 matrices.
RIG_API RigStatus rig_pose_boxes(double* corners, const RigBoxes* shapes, const double* table,
                                 const double* morph_weights, size_t poses);

typedef struct {
    Wide low[3], high[3];
} Box;

// Writes one for each of the boxes.
void boxes_pose(Box* posed, const RigBoxes* shapes, const Matrix* table, const Wide* morph_weights);

// Writes `count` of the four as six doubles, `stride` doubles apart.
static inline void box_store(double* first, size_t stride, size_t count, const Box* box) {
    wide_store(first, stride, count, box->low, 3);
    wide_store(first + 3, stride, count, box->high, 3);
}

#endif
