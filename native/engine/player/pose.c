// A pose's memory, and its matrices.
#include "pose.h"

enum { POSE_ALIGNMENT = 16 };

#define IN_BOTH_VARIANTS static inline __attribute__((always_inline))

static size_t aligned_up(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

// Takes the next bytes of a block.
static void* carve(char** next, size_t bytes) {
    void* part = *next;
    *next += bytes;
    return part;
}

RigPose* rig_pose_create(const RigModel* model) {
    size_t nodes = aligned_up((size_t)model->node_count, LANES), header = aligned_up(sizeof(Pose), POSE_ALIGNMENT);
    size_t locals = nodes * sizeof(RigTransform), worlds = nodes * sizeof(RigMatrix);
    size_t palettes = model->joint_count * sizeof(RigMatrix), weights = model->weight_count * sizeof(float);
    size_t cursors = model_of(model)->most_timelines * sizeof(Cursor);
    char* next = heap_zeros(&model_of(model)->heap, header + locals + worlds + palettes + weights + cursors, 1);
    if (!next) return NULL;
    Pose* pose = carve(&next, header);
    pose->view.model = model;
    pose->view.locals = carve(&next, locals);
    pose->view.worlds = pose->worlds = carve(&next, worlds);
    pose->view.palettes = pose->palettes = carve(&next, palettes);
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

bool rig_prepare_links(Model* model, Scratch* scratch, const int32_t* order) {
    const RigNode* nodes = model->view.nodes;
    size_t count = (size_t)model->view.node_count;
    uint32_t* depths = scratch_take(scratch, count, sizeof *depths);
    uint32_t* next = scratch_zeros(scratch, count + 1, sizeof *next); // Where the next link of each depth goes.
    Link* links = scratch_take(&model->kept, count, sizeof *links);
    if (!depths || !next || !links) return false;
    for (size_t i = 0; i < count; i++) {
        int32_t parent = nodes[order[i]].parent;
        depths[order[i]] = parent < 0 ? 0 : depths[parent] + 1;
        next[depths[order[i]] + 1] += parent >= 0;
    }
    for (size_t depth = 0; depth < count; depth++) next[depth + 1] += next[depth];
    for (uint32_t node = 0; node < count; node++)
        if (depths[node]) links[next[depths[node]]++] = (Link){node, (uint32_t)nodes[node].parent};
    model->links = links;
    model->link_count = next[count];
    return true;
}

// The local matrices of four nodes.
IN_BOTH_VARIANTS void compose_four(RigMatrix* matrices, const RigTransform* locals) {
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
IN_BOTH_VARIANTS void multiply(RigMatrix* product, const RigMatrix* left, const RigMatrix* right) {
    Lanes x = lanes_at(right->m[0]), y = lanes_at(right->m[1]), z = lanes_at(right->m[2]);
    for (int row = 0; row < 3; row++) {
        Lanes factors = lanes_at(left->m[row]), shift = (Lanes)((LaneMask)factors & (LaneMask){0, 0, 0, -1});
        lanes_store(product->m[row],
                    x * SPREAD(factors, 0) + (y * SPREAD(factors, 1) + (z * SPREAD(factors, 2) + shift)));
    }
}

IN_BOTH_VARIANTS void update(RigPose* pose) {
    const Model* model = model_of(pose->model);
    const RigTransform* locals = pose->locals;
    RigMatrix *worlds = pose_of(pose)->worlds, *palettes = pose_of(pose)->palettes;
    const int32_t* joint_nodes = model->joint_nodes;
    const RigMatrix* binds = model->inverse_binds;
    size_t node_count = (size_t)model->view.node_count, joint_count = (size_t)model->view.joint_count;
    for (size_t node = 0; node < node_count; node += LANES) compose_four(&worlds[node], &locals[node]);
    for (const Link *link = model->links, *end = link + model->link_count; link < end; link++)
        multiply(&worlds[link->child], &worlds[link->parent], &worlds[link->child]);
    for (size_t joint = 0; joint < joint_count; joint++)
        multiply(&palettes[joint], &worlds[joint_nodes[joint]], &binds[joint]);
}

// The same steps in fewer instructions, with products and sums fused.
#ifdef __x86_64__
__attribute__((target("avx2,fma")))
#endif
static void
update_with_avx2(RigPose* pose) {
    update(pose);
}

void rig_pose_update(RigPose* pose) {
    if (model_of(pose->model)->has_avx2) {
        update_with_avx2(pose);
    } else {
        update(pose);
    }
}
