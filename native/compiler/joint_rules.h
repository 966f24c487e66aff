// The rules that bind each joint of each skin. Both kernels mark the joints, and return the union of all marks.
#ifndef RIG_JOINT_RULES_H
#define RIG_JOINT_RULES_H

#include "../common/kernel.h"

enum {
    JOINT_REPEATED = 1,   // Its skin has listed it before.
    JOINT_NO_SCENE = 2,   // Its root is not among the scene's.
    JOINT_APART = 4,      // It has no ancestor in common with its skin's first joint, but for `unit_root`.
    JOINT_STRAY = 8,      // It is not at or below its skin's skeleton.
    BIND_NOT_FINITE = 16, // The next three are only for a finite bind.
    BIND_HUGE = 32,
    BIND_PROJECTIVE = 64,
    BIND_SINGULAR = 128,
};

// `last_rows` completes the 3 x 4 `inverse_binds`. A skeleton, or `unit_root`, is -1 for none. There must be no cycle.
// Returns -1 if there is no memory.
RIG_API int64_t rig_mark_joints(uint8_t* marks, const int32_t* joint_nodes, const float* inverse_binds,
                                const float* last_rows, const int64_t* skin_offsets, const int32_t* skeletons,
                                size_t skins, const int32_t* parents, size_t nodes, const int32_t* scene_roots,
                                size_t roots, int64_t unit_root, double max_magnitude, double affine_slack,
                                double singular_ratio);

enum { ENTRY_HUGE = 1, ENTRY_SINGULAR = 2, ENTRY_MIRRORED = 4, ENTRY_UNSOUND = 8 };

// Marks the palette entries of the rest pose. One whose inverse bind is itself huge or singular is only unsound.
RIG_API int64_t rig_mark_palette(uint8_t* marks, const double* worlds, const int32_t* joint_nodes,
                                 const float* inverse_binds, size_t joints, double max_magnitude,
                                 double singular_ratio);

#endif
