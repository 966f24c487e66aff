#include "pose_table.h"

size_t rig_deal_to_blocks(uint32_t* row_of, double* matrices, const double* palettes, size_t taken, size_t rows,
                          size_t blocks, size_t poses, size_t joints) {
    (void)rows;
    Four* entries = (Four*)matrices;
    if (!taken) {
        for (size_t at = 0; at < joints * MATRIX_ENTRIES; at++) entries[at] = wide_of(palettes[at]);
        taken = joints;
    }
    size_t stride = joints * MATRIX_ENTRIES;
    for (size_t block = 0; block < blocks; block++) {
        for (size_t joint = 0; joint < joints; joint++) {
            const double* own = palettes + block * WIDE * stride + joint * MATRIX_ENTRIES;
            Four *next = entries + taken * MATRIX_ENTRIES, *first = entries + joint * MATRIX_ENTRIES;
            bool moved = load_four(next, first, MATRIX_ENTRIES, own, stride, poses - block * WIDE);
            row_of[block * joints + joint] = (uint32_t)(moved ? taken++ : joint);
        }
    }
    return taken;
}
