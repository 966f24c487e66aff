#ifndef RIG_MORPHED_POINTS_H
#define RIG_MORPHED_POINTS_H

#include "four_poses.h"

// Points before skinning. Each is a vertex, morphed by the weights of the node that draws it.
typedef struct {
    const double* positions;       // (points, 3)
    const uint32_t* sources;       // Each point's vertex.
    const uint32_t* first_weights; // For each point, the morph weight of its target 0.
    const int64_t* offsets;        // (vertices + 1): each vertex's run of the entries below.
    const uint32_t* targets;
    const float* deltas; // (entries, 3)
    size_t points;
    size_t vertices;
    size_t entries;
} RigMorphedPoints;

// Lists the deltas that are not zero, vertex by vertex. `pool` has each primitive's as (targets, vertices, 3), and
// nothing else. `targets` and `deltas` are filled as far as the last of the offsets.
RIG_API void rig_sparse_morphs(int64_t* offsets, uint32_t* targets, float* deltas, const float* pool,
                               const int64_t* vertex_offsets, const uint32_t* target_counts, size_t rows,
                               size_t vertices, size_t primitives);

static inline bool has_morphs(const RigMorphedPoints* points, size_t point) {
    const int64_t* run = points->offsets + points->sources[point];
    return run[0] < run[1];
}

// Weights from `weight_count` on count as 0.
static inline FourPoints morphed_point(const RigMorphedPoints* points, size_t point, const Four* weights,
                                       size_t weight_count) {
    const double* position = points->positions + 3 * point;
    FourPoints morphed = {wide_of(position[0]), wide_of(position[1]), wide_of(position[2])};
    if (!weight_count) return morphed;
    const int64_t* run = points->offsets + points->sources[point];
    for (int64_t entry = run[0]; entry < run[1]; entry++) {
        size_t weight = (size_t)points->first_weights[point] + points->targets[entry];
        if (weight >= weight_count) break;
        const float* delta = points->deltas + 3 * entry;
        morphed.x += weights[weight] * (double)delta[0];
        morphed.y += weights[weight] * (double)delta[1];
        morphed.z += weights[weight] * (double)delta[2];
    }
    return morphed;
}

#endif
