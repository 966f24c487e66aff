#include "joint_rules.h"

#include "../common/scratch.h"
#include "../runtime/affine.h"
#include "../runtime/tree.h"

typedef struct {
    int32_t top;       // The highest ancestor below the unit root.
    int32_t last_skin; // The last skin that listed it, counted from 1.
    bool in_scene, below_skeleton;
} Node;

// NaN if an entry is.
static double largest_magnitude(const double* entries, int count) {
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fabs(entries[i]) > largest || isnan(entries[i]) ? fabs(entries[i]) : largest;
    return largest;
}

static double largest_entry(const Affine* matrix) {
    double rows[3];
    for (int row = 0; row < 3; row++) rows[row] = largest_magnitude(matrix->at[row], 4);
    return largest_magnitude(rows, 3);
}

static uint8_t bind_marks(const float* entries, const float* last_row, double max_magnitude, double affine_slack,
                          double singular_ratio) {
    Affine bind = affine_from_floats(entries);
    double all[] = {last_row[0], last_row[1], last_row[2], last_row[3], largest_entry(&bind)};
    double largest = largest_magnitude(all, 5);
    if (!isfinite(largest)) return BIND_NOT_FINITE;
    all[3] -= 1;
    return (largest > max_magnitude ? BIND_HUGE : 0) |
           (largest_magnitude(all, 4) > affine_slack ? BIND_PROJECTIVE : 0) |
           (affine_is_singular(&bind, singular_ratio) ? BIND_SINGULAR : 0);
}

static void place_nodes(Node* places, const int32_t* order, const int32_t* parents, size_t nodes, int64_t unit_root) {
    for (size_t i = 0; i < nodes; i++) {
        int32_t node = order[i], parent = parents[node];
        places[node].top = parent < 0 || parent == unit_root ? node : places[parent].top;
        if (parent >= 0) places[node].in_scene = places[parent].in_scene;
    }
}

static void mark_below(Node* places, const int32_t* order, const int32_t* parents, size_t nodes, int32_t skeleton) {
    for (size_t i = 0; i < nodes; i++) {
        int32_t node = order[i];
        places[node].below_skeleton = node == skeleton || (parents[node] >= 0 && places[parents[node]].below_skeleton);
    }
}

int64_t rig_mark_joints(uint8_t* marks, const int32_t* joint_nodes, const float* inverse_binds, const float* last_rows,
                        const int64_t* skin_offsets, const int32_t* skeletons, size_t skins, const int32_t* parents,
                        size_t nodes, const int32_t* scene_roots, size_t roots, int64_t unit_root, double max_magnitude,
                        double affine_slack, double singular_ratio) {
    Scratch scratch = {0};
    Node* places = scratch_zeros(&scratch, nodes, sizeof(Node));
    int32_t* order = scratch_take(&scratch, nodes, sizeof(int32_t));
    if (scratch.failed || rig_tree_order(order, parents, nodes) != RIG_DONE) {
        scratch_finish(&scratch);
        return -1;
    }
    for (size_t i = 0; i < roots; i++) places[scene_roots[i]].in_scene = true;
    place_nodes(places, order, parents, nodes, unit_root);

    int64_t all_marks = 0;
    int32_t marked_skeleton = -1; // Skins most often share theirs.
    for (size_t skin = 0; skin < skins; skin++) {
        int32_t skeleton = skeletons[skin], number = (int32_t)skin + 1;
        if (skeleton >= 0 && skeleton != marked_skeleton) {
            mark_below(places, order, parents, nodes, skeleton);
            marked_skeleton = skeleton;
        }
        for (int64_t joint = skin_offsets[skin]; joint < skin_offsets[skin + 1]; joint++) {
            Node *own = places + joint_nodes[joint], *first = places + joint_nodes[skin_offsets[skin]];
            uint8_t mark = bind_marks(inverse_binds + 12 * joint, last_rows + 4 * joint, max_magnitude, affine_slack,
                                      singular_ratio);
            if (own->last_skin == number) mark |= JOINT_REPEATED;
            if (!own->in_scene) mark |= JOINT_NO_SCENE;
            if (own->top != first->top) mark |= JOINT_APART;
            if (skeleton >= 0 && !own->below_skeleton) mark |= JOINT_STRAY;
            own->last_skin = number;
            all_marks |= marks[joint] = mark;
        }
    }
    scratch_finish(&scratch);
    return all_marks;
}

int64_t rig_mark_palette(uint8_t* marks, const double* worlds, const int32_t* joint_nodes, const float* inverse_binds,
                         size_t joints, double max_magnitude, double singular_ratio) {
    int64_t all_marks = 0;
    for (size_t joint = 0; joint < joints; joint++) {
        Affine bind = affine_from_floats(inverse_binds + 12 * joint);
        Affine entry = affine_palette_entry(worlds, joint_nodes[joint], inverse_binds + 12 * joint);
        uint8_t mark = largest_entry(&entry) > max_magnitude ? ENTRY_HUGE : 0;
        if (affine_is_singular(&entry, singular_ratio)) mark |= ENTRY_SINGULAR;
        if (affine_determinant(&entry) < 0) mark |= ENTRY_MIRRORED;
        if (affine_is_singular(&bind, singular_ratio) || !(largest_entry(&bind) <= max_magnitude)) mark = ENTRY_UNSOUND;
        all_marks |= marks[joint] = mark;
    }
    return all_marks;
}
