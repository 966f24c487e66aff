#include "poser.h"

#include "rotations.h"
#include "sampling.h"

// Of half a probe's turn, 22.5°.
static const double PROBE_COSINE = 0.9238795325112867, PROBE_SINE = 0.3826834323650898;

void group_at(Group* group, const RigInstants* instants, size_t start, size_t most) {
    *group = (Group){.start = start};
    if (start >= instants->poses) return;
    group->clip = instants->instant_clips[start];
    size_t count = 1;
    while (count < most && start + count < instants->poses && instants->instant_clips[start + count] == group->clip) {
        count++;
    }
    for (size_t at = 0; at < WIDE; at++) {
        size_t instant = start + (at < count ? at : count - 1);
        group->seconds[at] = instants->seconds[instant];
        group->probes[at] = instants->probes[instant];
    }
    group->count = count;
}

Poser poser_in(Scratch* scratch, const RigSkeleton* skeleton, const RigCurves* table) {
    Poser poser = {.skeleton = skeleton, .table = table, .held_clip = -1};
    poser.locals = scratch_take(scratch, skeleton->nodes, sizeof(Transform));
    poser.weights = scratch_take(scratch, skeleton->weights, sizeof(Wide));
    poser.worlds = scratch_take(scratch, skeleton->nodes, sizeof(Matrix));
    return poser;
}

static void return_to_rest(Poser* poser) {
    const RigSkeleton* skeleton = poser->skeleton;
    for (size_t node = 0; node < skeleton->nodes; node++) {
        Transform* local = &poser->locals[node];
        for (int i = 0; i < 3; i++) local->translation[i] = wide_of(skeleton->rest_translations[3 * node + i]);
        for (int i = 0; i < 4; i++) local->rotation[i] = wide_of(skeleton->rest_rotations[4 * node + i]);
        for (int i = 0; i < 3; i++) local->scale[i] = wide_of(skeleton->rest_scales[3 * node + i]);
    }
    for (size_t i = 0; i < skeleton->weights; i++) poser->weights[i] = wide_of(skeleton->rest_weights[i]);
}

// Follows the rotation of one of the four poses by a turn about one of its own axes.
static void turn(Wide* rotation, int at, int number) {
    int axis = number / 2, next = (axis + 1) % 3, last = (axis + 2) % 3;
    double sine = number % 2 ? -PROBE_SINE : PROBE_SINE;
    double q[4] = {rotation[0][at], rotation[1][at], rotation[2][at], rotation[3][at]};
    rotation[axis][at] = PROBE_COSINE * q[axis] + sine * q[3];
    rotation[next][at] = PROBE_COSINE * q[next] + sine * q[last];
    rotation[last][at] = PROBE_COSINE * q[last] - sine * q[next];
    rotation[3][at] = PROBE_COSINE * q[3] - sine * q[axis];
}

static void apply_probe(Poser* poser, int at, int64_t probe) {
    const RigSkeleton* skeleton = poser->skeleton;
    int64_t target = probe - (int64_t)skeleton->turn_count, turned = probe / RIG_PROBE_TURNS;
    for (size_t node = 0; target < 0 && node < skeleton->nodes; node++) {
        if (skeleton->probe_groups[node] == turned) turn(poser->locals[node].rotation, at, probe % RIG_PROBE_TURNS);
    }
    for (size_t i = 0; target >= 0 && i < skeleton->weights; i++) {
        if (skeleton->targets[i] == target) poser->weights[i][at] = 1;
    }
}

static Wide* slot_of(Poser* poser, const Curve* curve) {
    if (curve->path == RIG_WEIGHTS) return &poser->weights[curve->slot];
    Transform* local = &poser->locals[curve->slot];
    return curve->path == RIG_ROTATION ? local->rotation : curve->path == RIG_SCALE ? local->scale : local->translation;
}

void poser_sample(Poser* poser, const Group* group) {
    bool holds_constants = group->clip >= 0 && group->clip == poser->held_clip;
    if (!holds_constants) return_to_rest(poser);
    poser->held_clip = group->clip;
    if (group->clip < 0) {
        for (int at = 0; at < WIDE; at++) {
            if (group->probes[at] >= 0) apply_probe(poser, at, group->probes[at]);
        }
        return;
    }
    const RigCurves* table = poser->table;
    uint8_t normalising = poser->skeleton->normalising;
    Segments segments = {0};
    for (int64_t i = table->clip_offsets[group->clip]; i < table->clip_offsets[group->clip + 1]; i++) {
        if (holds_constants && table->key_counts[i] == 1) continue;
        Curve curve = curve_at(table, i);
        Wide* value = slot_of(poser, &curve);
        if (normalising != RIG_NORMALISE_ALL && curve.path == RIG_ROTATION) {
            curve_sample_loosely(value, &segments, &curve, &group->seconds, normalising == RIG_NORMALISE_NEAR);
        } else {
            curve_sample(value, &segments, &curve, &group->seconds, poser->skeleton->slerp);
        }
    }
}

