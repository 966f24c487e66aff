// What the sanitized programs share: an allocator that keeps count, and a walk over all that a model offers.
#ifndef EXERCISE_H
#define EXERCISE_H

#include <rig.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INSIST(holds) ((holds) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #holds), abort()))

typedef struct {
    long asked, given, held;
    long refused; // The request that fails, counting from 1; 0 for none.
    size_t bytes_left;
} Ledger;

static void* counted_allocate(void* user, size_t bytes) {
    Ledger* ledger = user;
    INSIST(bytes > 0);
    if (++ledger->asked == ledger->refused || bytes > ledger->bytes_left) return NULL;
    ledger->bytes_left -= bytes;
    ledger->given++;
    ledger->held++;
    return malloc(bytes);
}

static void counted_release(void* user, void* block) {
    INSIST(block);
    ((Ledger*)user)->held--;
    free(block);
}

static RigHost counted_host(Ledger* ledger) {
    RigHost host = rig_default_host();
    host.user = ledger;
    host.allocate = counted_allocate;
    host.release = counted_release;
    return host;
}

// Reads both ends, for the sanitizer to judge.
static void touch(const void* array, size_t count, size_t size) {
    const volatile char* bytes = array;
    if (bytes && count) (void)(bytes[0] + bytes[count * size - 1]);
}

static bool is_among(int64_t index, int32_t count) { return index >= 0 && index < count; }
static bool is_none_or_among(int32_t index, int32_t count) { return index == RIG_NONE || is_among(index, count); }

static void walk_primitive(const RigModel* model, const RigPrimitive* own) {
    size_t vertices = (size_t)own->vertex_count, deltas = vertices * own->target_count;
    INSIST(is_among(own->mesh, model->mesh_count) && is_none_or_among(own->material, model->material_count));
    const float* arrays[] = {own->positions, own->normals, own->tangents, own->uv[0], own->uv[1], own->colors};
    const size_t widths[] = {3, 3, 4, 2, 2, 4};
    for (int i = 0; i < 6; i++) touch(arrays[i], vertices, widths[i] * sizeof(float));
    touch(own->morph_normals, deltas, 3 * sizeof(float));
    touch(own->morph_tangents, deltas, 3 * sizeof(float));
    touch(own->extras.text, own->extras.length, 1);
    for (const RigTriangles* level = own->levels; level < own->levels + model->level_count; level++)
        for (int32_t i = 0; i < 3 * level->count; i++) INSIST(is_among(level->indices[i], own->vertex_count));
}

static void walk_views(const RigModel* model) {
    for (int32_t i = 0; i < model->primitive_count; i++) walk_primitive(model, &model->primitives[i]);
    for (const RigNode* node = model->nodes; node < model->nodes + model->node_count; node++) {
        if (node->name.text) rig_find_node(model, node->name.text);
        touch(node->extras.text, node->extras.length, 1);
    }
    for (const RigMaterial* own = model->materials; own < model->materials + model->material_count; own++) {
        const RigTextureUse uses[] = {own->base_color_map, own->metallic_roughness_map, own->normal_map,
                                      own->occlusion_map, own->emissive_map};
        for (int i = 0; i < 5; i++) INSIST(is_none_or_among(uses[i].uv_set, 2));
        for (int i = 0; i < 5; i++) INSIST(is_none_or_among(uses[i].texture, model->texture_count));
    }
    for (const RigTexture* own = model->textures; own < model->textures + model->texture_count; own++) {
        const int32_t images[] = {own->image, own->webp_image, own->ktx2_image};
        for (int i = 0; i < 3; i++) INSIST(is_none_or_among(images[i], model->image_count));
    }
    for (int32_t i = 0; i < model->image_count; i++) touch(model->images[i].data, model->images[i].size, 1);
    for (int32_t i = 0; i < 3 * model->collision.triangles.count; i++)
        INSIST(is_among(model->collision.triangles.indices[i], model->collision.vertex_count));
}

static void draw_all(RigPose* pose) {
    const RigModel* model = pose->model;
    RigBounds bounds;
    RigError error;
    rig_pose_update(pose);
    rig_pose_check(pose, &error);
    INSIST(rig_pose_bounds(&bounds, pose, RIG_NONE));
    for (int32_t draw = 0; draw < model->draw_count; draw++) {
        size_t bytes = model->primitives[model->draws[draw].primitive].vertex_count * sizeof(float);
        float *positions = malloc(3 * bytes), *normals = malloc(3 * bytes), *tangents = malloc(4 * bytes);
        INSIST(rig_pose_skin(positions, normals, tangents, pose, draw));
        free(positions);
        free(normals);
        free(tangents);
    }
}

// Allocates nothing from the model's host.
static void exercise(RigPose* pose, RigPose* other) {
    const RigModel* model = pose->model;
    walk_views(model);
    float* mask = calloc((size_t)model->node_count + 1, sizeof *mask);
    rig_mask_branch(mask + 1, model, model->node_count / 2, 0.75F);
    const double shares[] = {0.3, 0.35, 1, 0.1, -0.4, 2.6};
    for (int32_t clip = 0; clip < model->clip_count; clip++) {
        double duration = model->clips[clip].duration < 1e30 ? model->clips[clip].duration : 1e30;
        RigStep step;
        for (int i = 0; i < 6; i++) {
            INSIST(rig_pose_sample(pose, clip, shares[i] * duration, i % 2));
            INSIST(rig_root_motion(&step, model, clip, duration / 2, shares[i] * duration, i % 2));
        }
        INSIST(rig_pose_blend(other, other, pose, 0.5F, mask + 1));
        INSIST(rig_pose_add(pose, pose, other, NULL, 0.5F, mask + 1));
    }
    draw_all(pose);
    free(mask);
}

#endif
