// Jim Arvo, "Transforming Axis-Aligned Bounding Boxes", Graphics Gems, 1990.
#include "boxes.h"

#include "../common/scratch.h"

typedef struct {
    Wide centre[3], half[3];
} Shape;

static void sum_morphs(Shape* sum, const RigBoxes* shapes, size_t draw, const Wide* morph_weights) {
    memset(sum, 0, sizeof(Shape));
    for (int64_t morph = shapes->morph_offsets[draw]; morph < shapes->morph_offsets[draw + 1]; morph++) {
        Wide weight = morph_weights[shapes->morph_slots[morph]];
        for (int i = 0; i < 3; i++) {
            sum->centre[i] += weight * shapes->morph_shapes[6 * morph + i];
            sum->half[i] += wide_abs(weight) * shapes->morph_shapes[6 * morph + 3 + i];
        }
    }
}

void boxes_pose(Box* posed, const RigBoxes* shapes, const Matrix* table, const Wide* morph_weights) {
    double padding = shapes->padding;
    for (size_t draw = 0; draw < shapes->draws; draw++) {
        Shape morphs;
        sum_morphs(&morphs, shapes, draw, morph_weights);
        for (int64_t box = shapes->box_offsets[draw]; box < shapes->box_offsets[draw + 1]; box++) {
            const Matrix* matrix = &table[shapes->box_matrices[box]];
            Wide centre[3], half[3], middle[3];
            for (int i = 0; i < 3; i++) {
                centre[i] = morphs.centre[i] + shapes->box_shapes[6 * box + i];
                half[i] = morphs.half[i] + shapes->box_shapes[6 * box + 3 + i];
                half[i] += padding * (wide_abs(centre[i]) + half[i]);
            }
            matrix_apply(middle, matrix, centre);
            for (int row = 0; row < 3; row++) {
                Wide reach = wide_abs(matrix->at[row][3]) * padding;
                for (int i = 0; i < 3; i++) reach += wide_abs(matrix->at[row][i]) * half[i];
                posed[box].low[row] = middle[row] - reach;
                posed[box].high[row] = middle[row] + reach;
            }
        }
    }
}

RigStatus rig_pose_boxes(double* corners, const RigBoxes* shapes, const double* table, const double* morph_weights,
                         size_t poses) {
    size_t matrices = shapes->matrices, weights = shapes->weights, boxes = shapes->boxes;
    Scratch scratch = {0};
    Matrix* wide_table = scratch_take(&scratch, matrices, sizeof(Matrix));
    Wide* wide_weights = scratch_take(&scratch, weights, sizeof(Wide));
    Box* posed = scratch_take(&scratch, boxes, sizeof(Box));
    for (size_t start = 0; start < poses && !scratch.failed; start += WIDE) {
        size_t count = poses - start < WIDE ? poses - start : WIDE;
        for (size_t i = 0; i < matrices; i++) {
            matrix_load(&wide_table[i], table + 12 * (start * matrices + i), 12 * matrices, count);
        }
        for (size_t i = 0; i < weights; i++) {
            wide_load(&wide_weights[i], 1, morph_weights + start * weights + i, weights, count);
        }
        boxes_pose(posed, shapes, wide_table, wide_weights);
        for (size_t i = 0; i < boxes; i++) box_store(corners + 6 * (start * boxes + i), 6 * boxes, count, &posed[i]);
    }
    return scratch_finish(&scratch);
}
