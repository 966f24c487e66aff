// A binary tree of bounding boxes over items that have a box in each of several poses.
#ifndef RIG_BOX_TREE_H
#define RIG_BOX_TREE_H

#include "../common/kernel.h"

enum { BOX_TREE_DEPTH = 64 }; // No tree is deeper, so a stack of this size is enough for a search.

// Node 0 is the root, and the children of node n are 2n + 1 and 2n + 2. Each node has a run of `items`, which its
// children halve. Nodes from `first_leaf` on have no children.
typedef struct {
    uint32_t* items;
    uint32_t* leaf_starts; // Where each leaf's items start, and where the last one's end.
    double* boxes;         // (nodes, 2, axes): the lowest and the highest coordinates.
    size_t first_leaf;
    size_t axes;
} BoxTree;

// `coordinates` is (vertices, axes), three axes to a pose. Item i is the `corners` vertices from
// `indices[i * corners]` on, or vertex i itself if `indices` is NULL. There are from 1 to 2^31 items. Returns false if
// memory runs out. The tree must be freed either way.
bool box_tree_build(BoxTree* tree, const double* coordinates, size_t axes, const uint32_t* indices, size_t corners,
                    size_t count);
void box_tree_free(BoxTree* tree);

// The squared distance from a value to a range. It is computed as that to a value in the range is, so that rounding
// never puts it above that.
static inline double square_outside(double value, double low, double high) {
    double nearest = value > low ? value : low;
    nearest = nearest < high ? nearest : high;
    return (value - nearest) * (value - nearest);
}

// A search from one point, which visits nearer boxes first.
typedef struct {
    const BoxTree* tree;
    const double* point;
    size_t poses;
    size_t pending;
    struct {
        size_t node;
        double square;
    } stack[BOX_TREE_DEPTH];
} BoxSearch;

void box_search_start(BoxSearch* search, const BoxTree* tree, const double* point, size_t poses);

// Finds the next leaf whose squared distance is at most `limit` in each of the search's poses, and gives its run of
// items. False if there is none. The limit must not rise during a search.
bool box_search_next(BoxSearch* search, double limit, const uint32_t** first, const uint32_t** end);

#endif
