// Materials and textures, from glTF's own objects in META.
#include "loader.h"

enum { REPEAT = 10497, UV_SETS = 2 };

static bool ends_with(RigText text, const char* end) {
    size_t length = strlen(end);
    return text.length >= length && memcmp(text.text + text.length - length, end, length) == 0;
}

static bool has_key(const Json* object, const char* key) {
    FOR_EACH(member, object) {
        if (text_is(member->key, key)) return true;
    }
    return false;
}

// By glTF's convention, a reference is an object named "...Texture". The depth of a material has been checked.
static bool check_references(Loader* loader, const Json* object) {
    FOR_EACH(member, object) {
        if (member->kind != JSON_OBJECT || text_is(member->key, "extras")) continue;
        if (!ends_with(member->key, "Texture") || !has_key(member, "index")) {
            if (!check_references(loader, member)) return false;
        } else if (!rig_check_slot_types(loader, member) ||
                   !REQUIRE(loader, json_count(member, "index", 0) < loader->model->view.texture_count, BAD_INDEX,
                            "a material names no texture")) {
            return false;
        }
    }
    return true;
}

// Leaves `values` as they are if the list is absent.
static void read_floats(float* values, const Json* object, const char* key) {
    FOR_EACH(item, rig_json_member(object, key)) *values++ = (float)item->number;
}

static RigTextureUse use_of(const Json* holder, const char* key, const char* strength_key) {
    const Json* slot = rig_json_member(holder, key);
    const Json* transform = rig_json_member(rig_json_member(slot, "extensions"), "KHR_texture_transform");
    RigTextureUse use = {.texture = json_count(slot, "index", RIG_NONE),
                         .uv_set = json_count(transform, "texCoord", json_count(slot, "texCoord", 0)),
                         .strength = strength_key ? (float)json_number(slot, strength_key, 1) : 1,
                         .rotation = (float)json_number(transform, "rotation", 0),
                         .scale = {1, 1}};
    if (use.uv_set >= UV_SETS) use.uv_set = RIG_NONE;
    read_floats(use.offset, transform, "offset");
    read_floats(use.scale, transform, "scale");
    return use;
}

static RigMaterial material_of(const Json* json) {
    const Json *surface = rig_json_member(json, "pbrMetallicRoughness"), *sided = rig_json_member(json, "doubleSided");
    RigMaterial material = {.name = json_string(json, "name"),
                            .json = json->source,
                            .base_color = {1, 1, 1, 1},
                            .metallic = (float)json_number(surface, "metallicFactor", 1),
                            .roughness = (float)json_number(surface, "roughnessFactor", 1),
                            .alpha_cutoff = (float)json_number(json, "alphaCutoff", 0.5),
                            .double_sided = sided && sided->kind == JSON_TRUE,
                            .unlit = has_key(rig_json_member(json, "extensions"), "KHR_materials_unlit"),
                            .base_color_map = use_of(surface, "baseColorTexture", NULL),
                            .metallic_roughness_map = use_of(surface, "metallicRoughnessTexture", NULL),
                            .normal_map = use_of(json, "normalTexture", "scale"),
                            .occlusion_map = use_of(json, "occlusionTexture", "strength"),
                            .emissive_map = use_of(json, "emissiveTexture", NULL)};
    read_floats(material.base_color, surface, "baseColorFactor");
    read_floats(material.emissive, json, "emissiveFactor");
    RigText mode = json_string(json, "alphaMode");
    if (text_is(mode, "MASK")) material.alpha_mode = RIG_ALPHA_MASK;
    if (text_is(mode, "BLEND")) material.alpha_mode = RIG_ALPHA_BLEND;
    return material;
}

// A texture that has no more than these settings.
static RigTexture sampled_as(const Json* sampler) {
    return (RigTexture){.mag_filter = json_count(sampler, "magFilter", 0),
                        .min_filter = json_count(sampler, "minFilter", 0),
                        .wrap_s = json_count(sampler, "wrapS", REPEAT),
                        .wrap_t = json_count(sampler, "wrapT", REPEAT)};
}

static bool read_texture(Loader* loader, RigTexture* texture, const Json* json, const RigTexture* samplers,
                         int32_t sampler_count) {
    const Json* extensions = rig_json_member(json, "extensions");
    int32_t sampler = json_count(json, "sampler", RIG_NONE), images = loader->model->view.image_count;
    bool known = json_count(json, "source", RIG_NONE) < images;
    FOR_EACH(extension, extensions) known &= json_count(extension, "source", RIG_NONE) < images;
    if (!REQUIRE(loader, sampler < sampler_count, BAD_INDEX, "a texture names no sampler") ||
        !REQUIRE(loader, known, BAD_INDEX, "a texture names no image"))
        return false;
    *texture = sampler < 0 ? sampled_as(NULL) : samplers[sampler];
    texture->name = json_string(json, "name");
    texture->json = json->source;
    texture->image = json_count(json, "source", RIG_NONE);
    texture->webp_image = json_count(rig_json_member(extensions, "EXT_texture_webp"), "source", RIG_NONE);
    texture->ktx2_image = json_count(rig_json_member(extensions, "KHR_texture_basisu"), "source", RIG_NONE);
    return true;
}

bool rig_read_materials(Loader* loader) {
    RigModel* view = &loader->model->view;
    RigMaterial* materials = KEPT(loader, RigMaterial, view->material_count);
    RigTexture* textures = KEPT(loader, RigTexture, view->texture_count);
    RigTexture* samplers = SCRATCH(loader, RigTexture, json_length(loader->meta, "samplers"));
    if (!has_memory(loader, true)) return false;
    view->materials = materials;
    view->textures = textures;
    FOR_EACH(json, meta_list(loader, "materials")) {
        if (!check_references(loader, json)) return false;
        *materials++ = material_of(json);
    }
    int32_t sampler_count = 0;
    FOR_EACH(json, meta_list(loader, "samplers")) samplers[sampler_count++] = sampled_as(json);
    FOR_EACH(json, meta_list(loader, "textures")) {
        if (!read_texture(loader, textures++, json, samplers, sampler_count)) return false;
    }
    return true;
}
