// Morphs and CPU skinning of positions, normals and tangents: morph first, then skin.
#include "pose.h"

// A volume or a length this small, relative to the matrix that made it, is the noise of single precision.
static const float DEGENERATE = 1e-6F;

// `values` has `width` floats for each vertex, and a target has three.
static void morph(float* values, size_t width, const float* stored, const float* deltas, const RigPose* pose,
                  const RigDraw* draw) {
    if (!values) return;
    size_t count = (size_t)pose->model->primitives[draw->primitive].vertex_count;
    if (!stored) {
        memset(values, 0, count * width * sizeof *values);
        return;
    }
    memcpy(values, stored, count * width * sizeof *values);
    const RigNode* node = &pose->model->nodes[draw->node];
    for (int32_t target = 0; deltas && target < node->weight_count; target++, deltas += 3 * count) {
        float weight = pose->morph_weights[node->first_weight + target];
        for (size_t vertex = 0; weight != 0 && vertex < count; vertex++)
            for (size_t axis = 0; axis < 3; axis++) values[width * vertex + axis] += weight * deltas[3 * vertex + axis];
    }
}

bool rig_pose_morph(float* positions, float* normals, float* tangents, const RigPose* pose, int32_t draw) {
    if (!is_index(draw, pose->model->draw_count)) return false;
    const RigDraw* own = &pose->model->draws[draw];
    const RigPrimitive* primitive = &pose->model->primitives[own->primitive];
    morph(positions, 3, primitive->positions, primitive->morph_positions, pose, own);
    morph(normals, 3, primitive->normals, primitive->morph_normals, pose, own);
    morph(tangents, 4, primitive->tangents, primitive->morph_tangents, pose, own);
    return true;
}

// The columns of the weighted sum. A lane without weight is passed over, whatever its matrix holds.
static inline void blend_matrices(Lanes columns[LANES], const RigMatrix* matrices, const uint16_t* joints,
                                  const float* weights) {
    Lanes rows[3] = {{0}, {0}, {0}};
    for (int lane = 0; lane < RIG_INFLUENCES; lane++) {
        if (weights[lane] == 0) continue;
        for (int row = 0; row < 3; row++) rows[row] += weights[lane] * lanes_at(matrices[joints[lane]].m[row]);
    }
    columns_from_rows(columns, rows[0], rows[1], rows[2]);
}

// Gives false, and leaves the vector as it is, if it is too short to have a direction.
static inline bool normalise(Lanes* vector) {
    float square = vector_dot(*vector, *vector);
    if (!(square > DEGENERATE * DEGENERATE && square < INFINITY)) return false;
    *vector /= sqrtf(square);
    return true;
}

// Scales the first three columns so that their largest entry is 1.
static inline void scale_to_unit(Lanes columns[3]) {
    Lanes sizes = lanes_max(lanes_max(lanes_abs(columns[0]), lanes_abs(columns[1])), lanes_abs(columns[2]));
    Lanes largest = lanes_max(lanes_max(SPREAD(sizes, 0), SPREAD(sizes, 1)), SPREAD(sizes, 2));
    Lanes factor = 1 / lanes_max(largest, lanes_of(1e-30F));
    for (int i = 0; i < 3; i++) columns[i] *= factor;
}

// By the inverse transpose. Its cofactor form still gives the plane's normal where a matrix flattens the mesh.
static inline Lanes turned_normal(const Lanes columns[3], Lanes normal, const float* stored, float draw_sign) {
    const Lanes cofactors[3] = {vector_cross(columns[1], columns[2]), vector_cross(columns[2], columns[0]),
                                vector_cross(columns[0], columns[1])};
    float volume = vector_dot(columns[0], cofactors[0]);
    Lanes turned =
        lanes_signed(turned_by(cofactors, normal), lanes_of(fabsf(volume) > DEGENERATE ? volume : draw_sign));
    if (normalise(&turned)) return turned;
    turned = turned_by(columns, normal);
    return normalise(&turned) ? turned : lanes_from_three(stored);
}

static inline Lanes orthogonal(Lanes tangent, Lanes normal) {
    tangent -= normal * vector_dot(tangent, normal);
    if (normalise(&tangent)) return tangent;
    Lanes sizes = lanes_abs(normal), least_aligned = {0};
    least_aligned[sizes[0] <= sizes[1] && sizes[0] <= sizes[2] ? 0 : sizes[1] <= sizes[2] ? 1 : 2] = 1;
    tangent = vector_cross(normal, least_aligned);
    return normalise(&tangent) ? tangent : least_aligned;
}

bool rig_pose_skin(float* positions, float* normals, float* tangents, const RigPose* pose, int32_t draw) {
    if ((tangents && !normals) || !rig_pose_morph(positions, normals, tangents, pose, draw)) return false;
    const RigDraw* own = &pose->model->draws[draw];
    const RigPrimitive primitive = pose->model->primitives[own->primitive];
    const RigMatrix* matrices = matrices_of(pose, own);
    float sign = normals && rig_pose_is_mirrored(pose, draw) ? -1 : 1;
    for (size_t vertex = 0; vertex < (size_t)primitive.vertex_count; vertex++) {
        Lanes columns[LANES];
        if (own->skin < 0) {
            columns_from_rows(columns, lanes_at(matrices->m[0]), lanes_at(matrices->m[1]), lanes_at(matrices->m[2]));
        } else {
            size_t first_lane = RIG_INFLUENCES * vertex;
            blend_matrices(columns, matrices, primitive.joints + first_lane, primitive.weights + first_lane);
        }
        if (positions) {
            float* position = positions + 3 * vertex;
            lanes_store_three(position, turned_by(columns, lanes_from_three(position)) + columns[3]);
        }
        if (!normals) continue;
        scale_to_unit(columns);
        Lanes normal = lanes_from_three(normals + 3 * vertex);
        normal = turned_normal(columns, normal, primitive.normals + 3 * vertex, sign);
        lanes_store_three(normals + 3 * vertex, normal);
        if (!tangents || !primitive.tangents) continue;
        float* tangent = tangents + 4 * vertex;
        lanes_store_three(tangent, orthogonal(turned_by(columns, lanes_at(tangent)), normal));
        tangent[3] *= sign;
    }
    return true;
}
