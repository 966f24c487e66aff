// A pose's memory, and its matrices.
#include "pose.h"

enum { POSE_ALIGNMENT = 16 };

static size_t aligned_up(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

// Takes the next bytes of a block.
static void* carve(char** next, size_t bytes) {
    void* part = *next;
    *next += bytes;
    return part;
}

RigPose* rig_pose_create(const RigModel* model) {
    size_t nodes = aligned_up((size_t)model->node_count, LANES), header = aligned_up(sizeof(Pose), POSE_ALIGNMENT);
    size_t locals = nodes * sizeof(RigTransform), worlds = nodes * sizeof(RigMatrix), volumes = nodes * sizeof(double);
    size_t palettes = model->joint_count * sizeof(RigMatrix), weights = model->weight_count * sizeof(float);
    size_t cursors = model_of(model)->most_timelines * sizeof(Cursor);
    char* next =
        heap_zeros(&model_of(model)->heap, header + locals + worlds + palettes + volumes + weights + cursors, 1);
    if (!next) return NULL;
    Pose* pose = carve(&next, header);
    pose->view.model = model;
    pose->view.locals = carve(&next, locals);
    pose->view.worlds = pose->worlds = carve(&next, worlds);
    pose->view.palettes = pose->palettes = carve(&next, palettes);
    pose->volumes = carve(&next, volumes);
    pose->view.morph_weights = carve(&next, weights);
    pose->cursors = carve(&next, cursors);
    for (size_t node = (size_t)model->node_count; node < nodes; node++) pose->view.locals[node].rotation[3] = 1;
    rig_pose_sample(&pose->view, RIG_NONE, 0, false);
    rig_pose_update(&pose->view);
    return &pose->view;
}

void rig_pose_free(RigPose* pose) {
    if (pose) heap_free(&model_of(pose->model)->heap, pose);
}

// The local matrices of four nodes.
static inline void compose_four(RigMatrix* matrices, const RigTransform* locals) {
    Lanes t[LANES], q[LANES], s[LANES];
    for (int i = 0; i < LANES; i++) {
        t[i] = lanes_at(locals[i].translation);
        q[i] = lanes_at(locals[i].rotation);
        s[i] = lanes_at(locals[i].scale);
    }
    lanes_transpose(t);
    lanes_transpose(q);
    lanes_transpose(s);
    Lanes x = q[0], y = q[1], z = q[2], w = q[3];
    Lanes two = 2 / ((x * x + y * y) + (z * z + w * w)); // Which also normalises.
    Lanes x2 = x * two, y2 = y * two, z2 = z * two;
    Lanes xx = x * x2, yy = y * y2, zz = z * z2, xy = x * y2, xz = x * z2, yz = y * z2;
    Lanes wx = w * x2, wy = w * y2, wz = w * z2;
    Lanes rows[3][LANES] = {{(1 - (yy + zz)) * s[0], (xy - wz) * s[1], (xz + wy) * s[2], t[0]},
                            {(xy + wz) * s[0], (1 - (xx + zz)) * s[1], (yz - wx) * s[2], t[1]},
                            {(xz - wy) * s[0], (yz + wx) * s[1], (1 - (xx + yy)) * s[2], t[2]}};
    for (int row = 0; row < 3; row++) {
        lanes_transpose(rows[row]);
        for (int i = 0; i < LANES; i++) lanes_store(matrices[i].m[row], rows[row][i]);
    }
}

// `product` may be `right`.
static inline void multiply(RigMatrix* product, const RigMatrix* left, const RigMatrix* right) {
    const Lanes own[3] = {lanes_at(right->m[0]), lanes_at(right->m[1]), lanes_at(right->m[2])};
    for (int row = 0; row < 3; row++) {
        Lanes factors = lanes_at(left->m[row]), shift = (Lanes)((LaneMask)factors & (LaneMask){0, 0, 0, -1});
        lanes_store(product->m[row], turned_by(own, factors) + shift);
    }
}

void rig_pose_update(RigPose* view) {
    const Pose pose = *pose_of(view);
    const Model* model = model_of(view->model);
    const RigNode* nodes = model->view.nodes;
    const int32_t *order = model->order, *joint_nodes = model->joint_nodes;
    const RigMatrix* binds = model->inverse_binds;
    int32_t node_count = model->view.node_count, joint_count = model->view.joint_count;
    for (int32_t node = 0; node < node_count; node += LANES) compose_four(&pose.worlds[node], &pose.view.locals[node]);
    for (int32_t step = 0; step < node_count; step++) {
        int32_t node = order[step], parent = nodes[node].parent;
        const float* scale = pose.view.locals[node].scale;
        pose.volumes[node] = (double)scale[0] * scale[1] * scale[2] * (parent < 0 ? 1 : pose.volumes[parent]);
        if (parent >= 0) multiply(&pose.worlds[node], &pose.worlds[parent], &pose.worlds[node]);
    }
    for (int32_t joint = 0; joint < joint_count; joint++)
        multiply(&pose.palettes[joint], &pose.worlds[joint_nodes[joint]], &binds[joint]);
}
