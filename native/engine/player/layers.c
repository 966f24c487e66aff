// Blends and additive layers of local transforms, with a weight for each node.
#include "pose.h"

#include "slerp.h"

static bool is_weight(float weight) { return weight >= 0 && weight <= 1; }

static bool are_weights(float weight, const float* mask, int32_t nodes) {
    bool all = is_weight(weight);
    for (int32_t node = 0; mask && node < nodes; node++) all &= is_weight(mask[node]);
    return all;
}

// Of four nodes, from `start` on.
static inline Lanes weights_at(float weight, const float* mask, int32_t start, int32_t nodes) {
    Lanes factors = lanes_of(1);
    for (int i = 0; mask && i < LANES && start + i < nodes; i++) factors[i] = mask[start + i];
    return factors * weight;
}

// Exact at both ends.
static inline Lanes mixed(Lanes first, Lanes second, float weight) { return first * (1 - weight) + second * weight; }

static inline Lanes unit_rotation(const float* stored) {
    Lanes rotation = lanes_at(stored);
    return rotation / sqrtf(vector_dot(rotation, rotation) + rotation[3] * rotation[3]);
}

// First `b`, then `a`.
static inline Lanes rotation_product(Lanes a, Lanes b) {
    Lanes product = a * SPREAD(b, 3) + b * SPREAD(a, 3) + vector_cross(a, b);
    product[3] = a[3] * b[3] - vector_dot(a, b);
    return product;
}

bool rig_pose_blend(RigPose* pose, const RigPose* first, const RigPose* second, float weight, const float* mask) {
    const RigModel* model = pose->model;
    if (first->model != model || second->model != model || !are_weights(weight, mask, model->node_count)) return false;
    for (int32_t start = 0; start < model->node_count; start += LANES) {
        const RigTransform *a = &first->locals[start], *b = &second->locals[start];
        Lanes weights = weights_at(weight, mask, start, model->node_count), from[LANES], to[LANES];
        for (int i = 0; i < LANES; i++) {
            from[i] = unit_rotation(a[i].rotation);
            to[i] = unit_rotation(b[i].rotation);
        }
        slerp_four(from, from, to, weights);
        for (int i = 0; i < LANES; i++) {
            RigTransform* local = &pose->locals[start + i];
            lanes_store(local->translation, mixed(lanes_at(a[i].translation), lanes_at(b[i].translation), weights[i]));
            lanes_store(local->rotation, from[i]);
            lanes_store(local->scale, mixed(lanes_at(a[i].scale), lanes_at(b[i].scale), weights[i]));
        }
    }
    for (int32_t node = 0; model->weight_count && node < model->node_count; node++) {
        float own = mask ? weight * mask[node] : weight;
        for (int32_t at = model->nodes[node].first_weight, end = at + model->nodes[node].weight_count; at < end; at++)
            pose->morph_weights[at] = first->morph_weights[at] * (1 - own) + second->morph_weights[at] * own;
    }
    return true;
}

// `turn` is the layer's, already weighted. A scale of 0 in the reference gives no ratio, and changes nothing.
static inline void add_local(RigTransform* sum, const RigTransform* base, const RigTransform* layer,
                             const RigTransform* reference, Lanes turn, float weight) {
    Lanes shift = lanes_at(layer->translation) - lanes_at(reference->translation), unit = lanes_at(reference->scale);
    LaneMask has_ratio = unit != 0;
    Lanes ratio =
        lanes_select(has_ratio, lanes_at(layer->scale), lanes_of(1)) / lanes_select(has_ratio, unit, lanes_of(1));
    lanes_store(sum->translation, lanes_at(base->translation) + shift * weight);
    lanes_store(sum->rotation, rotation_product(unit_rotation(base->rotation), turn));
    lanes_store(sum->scale, lanes_at(base->scale) * mixed(lanes_of(1), ratio, weight));
}

bool rig_pose_add(RigPose* pose, const RigPose* base, const RigPose* layer, const RigPose* reference, float weight,
                  const float* mask) {
    const RigModel* model = pose->model;
    int32_t nodes = model->node_count;
    bool own_poses = base->model == model && layer->model == model && (!reference || reference->model == model);
    if (!own_poses || !are_weights(weight, mask, nodes)) return false;
    const RigTransform* origins = reference ? reference->locals : model->rest_locals;
    const Lanes none = {0, 0, 0, 1}, inverting = {-1, -1, -1, 1}, unturned[LANES] = {none, none, none, none};
    for (int32_t start = 0; start < nodes; start += LANES) {
        Lanes weights = weights_at(weight, mask, start, nodes), turns[LANES] = {none, none, none, none};
        for (int32_t i = 0, node = start; i < LANES && node < nodes; i++, node++) {
            Lanes undoing = unit_rotation(origins[node].rotation) * inverting;
            turns[i] = rotation_product(undoing, unit_rotation(layer->locals[node].rotation));
        }
        slerp_four(turns, unturned, turns, weights);
        for (int32_t i = 0, node = start; i < LANES && node < nodes; i++, node++)
            add_local(&pose->locals[node], &base->locals[node], &layer->locals[node], &origins[node], turns[i],
                      weights[i]);
    }
    const float* origin_weights = reference ? reference->morph_weights : model->rest_weights;
    for (int32_t node = 0; model->weight_count && node < nodes; node++) {
        float own = mask ? weight * mask[node] : weight;
        for (int32_t at = model->nodes[node].first_weight, end = at + model->nodes[node].weight_count; at < end; at++)
            pose->morph_weights[at] = base->morph_weights[at] + (layer->morph_weights[at] - origin_weights[at]) * own;
    }
    return true;
}

bool rig_mask_branch(float* mask, const RigModel* model, int32_t node, float weight) {
    if (!is_index(node, model->node_count) || !is_weight(weight)) return false;
    const TreePlace *places = model_of(model)->places, top = places[node];
    for (int32_t each = 0; each < model->node_count; each++)
        if (places[each].first >= top.first && places[each].first < top.end) mask[each] = weight;
    return true;
}
