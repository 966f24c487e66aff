#ifndef RIG_POSE_TABLE_H
#define RIG_POSE_TABLE_H

#include "../posing/four_poses.h"

// Some poses of some joints, in blocks of four. There is at least one block. The first `joints` rows of `matrices` have
// the table's first pose four times over, and a joint that is in that pose throughout a block takes no further row.
typedef struct {
    const double* matrices;      // (rows, 12, 4): FourMatrices.
    const uint32_t* row_of;      // (blocks, joints)
    const double* morph_weights; // (blocks, weights, 4)
    const int64_t* numbers;      // (blocks, 4): each pose's number, or -1 where a block is filled up with a repeat.
    size_t rows;
    size_t blocks;
    size_t joints;
    size_t weights;
} RigPoseTable;

// Deals (poses, joints, 12) `palettes` out to blocks, of which there are `poses` / 4, rounded up. The last pose fills
// up the last block. `taken` rows of `matrices` are in use, and `joints` × `blocks` more must be free, and `joints`
// more again if none is taken. Returns how many are in use afterwards.
RIG_API size_t rig_deal_to_blocks(uint32_t* row_of, double* matrices, const double* palettes, size_t taken, size_t rows,
                                  size_t blocks, size_t poses, size_t joints);

static inline const FourMatrices* table_row(const RigPoseTable* table, size_t row) {
    return (const FourMatrices*)table->matrices + row;
}

static inline const Four* table_weights(const RigPoseTable* table, size_t block) {
    return (const Four*)table->morph_weights + block * table->weights;
}

#endif
