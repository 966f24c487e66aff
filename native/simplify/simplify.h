// Removes triangles for as long as the surface stays within a distance of the full one, both ways and in every pose.
//
// A point is merged into a neighbour, so no vertex moves and none is made. The cheapest such collapse goes first. Its
// cost is a true distance, from the samples of the full surface that the changed triangles answer for, as in Klein,
// Liebich and Strasser, "Mesh reduction with error control" (1996). It is taken over the first few poses, as in Mohr
// and Gleicher, "Deformation sensitive decimation" (2003). Then all poses are measured, and collapses are taken back
// wherever one of them fails.
//
// collapse.h weighs a collapse, reduction.h makes it and takes it back, and probes.h measures.
#ifndef RIG_SIMPLIFY_H
#define RIG_SIMPLIFY_H

#include "../common/kernel.h"

// A point is a set of vertices that no pose can part. Poses come in blocks of eight, with the pose changing fastest.
typedef struct {
    size_t points;
    size_t vertices;
    size_t triangles;
    size_t deltas;
    size_t blocks; // At least 1.
    size_t matrices;
    size_t targets;
    const float* positions;       // (points, 3)
    const int32_t* slots;         // (points, 4): the matrices that move each point.
    const float* weights;         // (points, 4)
    const bool* locked;           // (points,): those that must stay.
    const int64_t* delta_starts;  // (points + 1,): each point's run of the next two.
    const int32_t* delta_targets; // (deltas,)
    const float* delta_moves;     // (deltas, 3)
    const int32_t* point_of;      // (vertices,)
    const int32_t* primitive_of;  // (vertices,): a surface counts as near only to one of its own primitive.
    const int32_t* kin_of;        // (vertices,): the first vertex with the same point, primitive and looks.
    const float* looks;           // (vertices, 8): UVs and colours, scaled so that a difference counts as a distance.
    const float* frames;          // (vertices, 8): the unit normal, then what else tells kin apart.
    const int32_t* corners;       // (triangles, 3): vertices of one primitive.
    const float* palettes;        // (blocks, matrices, 12, 8): each matrix row by row.
    const float* morph_weights;   // (blocks, targets, 8)
} RigPosedMesh;

// For each of the rising `limits`, writes the (triangles, 3) corners that are left, with -1 in the rows of the
// triangles that went, and the largest distance that was measured. The poses of the first `leading` blocks should
// differ the most. A triangle with two corners at one point always goes.
RIG_API RigStatus rig_simplify(int32_t* kept, double* errors, const RigPosedMesh* mesh, const double* limits,
                               size_t levels, size_t leading);

#endif
