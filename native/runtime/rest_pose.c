#include "rest_pose.h"

#include "../common/scratch.h"
#include "affine.h"

enum { BATCH = 256 };    // Vertices that are morphed at a time.
enum { MAX_STEPS = 32 }; // Of doubling: enough for any tree, and an end for a cycle.

typedef float Quad __attribute__((vector_size(4 * sizeof(float)))); // x, y, z and an idle place.
typedef int32_t QuadMask __attribute__((vector_size(4 * sizeof(float))));

typedef struct {
    Quad low, high;
} Extent;

// A matrix that vertices follow, and the extent of those that do.
typedef struct {
    Quad columns[4];
    Extent extent;
} Joint;

// The vertices of one draw that are still to be posed. Without `weights` they follow the first joint alone.
typedef struct {
    const float *positions, *weights;
    const uint16_t* joint_lanes;
    Joint* joints;
    size_t joint_count, lanes;
} Vertices;

typedef struct {
    Extent extent;
    float* posed;
    size_t room; // For more positions in `posed`.
} Result;

static const Extent NOTHING = {{INFINITY, INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, -INFINITY, 0}};

static Affine composed(const float* translation, const float* rotation, const float* scale) {
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    double twice = 2 / (x * x + y * y + z * z + w * w), x2 = x * twice, y2 = y * twice, z2 = z * twice;
    double xx = x * x2, yy = y * y2, zz = z * z2, xy = x * y2, xz = x * z2, yz = y * z2;
    double wx = w * x2, wy = w * y2, wz = w * z2;
    Affine matrix = {
        {{1 - (yy + zz), xy - wz, xz + wy}, {xy + wz, 1 - (xx + zz), yz - wx}, {xz - wy, yz + wx, 1 - (xx + yy)}}};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) matrix.at[row][column] *= scale[column];
        matrix.at[row][3] = translation[row];
    }
    return matrix;
}

// Each step doubles the ancestors that a matrix covers. A walk from the roots would round differently.
RigStatus rig_rest_worlds(double* worlds, const float* translations, const float* rotations, const float* scales,
                          const int32_t* parents, size_t nodes) {
    Scratch scratch = {0};
    Affine *matrices = (Affine*)worlds, *earlier = scratch_take(&scratch, nodes, sizeof(Affine));
    int32_t* above = scratch_take(&scratch, nodes, sizeof(int32_t));
    int32_t* earlier_above = scratch_take(&scratch, nodes, sizeof(int32_t));
    bool climbing = !scratch.failed;
    for (size_t node = 0; climbing && node < nodes; node++) {
        matrices[node] = composed(translations + 3 * node, rotations + 4 * node, scales + 3 * node);
        above[node] = parents[node];
    }
    for (int step = 0; climbing && step < MAX_STEPS; step++) {
        memcpy(earlier, matrices, nodes * sizeof(Affine));
        memcpy(earlier_above, above, nodes * sizeof(int32_t));
        climbing = false;
        for (size_t node = 0; node < nodes; node++) {
            if (above[node] < 0) continue;
            matrices[node] = affine_product(earlier + above[node], earlier + node);
            above[node] = earlier_above[above[node]];
            climbing |= above[node] >= 0;
        }
    }
    return scratch_finish(&scratch);
}

static inline void extend(Extent* extent, Quad point) {
    QuadMask lower = point<extent->low, higher = point> extent->high;
    extent->low = (Quad)((lower & (QuadMask)point) | (~lower & (QuadMask)extent->low));
    extent->high = (Quad)((higher & (QuadMask)point) | (~higher & (QuadMask)extent->high));
}

// Adding zero turns -0 into 0, so that the order of the vertices does not matter.
static void store_extent(float* corners, const Extent* extent) {
    for (int axis = 0; axis < 3; axis++) {
        corners[axis] = extent->low[axis] + 0;
        corners[3 + axis] = extent->high[axis] + 0;
    }
}

static Joint joint_of(const Affine* matrix) {
    Joint joint = {.extent = NOTHING};
    for (int i = 0; i < 12; i++) joint.columns[i % 4][i / 4] = (float)matrix->at[i / 4][i % 4];
    return joint;
}

