// Everything that a player publishes of a pose, in one pass.
#ifndef RIG_PLAYER_H
#define RIG_PLAYER_H

#include "boxes.h"
#include "poser.h"

typedef struct {
    size_t nodes;
    size_t joints;
    size_t matrices; // The joints, then the nodes.
    size_t watched;
    size_t origins;
    const int32_t* joint_nodes;
    const float* inverse_binds;
    const int64_t* watched_matrices; // Those that move a vertex.
    const double* rest_signs;        // Of their determinants; 0 where any orientation is allowed.
    const int64_t* origin_nodes;     // The bounds hold their origins too.
    double largest_entry;
    double singular_ratio;
} RigSkins;

// Samples a clip, or with -1 the rest pose. Matrices are 4 × 4. `doubtful` is 0 for a pose whose watched matrices
// are clear of every limit, by a test that is cheaper and stricter than the rules themselves.
RIG_API RigStatus rig_play(double* translations, double* rotations, double* scales, double* morph_weights,
                           double* worlds, double* joint_worlds, double* palettes, double* bounds, uint8_t* doubtful,
                           const RigSkeleton* skeleton, const RigCurves* table, const RigSkins* skins,
                           const RigBoxes* shapes, int64_t clip, const double* seconds, size_t poses);

// The same for one pose, with the nine arrays end to end in one block of doubles. That makes a call from Python cheap.
RIG_API RigStatus rig_play_one(double* block, const RigSkeleton* skeleton, const RigCurves* table,
                               const RigSkins* skins, const RigBoxes* shapes, int64_t clip, double seconds);

// The top three rows of world matrix × bind, for any nodes and any 4 × 4 binds.
RIG_API void rig_bind_palettes(double* palettes, const double* worlds, const int64_t* joint_nodes, const double* binds,
                               size_t poses, size_t nodes, size_t joints);

// Blends pairs of unit quaternions by the shortest path. Each of the `fractions` is from 0 to 1.
RIG_API void rig_blend_rotations(double* blends, const double* first, const double* second, size_t count,
                                 const double* fractions, bool slerp);

#endif
