#include "morphed_points.h"

#include <string.h>

void rig_sparse_morphs(int64_t* offsets, uint32_t* targets, float* deltas, const float* pool,
                       const int64_t* vertex_offsets, const uint32_t* target_counts, size_t rows, size_t vertices,
                       size_t primitives) {
    (void)rows;
    size_t entries = 0;
    for (size_t primitive = 0; primitive < primitives; primitive++) {
        size_t first = (size_t)vertex_offsets[primitive];
        size_t count = (size_t)vertex_offsets[primitive + 1] - first;
        for (size_t vertex = 0; vertex < count; vertex++) {
            offsets[first + vertex] = (int64_t)entries;
            for (uint32_t target = 0; target < target_counts[primitive]; target++) {
                const float* delta = pool + 3 * (target * count + vertex);
                if (delta[0] == 0 && delta[1] == 0 && delta[2] == 0) continue;
                memcpy(deltas + 3 * entries, delta, 3 * sizeof(float));
                targets[entries++] = target;
            }
        }
        pool += 3 * count * target_counts[primitive];
    }
    offsets[vertices] = (int64_t)entries;
}
