#include "nearest_points.h"

#include "box_tree.h"

#include <math.h>

static uint32_t nearest_to(const double* query, const BoxTree* tree, const double* positions) {
    uint32_t nearest = 0;
    double least = INFINITY;
    BoxSearch search;
    box_search_start(&search, tree, query, 1);
    for (const uint32_t *item = NULL, *end = NULL; box_search_next(&search, least, &item, &end);) {
        for (; item < end; item++) {
            const double* position = positions + 3 * (size_t)*item;
            double x = query[0] - position[0], y = query[1] - position[1], z = query[2] - position[2];
            double square = x * x + y * y + z * z;
            if (square < least || (square == least && *item < nearest)) {
                least = square;
                nearest = *item;
            }
        }
    }
    return nearest;
}

RigStatus rig_nearest_points(int64_t* nearest, const double* queries, const double* positions, size_t count,
                             size_t points) {
    BoxTree tree;
    bool built = box_tree_build(&tree, positions, 3, NULL, 1, points);
    for (size_t query = 0; built && query < count; query++) {
        nearest[query] = nearest_to(queries + 3 * query, &tree, positions);
    }
    box_tree_free(&tree);
    return built ? RIG_DONE : RIG_NO_MEMORY;
}
