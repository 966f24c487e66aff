#include "stored_nodes.h"

#include <string.h>

#include "stored_values.h"

enum { TRANSFORM_SIZE = 10, ROTATION_AT = 3, SCALE_AT = 7 };
enum { UNSEEN = -1, CLIMBING = -2 }; // In `top`, until it is known.

static RigFault mark_scene(TreePlace* places, const int32_t* parents, const int32_t* scene_roots, size_t roots,
                           size_t nodes) {
    for (size_t i = 0; i < roots; i++)
        if (scene_roots[i] < 0 || (size_t)scene_roots[i] >= nodes) return "root_unknown";
    for (size_t i = 0; i < roots; i++)
        if (places[scene_roots[i]].scene++) return "root_twice";
    for (size_t i = 0; i < roots; i++)
        if (parents[scene_roots[i]] >= 0) return "root_has_parent";
    return NULL;
}

// Lists the nodes with each after its parent, by climbing from each to the first that is already listed.
static RigFault sort_downwards(int32_t* order, TreePlace* places, const int32_t* parents, size_t nodes) {
    size_t listed = 0;
    for (size_t start = 0; start < nodes; start++) {
        size_t climbed = 0;
        int32_t above = (int32_t)start;
        for (; above >= 0 && places[above].top == UNSEEN; above = parents[above], climbed++)
            places[above].top = CLIMBING;
        if (above >= 0 && places[above].top == CLIMBING) {
            order[0] = (int32_t)start;
            return "cycle";
        }
        int32_t node = (int32_t)start;
        for (size_t step = climbed; step--; node = parents[node]) order[listed + step] = node;
        for (; climbed; climbed--) {
            node = order[listed++];
            places[node].top = parents[node] < 0 ? node : places[parents[node]].top;
            places[node].scene = places[places[node].top].scene;
        }
    }
    return NULL;
}

static void number_subtrees(TreePlace* places, const int32_t* order, const int32_t* parents, size_t nodes) {
    // Upwards, `end` counts a subtree's nodes, and `first` is a node's distance from its parent's number.
    int32_t roots_end = 0;
    for (size_t i = nodes; i--;) {
        int32_t node = order[i];
        int32_t* taken = parents[node] < 0 ? &roots_end : &places[parents[node]].end;
        places[node].first = *taken;
        *taken += places[node].end;
    }
    for (size_t i = 0; i < nodes; i++) {
        int32_t node = order[i];
        if (parents[node] >= 0) places[node].first += places[parents[node]].first;
        places[node].end += places[node].first;
    }
}

// Each column is an axis turned by the unit quaternion (u, w): v + 2 u x (u x v + w v).
static void local_matrix(double* matrix, const float* transform) {
    const float* stored = transform + ROTATION_AT;
    double u[4], square = 0;
    for (int i = 0; i < 4; i++) square += (double)stored[i] * stored[i];
    for (int i = 0; i < 4; i++) u[i] = stored[i] / sqrt(square);
    for (int axis = 0; axis < 3; axis++) {
        int next = (axis + 1) % 3, last = (axis + 2) % 3;
        double scale = transform[SCALE_AT + axis];
        matrix[axis * MATRIX_WIDTH + axis] = scale * (1 - 2 * (u[next] * u[next] + u[last] * u[last]));
        matrix[next * MATRIX_WIDTH + axis] = scale * 2 * (u[axis] * u[next] + u[3] * u[last]);
        matrix[last * MATRIX_WIDTH + axis] = scale * 2 * (u[axis] * u[last] - u[3] * u[next]);
        matrix[axis * MATRIX_WIDTH + 3] = transform[axis];
    }
}

static RigFault pose_at_rest(double* worlds, const int32_t* order, const int32_t* parents, const float* transforms,
                             size_t nodes, double max_magnitude) {
    bool too_large = false;
    for (size_t i = 0; i < nodes; i++) {
        size_t node = (size_t)order[i];
        double local[MATRIX_SIZE], *world = worlds + node * MATRIX_SIZE;
        local_matrix(local, transforms + node * TRANSFORM_SIZE);
        if (parents[node] < 0) {
            memcpy(world, local, sizeof local);
        } else {
            multiply_matrices(world, worlds + (size_t)parents[node] * MATRIX_SIZE, local);
        }
        for (int entry = 0; entry < MATRIX_SIZE; entry++) {
            if (!isfinite(world[entry])) return "worlds_not_finite";
            too_large |= fabs(world[entry]) > max_magnitude;
        }
    }
    return too_large ? "worlds_too_large" : NULL;
}

RigFault rig_check_stored_nodes(double* worlds, int32_t* places, int32_t* order, const int32_t* parents,
                                const int32_t* meshes, const float* transforms, size_t nodes,
                                const float* morph_weights, size_t weights, const int32_t* scene_roots, size_t roots,
                                double max_magnitude, double rotation_slack) {
    TreePlace* tree = (TreePlace*)places;
    for (size_t node = 0; node < nodes; node++) tree[node] = (TreePlace){.top = UNSEEN, .end = 1};
    RigFault fault = MAGNITUDE_FAULT(transforms, nodes * TRANSFORM_SIZE, max_magnitude, "transforms");
    if (fault) return fault;
    if (nodes && !all_unit_quaternions(transforms + ROTATION_AT, nodes, TRANSFORM_SIZE, (float)rotation_slack))
        return "rotation_not_unit";
    fault = MAGNITUDE_FAULT(morph_weights, weights, max_magnitude, "morph_weights");
    if (!fault) fault = mark_scene(tree, parents, scene_roots, roots, nodes);
    if (!fault) fault = sort_downwards(order, tree, parents, nodes);
    if (fault) return fault;
    for (size_t node = 0; node < nodes; node++)
        if (meshes[node] >= 0 && !tree[node].scene) return "mesh_outside_scene";
    number_subtrees(tree, order, parents, nodes);
    return pose_at_rest(worlds, order, parents, transforms, nodes, max_magnitude);
}
