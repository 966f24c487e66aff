// The rules that a pose must pass, and which draws it mirrors. Both concern only the matrices that move a vertex.
#include "pose.h"

#include "../../reader/stored_values.h"

static const double CLEAR_VOLUME = 1e-3;      // Of the longest column cubed: far above any rounding.
static const double FLOAT32_MAGNITUDE = 1e30; // Under any profile: beyond this, an entry times a position is no float.

// A matrix that moves some of a draw's vertices.
typedef struct {
    const RigMatrix* matrix;
    int32_t node, joint; // The joint is among those of all skins, or RIG_NONE.
} Mover;

static int32_t mover_count(const RigPose* pose, const RigDraw* draw) {
    return draw->skin < 0 ? 1 : model_of(pose->model)->reaches[draw->primitive].joint_count;
}

static Mover mover_at(const RigPose* pose, const RigDraw* draw, int32_t index) {
    const Model* model = model_of(pose->model);
    if (draw->skin < 0) return (Mover){&pose->worlds[draw->node], draw->node, RIG_NONE};
    int32_t joint = model->view.skins[draw->skin].first_joint + model->reaches[draw->primitive].joints[index];
    int32_t node = model->joint_nodes[joint];
    return (Mover){&pose->palettes[joint], node, joint};
}

// From the scales above it. In the matrix itself, the rounding of single precision would hide a zero.
static double exact_volume(const RigPose* pose, const Mover* mover) {
    double volume = mover->joint < 0 ? 1 : model_of(pose->model)->bind_volumes[mover->joint];
    for (int32_t node = mover->node; node >= 0; node = pose->model->nodes[node].parent) {
        const float* scale = pose->locals[node].scale;
        volume *= (double)scale[0] * scale[1] * scale[2];
    }
    return volume;
}

// 1 or -1, or 0 if the matrix is singular.
static int sign_of(const RigPose* pose, const Mover* mover) {
    double m[MATRIX_SIZE];
    widen_matrix(m, (const float*)mover->matrix);
    double longest = 0, volume = volume_of(m);
    for (int column = 0; column < 3; column++) {
        double square = m[column] * m[column] + m[4 + column] * m[4 + column] + m[8 + column] * m[8 + column];
        longest = square > longest ? square : longest;
    }
    double cube = longest * sqrt(longest);
    if (!(fabs(volume) > CLEAR_VOLUME * cube)) volume = exact_volume(pose, mover);
    return (volume > SINGULAR_RATIO * cube) - (volume < -SINGULAR_RATIO * cube);
}

bool rig_pose_is_mirrored(const RigPose* pose, int32_t draw) {
    if (!is_index(draw, pose->model->draw_count)) return false;
    const RigDraw* own = &pose->model->draws[draw];
    bool mirrored = false;
    for (int32_t i = 0; i < mover_count(pose, own); i++) {
        Mover mover = mover_at(pose, own, i);
        int sign = sign_of(pose, &mover);
        if (sign > 0) return false;
        mirrored |= sign < 0;
    }
    return mirrored;
}

static bool is_within(const RigMatrix* matrix, float limit) {
    LaneMask within = {-1, -1, -1, -1};
    for (int row = 0; row < 3; row++) within &= lanes_abs(lanes_at(matrix->m[row])) <= limit;
    return !lanes_any(~within);
}

// Of several faults, the one that comes first here is named.
typedef enum { OVERSIZED, SINGULAR, FLIPPED, SOUND } Fault;

static Fault fault_of(const RigPose* pose, const Mover* mover) {
    const Model* model = model_of(pose->model);
    bool ruled = mover->joint >= 0 && !model->any_orientation;
    if (!is_within(mover->matrix, (float)(ruled ? MAX_MAGNITUDE : FLOAT32_MAGNITUDE))) return OVERSIZED;
    if (!ruled) return SOUND;
    int sign = sign_of(pose, mover);
    return !sign ? SINGULAR : sign * model->rest_volumes[mover->joint] < 0 ? FLIPPED : SOUND;
}

bool rig_pose_check(const RigPose* pose, RigError* error) {
    static const char* const CODES[] = {"NUMERIC_BUDGET", "POSE_SINGULAR", "SKIN_MIXED_ORIENTATION"};
    static const char* const WORDS[] = {"has a matrix entry above the limit",
                                        "is scaled to no volume; compile with --profile wide to allow this",
                                        "has changed orientation; compile with --profile wide to allow this"};
    const RigModel* model = pose->model;
    Fault worst = SOUND;
    int32_t node = 0;
    for (int32_t draw = 0; draw < model->draw_count; draw++) {
        for (int32_t i = 0; i < mover_count(pose, &model->draws[draw]); i++) {
            Mover mover = mover_at(pose, &model->draws[draw], i);
            Fault fault = fault_of(pose, &mover);
            if (fault >= worst) continue;
            worst = fault;
            node = mover.node;
        }
    }
    if (worst == SOUND) return true;
    const char* name = model->nodes[node].name.text;
    return rig_set_error(error, CODES[worst], "node %d ('%.80s') %s", node, name ? name : "", WORDS[worst]);
}
