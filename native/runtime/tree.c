#include "tree.h"

#include "../common/scratch.h"

RigStatus rig_tree_order(int32_t* order, const int32_t* parents, size_t nodes) {
    Scratch scratch = {0};
    bool* listed = scratch_zeros(&scratch, nodes, sizeof(bool));
    size_t count = 0;
    for (size_t node = 0; node < nodes && !scratch.failed; node++) {
        // Climb to a node that is listed, and then turn that path round.
        size_t first = count;
        for (int32_t above = (int32_t)node; above >= 0 && !listed[above]; above = parents[above]) {
            listed[above] = true;
            order[count++] = above;
        }
        for (size_t low = first, high = count; low + 1 < high; low++, high--) {
            int32_t kept = order[low];
            order[low] = order[high - 1];
            order[high - 1] = kept;
        }
    }
    return scratch_finish(&scratch);
}

void rig_tree_fold(double* values, const int32_t* parents, const int32_t* order, size_t nodes, size_t width,
                   bool upward, bool largest) {
    for (size_t step = 0; step < nodes; step++) {
        int32_t node = order[upward ? nodes - 1 - step : step], parent = parents[node];
        if (parent < 0) continue;
        double* into = values + (size_t)(upward ? parent : node) * width;
        const double* from = values + (size_t)(upward ? node : parent) * width;
        for (size_t i = 0; i < width; i++) {
            double larger = from[i] > into[i] ? from[i] : into[i];
            into[i] = largest ? larger : into[i] + from[i];
        }
    }
}
