// Each node's items are halved at the median of their centres in the first pose, along their longest side. The median
// is found by Hoare's selection (1961).
#include "box_tree.h"

#include <math.h>
#include <stdlib.h>

enum { LEAF_ITEMS = 8 };

typedef struct {
    float centre[3]; // It only decides which items share a box.
    uint32_t item;
} Entry;

typedef struct {
    const double* coordinates;
    const uint32_t* indices;
    size_t axes, corners;
} Items;

static const double* corner_of(const Items* items, size_t item, size_t corner) {
    return items->coordinates + items->axes * (items->indices ? items->indices[item * items->corners + corner] : item);
}

static Entry entry_of(const Items* items, size_t item) {
    static const double FURTHEST = 1e30;
    Entry entry = {.item = (uint32_t)item};
    for (size_t axis = 0; axis < 3; axis++) {
        double sum = 0;
        for (size_t corner = 0; corner < items->corners; corner++) sum += corner_of(items, item, corner)[axis];
        entry.centre[axis] = fabs(sum) < FURTHEST ? (float)sum : 0; // The selection needs numbers that are ordered.
    }
    return entry;
}

static int longest_axis(const Entry* entries, size_t count) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = entries[i].centre[axis] < low[axis] ? entries[i].centre[axis] : low[axis];
            high[axis] = entries[i].centre[axis] > high[axis] ? entries[i].centre[axis] : high[axis];
        }
    }
    int longest = high[1] - low[1] > high[0] - low[0];
    return high[2] - low[2] > high[longest] - low[longest] ? 2 : longest;
}

// Leaves no entry before the middle one above any entry from there on.
static void halve(Entry* entries, size_t count) {
    int axis = longest_axis(entries, count);
    ptrdiff_t middle = (ptrdiff_t)count / 2, low = 0, high = (ptrdiff_t)count - 1;
    uint64_t chance = count; // Pivots are scattered, since meshes come in orders that defeat any fixed choice.
    while (low < high) {
        chance = chance * 6364136223846793005U + 1; // Knuth's multiplier.
        float pivot = entries[low + (ptrdiff_t)((chance >> 33) % (uint64_t)(high - low + 1))].centre[axis];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (entries[left].centre[axis] < pivot) left++;
            while (entries[right].centre[axis] > pivot) right--;
            if (left > right) break;
            Entry swapped = entries[left];
            entries[left++] = entries[right];
            entries[right--] = swapped;
        }
        if (right < middle) low = left;
        if (middle < left) high = right;
    }
}

static void sort_into_leaves(BoxTree* tree, Entry* entries, size_t count) {
    size_t leaves = tree->first_leaf + 1;
    uint32_t* starts = tree->leaf_starts;
    starts[0] = 0;
    starts[leaves] = (uint32_t)count;
    for (size_t width = leaves; width > 1; width /= 2) {
        for (size_t leaf = 0; leaf < leaves; leaf += width) {
            uint32_t own = starts[leaf + width] - starts[leaf];
            halve(entries + starts[leaf], own);
            starts[leaf + width / 2] = starts[leaf] + own / 2;
        }
    }
    for (size_t i = 0; i < count; i++) tree->items[i] = entries[i].item;
}

static void widen(double* box, const double* low, const double* high, size_t axes) {
    for (size_t axis = 0; axis < axes; axis++) {
        box[axis] = low[axis] < box[axis] ? low[axis] : box[axis];
        box[axes + axis] = high[axis] > box[axes + axis] ? high[axis] : box[axes + axis];
    }
}

static void fit_box(BoxTree* tree, const Items* items, size_t node) {
    size_t axes = tree->axes;
    double* box = tree->boxes + 2 * node * axes;
    for (size_t axis = 0; axis < axes; axis++) {
        box[axis] = INFINITY;
        box[axes + axis] = -INFINITY;
    }
    if (node < tree->first_leaf) {
        for (size_t child = 2 * node + 1; child <= 2 * node + 2; child++) {
            widen(box, tree->boxes + 2 * child * axes, tree->boxes + (2 * child + 1) * axes, axes);
        }
        return;
    }
    const uint32_t* run = tree->leaf_starts + (node - tree->first_leaf);
    for (size_t at = run[0]; at < run[1]; at++) {
        for (size_t corner = 0; corner < items->corners; corner++) {
            const double* point = corner_of(items, tree->items[at], corner);
            widen(box, point, point, axes);
        }
    }
}

bool box_tree_build(BoxTree* tree, const double* coordinates, size_t axes, const uint32_t* indices, size_t corners,
                    size_t count) {
    Items items = {coordinates, indices, axes, corners};
    size_t leaves = 1;
    while (leaves * LEAF_ITEMS < count) leaves *= 2;
    size_t nodes = 2 * leaves - 1;
    *tree = (BoxTree){
        .items = calloc(count, sizeof(uint32_t)),
        .leaf_starts = calloc(leaves + 1, sizeof(uint32_t)),
        .boxes = calloc(nodes * 2 * axes, sizeof(double)),
        .first_leaf = leaves - 1,
        .axes = axes,
    };
    Entry* entries = calloc(count, sizeof(Entry));
    bool allocated = tree->items && tree->leaf_starts && tree->boxes && entries;
    if (allocated) {
        for (size_t item = 0; item < count; item++) entries[item] = entry_of(&items, item);
        sort_into_leaves(tree, entries, count);
        for (size_t node = nodes; node-- > 0;) fit_box(tree, &items, node);
    }
    free(entries);
    return allocated;
}

void box_tree_free(BoxTree* tree) {
    free(tree->items);
    free(tree->leaf_starts);
    free(tree->boxes);
}

// To a node's box, in the furthest of the search's poses, or in the first in which it passes the limit.
static double square_to(const BoxSearch* search, size_t node, double limit) {
    const double *low = search->tree->boxes + 2 * node * search->tree->axes, *high = low + search->tree->axes;
    double largest = 0;
    for (size_t first = 0; first < 3 * search->poses && largest <= limit; first += 3) {
        double square = 0;
        for (size_t at = first; at < first + 3; at++) square += square_outside(search->point[at], low[at], high[at]);
        largest = square > largest ? square : largest;
    }
    return largest;
}

static void push(BoxSearch* search, size_t node, double square) {
    search->stack[search->pending].node = node;
    search->stack[search->pending++].square = square;
}

void box_search_start(BoxSearch* search, const BoxTree* tree, const double* point, size_t poses) {
    search->tree = tree;
    search->point = point;
    search->poses = poses;
    search->pending = 0;
    push(search, 0, 0);
}

bool box_search_next(BoxSearch* search, double limit, const uint32_t** first, const uint32_t** end) {
    const BoxTree* tree = search->tree;
    while (search->pending) {
        if (search->stack[--search->pending].square > limit) continue;
        size_t node = search->stack[search->pending].node;
        if (node >= tree->first_leaf) {
            *first = tree->items + tree->leaf_starts[node - tree->first_leaf];
            *end = tree->items + tree->leaf_starts[node - tree->first_leaf + 1];
            return true;
        }
        size_t left = 2 * node + 1;
        double squares[2];
        for (size_t i = 0; i < 2; i++) squares[i] = square_to(search, left + i, limit);
        size_t nearer = squares[1] < squares[0];
        push(search, left + 1 - nearer, squares[1 - nearer]);
        push(search, left + nearer, squares[nearer]);
    }
    return false;
}
