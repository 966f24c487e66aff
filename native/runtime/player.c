#include "player.h"

#include "rotations.h"

static inline Wide determinant(const Matrix* matrix) {
    const Wide(*m)[4] = matrix->at;
    Wide x = m[1][1] * m[2][2] - m[1][2] * m[2][1];
    Wide y = m[1][2] * m[2][0] - m[1][0] * m[2][2];
    Wide z = m[1][0] * m[2][1] - m[1][1] * m[2][0];
    return m[0][0] * x + m[0][1] * y + m[0][2] * z;
}

static void mark_doubtful(uint8_t* doubtful, size_t count, const RigSkins* skins, const Matrix* table) {
    WideMask clear = ~(WideMask){0};
    for (size_t i = 0; i < skins->watched; i++) {
        const Matrix* matrix = &table[skins->watched_matrices[i]];
        Wide linear = wide_of(0), shift = wide_of(0); // Sums rather than maxima, which would lose a NaN.
        for (int row = 0; row < 3; row++) {
            const Wide* m = matrix->at[row];
            linear += wide_abs(m[0]) + wide_abs(m[1]) + wide_abs(m[2]);
            shift += wide_abs(m[3]);
        }
        clear &= wide_at_most(linear + shift, wide_of(skins->largest_entry));
        if (skins->rest_signs[i] == 0) continue;
        Wide least_volume = skins->singular_ratio * linear * linear * linear; // No column is longer than `linear`.
        clear &= wide_below(least_volume, determinant(matrix) * skins->rest_signs[i]);
    }
    for (size_t at = 0; at < count; at++) doubtful[at] = !clear[at];
}

// Around nothing, it is the origin.
static void enclose(Box* bounds, const Box* boxes, size_t count, const RigSkins* skins, const Matrix* worlds) {
    double start = count + skins->origins ? INFINITY : 0;
    for (int axis = 0; axis < 3; axis++) {
        Wide low = wide_of(start), high = wide_of(0 - start);
        for (size_t i = 0; i < count; i++) {
            low = wide_min(low, boxes[i].low[axis]);
            high = wide_max(high, boxes[i].high[axis]);
        }
        for (size_t i = 0; i < skins->origins; i++) {
            low = wide_min(low, worlds[skins->origin_nodes[i]].at[axis][3]);
            high = wide_max(high, worlds[skins->origin_nodes[i]].at[axis][3]);
        }
        bounds->low[axis] = low;
        bounds->high[axis] = high;
    }
}

RigStatus rig_play(double* translations, double* rotations, double* scales, double* morph_weights, double* worlds,
                   double* joint_worlds, double* palettes, double* bounds, uint8_t* doubtful,
                   const RigSkeleton* skeleton, const RigCurves* table, const RigSkins* skins, const RigBoxes* shapes,
                   int64_t clip, const double* seconds, size_t poses) {
    size_t nodes = skins->nodes, joints = skins->joints;
    Scratch scratch = {0};
    Poser poser = poser_in(&scratch, skeleton, table);
    Matrix* matrices = scratch_take(&scratch, skins->matrices, sizeof(Matrix));
    Box* boxes = scratch_take(&scratch, shapes->boxes, sizeof(Box));
    if (scratch.failed) return scratch_finish(&scratch);
    poser.worlds = matrices + joints;

    for (size_t start = 0; start < poses; start += WIDE) {
        size_t count = poses - start < WIDE ? poses - start : WIDE;
        Group group = {.probes = {-1, -1, -1, -1}, .clip = clip, .start = start, .count = count};
        wide_load(&group.seconds, 1, seconds + start, 1, count);
        poser_sample(&poser, &group);
        poser_compose(&poser);
        poser_store_locals(translations, rotations, scales, &poser, &group);
        poser_store_weights(morph_weights, &poser, &group);
        poser_store_worlds(worlds, &poser, &group);
        for (size_t joint = 0; joint < joints; joint++) {
            size_t node = (size_t)skins->joint_nodes[joint];
            matrix_bind(&matrices[joint], &poser.worlds[node], skins->inverse_binds + 12 * joint);
            matrix_store(palettes + 16 * (start * joints + joint), 16 * joints, count, &matrices[joint]);
            for (size_t pose = start; pose < start + count; pose++) {
                const double* world = worlds + 16 * (pose * nodes + node);
                memcpy(joint_worlds + 16 * (pose * joints + joint), world, 16 * sizeof(double));
            }
        }
        mark_doubtful(doubtful + start, count, skins, matrices);
        Box around;
        boxes_pose(boxes, shapes, matrices, poser.weights);
        enclose(&around, boxes, shapes->boxes, skins, poser.worlds);
        box_store(bounds + 6 * start, 6, count, &around);
    }
    return scratch_finish(&scratch);
}

RigStatus rig_play_one(double* block, const RigSkeleton* skeleton, const RigCurves* table, const RigSkins* skins,
                       const RigBoxes* shapes, int64_t clip, double seconds) {
    size_t nodes = skins->nodes, joints = skins->joints;
    double *rotations = block + 3 * nodes, *scales = rotations + 4 * nodes, *morph_weights = scales + 3 * nodes;
    double *worlds = morph_weights + skeleton->weights, *joint_worlds = worlds + 16 * nodes;
    double *palettes = joint_worlds + 16 * joints, *bounds = palettes + 16 * joints;
    return rig_play(block, rotations, scales, morph_weights, worlds, joint_worlds, palettes, bounds,
                    (uint8_t*)(bounds + 6), skeleton, table, skins, shapes, clip, &seconds, 1);
}

void rig_bind_palettes(double* palettes, const double* worlds, const int64_t* joint_nodes, const double* binds,
                       size_t poses, size_t nodes, size_t joints) {
    for (size_t pose = 0; pose < poses; pose++) {
        for (size_t joint = 0; joint < joints; joint++) {
            const double* world = worlds + 16 * (pose * nodes + (size_t)joint_nodes[joint]);
            Wide bind[4]; // Its rows.
            memcpy(bind, binds + 16 * joint, sizeof bind);
            for (int row = 0; row < 3; row++) {
                const double* left = world + 4 * row;
                Wide product = left[0] * bind[0] + left[1] * bind[1] + left[2] * bind[2] + left[3] * bind[3];
                memcpy(palettes + 12 * (pose * joints + joint) + 4 * row, &product, sizeof product);
            }
        }
    }
}

void rig_blend_rotations(double* blends, const double* first, const double* second, size_t count,
                         const double* fractions, bool slerp) {
    for (size_t start = 0; start < count; start += WIDE) {
        size_t some = count - start < WIDE ? count - start : WIDE;
        Wide from[4], to[4], blend[4], fraction;
        wide_load(&fraction, 1, fractions + start, 1, some);
        wide_load(from, 4, first + 4 * start, 4, some);
        wide_load(to, 4, second + 4 * start, 4, some);
        rotation_blend(blend, from, to, fraction, slerp);
        wide_store(blends + 4 * start, 4, some, blend, 4);
    }
}
