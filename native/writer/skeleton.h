// The TRANSFORMS and BINDS codecs of docs/codecs.md. Step codes are from 0 to 511.
#ifndef RIG_WRITER_SKELETON_H
#define RIG_WRITER_SKELETON_H

#include "../common/kernel.h"

// Rounds `nodes` rows of translation, rotation and scale, each part with its own code, and writes them as they decode.
// A part stays exact if its code is 0 or too fine. Returns how many tagged numbers it wrote, at most 13 for a node.
RIG_API size_t rig_encode_transforms(float* decoded, int64_t* numbers, const float* transforms, const int64_t* codes,
                                     size_t nodes);

// Rounds `joints` inverse binds of 3 by 4, with two codes each: for the linear part and for the translation. A bind
// is predicted from that of `parents`, an earlier joint or -1, and from the joint's rest transform where that is
// cheaper. Writes the binds as they decode, 15 tagged numbers for each, and the length of its chain of predictions.
// False if the codes are too fine.
RIG_API bool rig_encode_binds(double* decoded, int64_t* numbers, int64_t* depths, const float* binds,
                              const int64_t* parents, const float* transforms, const int64_t* codes, size_t joints);

#endif