// Poses the next `count` vertices, which the morphs have moved to `points`.
static void pose_next(Result* result, Vertices* vertices, const float* points, size_t count) {
    Vertices own = *vertices;
    Extent extent = result->extent;
    for (size_t i = 0; i < count; i++, points += 3, own.positions += 3) {
        Quad blend[4] = {{0}}, unmorphed = {own.positions[0], own.positions[1], own.positions[2], 0};
        for (size_t lane = 0; lane < own.lanes; lane++) {
            float weight = own.weights ? *own.weights++ : 1;
            size_t place = own.weights ? *own.joint_lanes++ : 0;
            if (!(weight > 0) || place >= own.joint_count) continue;
            extend(&own.joints[place].extent, unmorphed);
            for (int column = 0; column < 4; column++) blend[column] += own.joints[place].columns[column] * weight;
        }
        Quad position = blend[0] * points[0] + blend[1] * points[1] + blend[2] * points[2] + blend[3];
        extend(&extent, position);
        if (!result->room) continue;
        result->room--;
        for (int axis = 0; axis < 3; axis++) *result->posed++ = position[axis];
    }
    *vertices = own;
    result->extent = extent;
}

// `deltas` holds the `count` vertices of one target after those of the one before.
static void pose_draw(Result* result, Vertices vertices, size_t count, const float* deltas, const float* amounts,
                      size_t targets) {
    for (size_t done = 0; done < count; done += BATCH) {
        size_t batch = count - done < BATCH ? count - done : BATCH;
        const float* points = vertices.positions;
        float morphed[3 * BATCH];
        for (size_t target = 0; target < targets; target++) {
            if (amounts[target] == 0) continue;
            const float* moves = deltas + 3 * (target * count + done);
            for (size_t i = 0; i < 3 * batch; i++) morphed[i] = points[i] + amounts[target] * moves[i];
            points = morphed;
        }
        pose_next(result, &vertices, points, batch);
    }
}

RigStatus rig_rest_extents(float* bounds, float* boxes, float* posed, size_t kept, const double* worlds,
                           const int32_t* joint_nodes, const float* inverse_binds, size_t joints,
                           const int64_t* skin_offsets, const int32_t* draw_nodes, const int32_t* draw_primitives,
                           const int32_t* draw_skins, size_t draws, const int64_t* vertex_offsets,
                           const float* positions, const uint16_t* joint_lanes, const float* weights, size_t lanes,
                           const int64_t* weight_offsets, const float* morph_weights, const int64_t* morph_offsets,
                           const float* deltas) {
    Scratch scratch = {0};
    Joint* palette = scratch_take(&scratch, joints, sizeof(Joint));
    if (scratch.failed) return scratch_finish(&scratch);
    for (size_t joint = 0; joint < joints; joint++) {
        Affine entry = affine_palette_entry(worlds, joint_nodes[joint], inverse_binds + 12 * joint);
        palette[joint] = joint_of(&entry);
    }
    Result result = {NOTHING, posed, kept};
    for (size_t draw = 0; draw < draws; draw++) {
        int32_t node = draw_nodes[draw], primitive = draw_primitives[draw], skin = draw_skins[draw];
        size_t first = (size_t)vertex_offsets[primitive], count = (size_t)vertex_offsets[primitive + 1] - first;
        Joint holder = joint_of((const Affine*)worlds + node);
        Vertices vertices = {positions + 3 * first, NULL, NULL, &holder, 1, 1};
        if (skin >= 0 && joint_lanes && weights) {
            size_t joint_count = (size_t)(skin_offsets[skin + 1] - skin_offsets[skin]), at = first * lanes;
            vertices = (Vertices){vertices.positions,           weights + at, joint_lanes + at,
                                  palette + skin_offsets[skin], joint_count,  lanes};
        }
        if (!(count && weight_offsets && morph_weights && morph_offsets && deltas)) {
            pose_draw(&result, vertices, count, NULL, NULL, 0);
            continue;
        }
        size_t targets = (size_t)(morph_offsets[primitive + 1] - morph_offsets[primitive]) / count;
        size_t weighted = (size_t)(weight_offsets[node + 1] - weight_offsets[node]);
        pose_draw(&result, vertices, count, deltas + 3 * morph_offsets[primitive], morph_weights + weight_offsets[node],
                  targets < weighted ? targets : weighted);
    }
    store_extent(bounds, &result.extent);
    for (size_t joint = 0; joint < joints; joint++) store_extent(boxes + 6 * joint, &palette[joint].extent);
    return scratch_finish(&scratch);
}
