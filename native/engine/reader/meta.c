// Parses META, and checks what it says of itself.
#include "loader.h"

static bool parse(Loader* loader) {
    if (!REQUIRE(loader, has_section(loader, META), MALFORMED, "section META is missing") ||
        !rig_take_at_most(loader, META, MAX_JSON_BYTES))
        return false;
    RigText text = loader->model->view.meta = (RigText){rows_of(loader, META), count_of(loader, META)};
    Json* values = scratch_take(&loader->scratch, rig_json_room(text.text, text.length), sizeof *values);
    char* strings = scratch_take(&loader->model->kept, text.length, 1);
    if (!has_memory(loader, values && strings)) return false;
    const char* stop = rig_json_parse(values, strings, text.text, text.length);
    loader->meta = values;
    return REQUIRE(loader, !stop, MALFORMED, "section META stops being JSON at byte %d", (int)(stop - text.text));
}

static bool check_provenance(Loader* loader) {
    const Json *provenance = meta_list(loader, "provenance"), *accuracy = rig_json_member(provenance, "accuracy");
    const RigModel* view = &loader->model->view;
    int32_t source_nodes = json_count(provenance, "source_nodes", 0);
    size_t mapped = json_length(provenance, "node_sources");
    return REQUIRE(loader, source_nodes <= view->node_count, MALFORMED,
                   "the source had more nodes than the artifact") &&
           REQUIRE(loader, !mapped || mapped == (size_t)source_nodes, MALFORMED,
                   "the nodes' source map has the wrong length") &&
           REQUIRE(loader, json_number(provenance, "unit_scale", 1) > 0, MALFORMED, "the unit scale is not positive") &&
           REQUIRE(loader, json_number(accuracy, "measured", 0) <= json_number(accuracy, "tolerance", 0), MALFORMED,
                   "the measured error is above the declared tolerance") &&
           REQUIRE(loader, json_count(accuracy, "clip", RIG_NONE) < view->clip_count, MALFORMED,
                   "the worst error is in an unknown clip");
}

static bool check_meshes(Loader* loader) {
    FOR_EACH(mesh, meta_list(loader, "meshes")) {
        int32_t targets = json_count(mesh, "target_count", 0);
        if (!REQUIRE(loader, targets <= MAX_MORPH_TARGETS, OVER_LIMIT, "a mesh has %d morph targets", targets))
            return false;
        double last = -1, source_targets = targets + (double)json_length(mesh, "dropped_targets");
        FOR_EACH(dropped, rig_json_member(mesh, "dropped_targets")) {
            if (!REQUIRE(loader, dropped->number > last && dropped->number < source_targets, MALFORMED,
                         "a mesh's dropped targets are out of order or out of range"))
                return false;
            last = dropped->number;
        }
    }
    return true;
}

static bool check_rest_tracks(Loader* loader) {
    bool inside = true;
    FOR_EACH(clip, meta_list(loader, "clips")) {
        const Json* paths = rig_json_member(clip, "rest_tracks");
        inside &= !paths || paths->count == 0 || paths->count == RIG_PATH_WEIGHTS + 1;
        FOR_EACH(nodes, paths) {
            FOR_EACH(node, nodes) inside &= node->number < loader->model->view.node_count;
        }
    }
    return REQUIRE(loader, inside, MALFORMED, "a clip's rest tracks are out of range");
}

static bool check_optional_sections(Loader* loader) {
    FOR_EACH(listed, meta_list(loader, "optional_sections")) {
        bool optional = listed->key.length != 4 || rig_section_named(listed->key.text) == SECTION_COUNT;
        if (!REQUIRE(loader, optional, MALFORMED, "META lists the required section %s as optional", listed->key.text))
            return false;
    }
    return true;
}

static bool check_skin_limits(Loader* loader) {
    const Format* format = loader->format;
    RigModel* view = &loader->model->view;
    if (!REQUIRE(loader, !view->skin_count == !format->skins, MALFORMED, "format %s does not go with %d skins",
                 format->name, view->skin_count) ||
        !REQUIRE(loader, view->skin_count <= format->skins, "MODEL_SKIN_LIMIT", "%d skins; the limit is %d",
                 view->skin_count, format->skins))
        return false;
    FOR_EACH(skin, meta_list(loader, "skins")) {
        int32_t joints = json_count(skin, "joint_count", 0);
        if (!REQUIRE(loader, joints >= 1 && joints <= format->skin_joints, "SKIN_JOINT_LIMIT",
                     "a skin has %d joints; the limit is 1 to %d", joints, format->skin_joints) ||
            !REQUIRE(loader, json_count(skin, "added_joints", 0) <= joints, MALFORMED,
                     "a skin has too many added joints"))
            return false;
        view->joint_count += joints;
    }
    return REQUIRE(loader, view->joint_count <= format->model_joints, "MODEL_JOINT_LIMIT",
                   "the skins declare %d joints; the limit is %d", view->joint_count, format->model_joints);
}

bool rig_read_meta(Loader* loader) {
    if (!parse(loader) || !rig_check_meta_types(loader)) return false;
    RigModel* view = &loader->model->view;
    view->node_count = (int32_t)json_length(loader->meta, "node_names");
    view->mesh_count = (int32_t)json_length(loader->meta, "meshes");
    view->skin_count = (int32_t)json_length(loader->meta, "skins");
    view->clip_count = (int32_t)json_length(loader->meta, "clips");
    view->material_count = (int32_t)json_length(loader->meta, "materials");
    view->texture_count = (int32_t)json_length(loader->meta, "textures");
    view->image_count = (int32_t)json_length(loader->meta, "images");
    return REQUIRE(loader, view->node_count <= MAX_NODES, OVER_LIMIT, "there are more than %d nodes", MAX_NODES) &&
           check_meshes(loader) && check_provenance(loader) && check_rest_tracks(loader) &&
           check_optional_sections(loader) && check_skin_limits(loader);
}