void poser_compose(Poser* poser) {
    const RigSkeleton* skeleton = poser->skeleton;
    for (size_t step = 0; step < skeleton->nodes; step++) {
        int32_t node = skeleton->order[step], parent = skeleton->parents[node];
        Matrix local;
        matrix_compose(&local, &poser->locals[node]);
        if (parent < 0) {
            poser->worlds[node] = local;
        } else {
            matrix_multiply(&poser->worlds[node], &poser->worlds[parent], &local);
        }
    }
}

void poser_store_locals(double* translations, double* rotations, double* scales, const Poser* poser,
                        const Group* group) {
    size_t nodes = poser->skeleton->nodes;
    for (size_t node = 0, row = group->start * nodes; node < nodes; node++, row++) {
        const Transform* local = &poser->locals[node];
        wide_store(translations + 3 * row, 3 * nodes, group->count, local->translation, 3);
        wide_store(rotations + 4 * row, 4 * nodes, group->count, local->rotation, 4);
        wide_store(scales + 3 * row, 3 * nodes, group->count, local->scale, 3);
    }
}

void poser_store_weights(double* morph_weights, const Poser* poser, const Group* group) {
    size_t weights = poser->skeleton->weights;
    for (size_t i = 0; i < weights; i++) {
        wide_store(morph_weights + group->start * weights + i, weights, group->count, &poser->weights[i], 1);
    }
}

void poser_store_worlds(double* worlds, const Poser* poser, const Group* group) {
    size_t nodes = poser->skeleton->nodes;
    for (size_t node = 0; node < nodes; node++) {
        matrix_store(worlds + 16 * (group->start * nodes + node), 16 * nodes, group->count, &poser->worlds[node]);
    }
}

RigStatus rig_sample_locals(double* translations, double* rotations, double* scales, double* morph_weights,
                            const RigSkeleton* skeleton, const RigCurves* table, const RigInstants* instants) {
    Scratch scratch = {0};
    Poser poser = poser_in(&scratch, skeleton, table);
    Group group;
    for (size_t start = 0; start < instants->poses && !scratch.failed; start += group.count) {
        group_at(&group, instants, start, WIDE);
        poser_sample(&poser, &group);
        poser_store_locals(translations, rotations, scales, &poser, &group);
        poser_store_weights(morph_weights, &poser, &group);
    }
    return scratch_finish(&scratch);
}

RigStatus rig_sample_worlds(double* worlds, double* morph_weights, const RigSkeleton* skeleton, const RigCurves* table,
                            const RigInstants* instants) {
    Scratch scratch = {0};
    Poser poser = poser_in(&scratch, skeleton, table);
    Group group;
    for (size_t start = 0; start < instants->poses && !scratch.failed; start += group.count) {
        group_at(&group, instants, start, WIDE);
        poser_sample(&poser, &group);
        poser_compose(&poser);
        poser_store_worlds(worlds, &poser, &group);
        poser_store_weights(morph_weights, &poser, &group);
    }
    return scratch_finish(&scratch);
}

RigStatus rig_compose_worlds(double* worlds, const RigSkeleton* skeleton, const double* translations,
                             const double* rotations, const double* scales, size_t poses) {
    Scratch scratch = {0};
    Poser poser = poser_in(&scratch, skeleton, NULL);
    size_t nodes = skeleton->nodes;
    for (size_t start = 0; start < poses && !scratch.failed; start += WIDE) {
        Group group = {.start = start, .count = poses - start < WIDE ? poses - start : WIDE};
        for (size_t node = 0, row = start * nodes; node < nodes; node++, row++) {
            Transform* local = &poser.locals[node];
            wide_load(local->translation, 3, translations + 3 * row, 3 * nodes, group.count);
            wide_load(local->rotation, 4, rotations + 4 * row, 4 * nodes, group.count);
            wide_load(local->scale, 3, scales + 3 * row, 3 * nodes, group.count);
        }
        poser_compose(&poser);
        poser_store_worlds(worlds, &poser, &group);
    }
    return scratch_finish(&scratch);
}

void rig_sample_drifts(double* node_drifts, double* weight_drifts, const RigCurves* table, const RigInstants* instants,
                       const double* reach) {
    memset(node_drifts, 0, instants->poses * table->nodes * 3 * sizeof(double));
    memset(weight_drifts, 0, instants->poses * table->weights * sizeof(double));
    Group group;
    for (size_t start = 0; start < instants->poses; start += group.count) {
        group_at(&group, instants, start, WIDE);
        if (group.clip < 0) continue;
        Segments segments = {0};
        Wide reaches, drift;
        wide_load(&reaches, 1, reach + start, 1, group.count);
        for (int64_t i = table->clip_offsets[group.clip]; i < table->clip_offsets[group.clip + 1]; i++) {
            Curve curve = curve_at(table, i);
            curve_drift(&drift, &segments, &curve, &group.seconds, &reaches);
            bool is_weight = curve.path == RIG_WEIGHTS;
            size_t stride = is_weight ? table->weights : 3 * table->nodes;
            double* first = is_weight ? weight_drifts + curve.slot : node_drifts + 3 * curve.slot + curve.path;
            wide_store(first + start * stride, stride, group.count, &drift, 1);
        }
    }
}
