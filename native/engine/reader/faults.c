// The code and the words for each fault that a checking kernel of native/reader can name.
#include "loader.h"

typedef struct {
    const char *fault, *code, *words;
} Wording;

#define NUMBER_FAULTS(name, what)                                                                                      \
    {name "_not_finite", NOT_FINITE, what " hold NaN or infinity"}, {                                                  \
        name "_too_large", "NUMERIC_BUDGET", what " exceed 1e+06 in magnitude"                                         \
    }

static const Wording WORDINGS[] = {
    NUMBER_FAULTS("transforms", "node transforms"),
    NUMBER_FAULTS("morph_weights", "morph weights"),
    NUMBER_FAULTS("worlds", "rest world matrices"),
    {"rotation_not_unit", "ROTATION_NON_UNIT", "a node's rotation is not a unit quaternion"},
    {"root_unknown", BAD_INDEX, "a scene root is out of range"},
    {"root_twice", "DUPLICATE_ELEMENTS", "the scene lists a root twice"},
    {"root_has_parent", "SCENE_NON_ROOT_NODE", "a scene root has a parent"},
    {"cycle", "NODE_LOOP", "the nodes have a cycle"},
    {"mesh_outside_scene", MALFORMED, "a node outside the scene has a mesh"},
    {"mesh_unknown", BAD_INDEX, "a primitive's mesh is out of range"},
    {"material_unknown", BAD_INDEX, "a primitive's material is out of range"},
    {"primitives_unordered", MALFORMED, "primitives are not grouped in mesh order"},
    {"mesh_empty", MALFORMED, "a mesh has no primitive"},
    {"attribute_unknown", MALFORMED, "a primitive has unknown attribute bits"},
    {"primitive_empty", MALFORMED, "a primitive is empty or has no source"},
    {"targets_differ", MALFORMED, "a primitive and its mesh differ in their morph targets"},
    {"mesh_unheld", MALFORMED, "a mesh belongs to no node"},
    {"draws_unlisted", BAD_INDEX, "the draws are not each node's primitives in order"},
    {"skin_unknown", BAD_INDEX, "a draw's skin is out of range"},
    {"too_much_drawn", OVER_LIMIT, "the draws multiply the meshes past the limit"},
    {"influences_differ", "NODE_SKIN_WITH_NON_SKINNED_MESH",
     "the primitives with influences are not those that a skin draws"},
    NUMBER_FAULTS("positions", "positions"),
    NUMBER_FAULTS("tangents", "tangents"),
    NUMBER_FAULTS("uv0", "UVs"),
    NUMBER_FAULTS("uv1", "second UVs"),
    NUMBER_FAULTS("colors", "colours"),
    NUMBER_FAULTS("weights", "weights"),
    NUMBER_FAULTS("morph_positions", "morph positions"),
    NUMBER_FAULTS("morph_normals", "morph normals"),
    NUMBER_FAULTS("morph_tangents", "morph tangents"),
    {"tangents_undeclared", MALFORMED, "a primitive has tangents and says not"},
    {"uv0_undeclared", MALFORMED, "a primitive has UVs and says not"},
    {"uv1_undeclared", MALFORMED, "a primitive has second UVs and says not"},
    {"colors_undeclared", MALFORMED, "a primitive has colours and says not"},
    {"weights_undeclared", MALFORMED, "a primitive has weights and says not"},
    {"corner_past_end", BAD_INDEX, "a triangle names a vertex past the end"},
    {"vertex_unused", MALFORMED, "a vertex is unused"},
    {"direction_not_unit", "ACCESSOR_VECTOR3_NON_UNIT", "a normal or tangent is not a finite unit vector"},
    {"tangent_sign", "ACCESSOR_INVALID_SIGN", "a tangent's sign is not 1 or -1"},
    {"weight_negative", "ACCESSOR_WEIGHTS_NEGATIVE", "a weight is negative"},
    {"weight_sum", "ACCESSOR_WEIGHTS_NON_NORMALIZED", "a vertex's weights do not sum to 1"},
    {"idle_lane_has_joint", "ACCESSOR_JOINTS_INDEX_OOB", "a lane without weight names a joint other than 0"},
    {"joint_weighed_twice", "ACCESSOR_JOINTS_INDEX_DUPLICATE", "a vertex weighs one joint twice"},
    NUMBER_FAULTS("inverse_binds", "inverse binds"),
    {"joint_unknown", BAD_INDEX, "a joint's node is out of range"},
    {"skin_undrawn", MALFORMED, "nothing draws a skin"},
    {"lane_past_skin", "ACCESSOR_JOINTS_INDEX_OOB", "a vertex names a joint past the end of its skin"},
    {"inverse_bind_singular", "IBM_SINGULAR", "an inverse bind is singular"},
    {"joint_twice", "DUPLICATE_ELEMENTS", "a skin lists a joint twice"},
    {"joint_outside_scene", "NODE_SKIN_NO_SCENE", "a joint is outside the scene"},
    {"no_common_root", "SKIN_NO_COMMON_ROOT", "a skin's joints share no ancestor"},
    {"skeleton_unknown", BAD_INDEX, "a skin's skeleton is out of range"},
    {"skeleton_not_above", "SKIN_SKELETON_INVALID", "a skin's skeleton is not above all of its joints"},
    NUMBER_FAULTS("times", "key times"),
    NUMBER_FAULTS("keys", "keys"),
    {"node_unknown", BAD_INDEX, "a track's node is out of range"},
    {"path_unknown", BAD_INDEX, "a track's path is out of range"},
    {"interpolation_unknown", BAD_INDEX, "a track's interpolation is out of range"},
    {"timeline_unknown", BAD_INDEX, "a track's timeline is out of range"},
    {"timeline_length", BAD_INDEX, "a timeline's length is out of range"},
    {"property_driven_twice", "ANIMATION_DUPLICATE_TARGETS", "two tracks of a clip drive the same property"},
    {"too_many_keys", OVER_LIMIT, "there are more than 50,000,000 keys"},
    {"time_negative", "ACCESSOR_ANIMATION_INPUT_NEGATIVE", "a key time is negative"},
    {"times_not_rising", "ACCESSOR_ANIMATION_INPUT_NON_INCREASING", "key times do not rise"},
    {"track_outlasts_clip", MALFORMED, "a track outlasts its clip's duration"},
    {"cubic_with_one_key", "ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS", "a cubic track has one key"},
    {"no_morph_target", "ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS", "a morph track's node has no morph target"},
    {"rotations_missing", MALFORMED, "the tracks need more rotation keys than there are"},
    {"key_not_unit", "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION",
     "a rotation key is not a unit quaternion"},
    NUMBER_FAULTS("palettes", "rest palettes"),
    {"influence_bounds", "ARTIFACT_BOUNDS", "the influence bounds are not those of the weighted vertices"},
    {"rest_bounds", "ARTIFACT_BOUNDS", "the rest bounds are not those of the rest pose"},
    {"joint_singular", "POSE_SINGULAR", "a weighted joint is singular at rest"},
    {"mixed_orientation", "SKIN_MIXED_ORIENTATION", "a skin has mirrored and unmirrored joints at rest"},
    {"collision_vertices", "ARTIFACT_COLLISION", "the collision vertices are not the rest positions"},
    {"tables_disagree", MALFORMED, "a draw needs data that the artifact does not have"},
    {"no_memory", "OUT_OF_MEMORY", "there is not enough memory to decode the artifact"},
};

bool rig_kernel_passed(Loader* loader, RigFault fault) {
    if (!fault) return true;
    for (const Wording* each = WORDINGS; each < WORDINGS + sizeof WORDINGS / sizeof *WORDINGS; each++)
        if (strcmp(each->fault, fault) == 0) return rig_set_error(loader->error, each->code, "%s", each->words);
    return rig_set_error(loader->error, MALFORMED, "the check %s failed", fault);
}
