#include "stored_skins.h"

#include "stored_nodes.h"
#include "stored_values.h"

RigFault rig_check_stored_joints(uint8_t* drawn, const RigStoredLayout* layout, const int32_t* joint_nodes,
                                 const uint16_t* lanes) {
    for (size_t joint = 0; joint < layout->joints; joint++)
        if (joint_nodes[joint] < 0 || (size_t)joint_nodes[joint] >= layout->nodes) return "joint_unknown";
    for (size_t skin = 0; skin < layout->skins; skin++) drawn[skin] = 0;
    for (size_t draw = 0; draw < layout->draws; draw++)
        if (layout->draw_skins[draw] >= 0) drawn[layout->draw_skins[draw]] = 1;
    for (size_t skin = 0; skin < layout->skins; skin++)
        if (!drawn[skin]) return "skin_undrawn";
    for (size_t draw = 0; lanes && draw < layout->draws; draw++) {
        if (layout->draw_skins[draw] < 0) continue;
        const int64_t* span = layout->vertex_offsets + layout->draw_primitives[draw];
        uint16_t highest = 0;
        for (int64_t i = span[0] * RIG_INFLUENCES; i < span[1] * RIG_INFLUENCES; i++)
            highest = lanes[i] > highest ? lanes[i] : highest;
        if (highest >= run_length(layout->skin_offsets, (size_t)layout->draw_skins[draw])) return "lane_past_skin";
    }
    return NULL;
}

static RigFault check_inverse_binds(const float* binds, size_t joints, double max_magnitude, double singular_ratio) {
    RigFault fault = MAGNITUDE_FAULT(binds, joints * MATRIX_SIZE, max_magnitude, "inverse_binds");
    for (size_t joint = 0; !fault && joint < joints; joint++) {
        double bind[MATRIX_SIZE];
        widen_matrix(bind, binds + joint * MATRIX_SIZE);
        if (has_no_volume(bind, singular_ratio)) fault = "inverse_bind_singular";
    }
    return fault;
}

RigFault rig_check_stored_skins(int32_t* last_skins, const RigStoredLayout* layout, const int32_t* joint_nodes,
                                const float* inverse_binds, const int32_t* skeletons, const int32_t* places,
                                double max_magnitude, double singular_ratio) {
    RigFault fault = check_inverse_binds(inverse_binds, layout->joints, max_magnitude, singular_ratio);
    if (fault) return fault;
    const TreePlace* tree = (const TreePlace*)places;
    bool repeated = false, outside = false, apart = false, unknown_skeleton = false, stray = false;
    for (size_t node = 0; node < layout->nodes; node++) last_skins[node] = -1;
    for (size_t skin = 0; skin < layout->skins; skin++) {
        const int32_t* own = joint_nodes + layout->skin_offsets[skin];
        bool named = skeletons[skin] >= 0, known = named && (size_t)skeletons[skin] < layout->nodes;
        unknown_skeleton |= named && !known;
        for (size_t i = 0; i < run_length(layout->skin_offsets, skin); i++) {
            TreePlace place = tree[own[i]];
            repeated |= last_skins[own[i]] == (int32_t)skin;
            last_skins[own[i]] = (int32_t)skin;
            outside |= !place.scene;
            apart |= place.top != tree[own[0]].top;
            stray |= known && (place.first < tree[skeletons[skin]].first || place.first >= tree[skeletons[skin]].end);
        }
    }
    if (repeated) return "joint_twice";
    if (outside) return "joint_outside_scene";
    if (apart) return "no_common_root";
    if (unknown_skeleton) return "skeleton_unknown";
    return stray ? "skeleton_not_above" : NULL;
}
