// The types of META, as formats/records.py and formats/materials.py have them. Unknown keys are ignored.
#include "loader.h"

#include <math.h>

typedef enum { ANY, FLAG, COUNT, NUMBER, LENGTH, STRING, NAME, HASH, CHOICE, LIST, MAP, BY_INDEX, RECORD } Kind;
typedef enum { IF_ANY, NULLABLE, NEEDED } Presence;

typedef struct Field {
    const char* key;
    const struct Shape* shape;
    Presence presence;
} Field;

typedef struct Shape {
    Kind kind;
    const struct Shape* item; // Of a list or a map.
    uint32_t length;          // Of a list, unless 0.
    const Field* fields;      // Of a record. The last has no key.
    const char* const* words; // Of a choice. The last is NULL.
    bool shallow;             // It may be nested MAX_JSON_DEPTH deep at most.
} Shape;

// clang-format off
#define A(what) &(const Shape){.kind = (what)}
#define EXTRAS &(const Shape){.kind = ANY, .shallow = true}
#define ONE_OF(...) &(const Shape){.kind = CHOICE, .words = (const char* const[]){__VA_ARGS__, NULL}}
#define TUPLE(count, shape) &(const Shape){.kind = LIST, .item = (shape), .length = (count)}
#define LIST_OF(shape) TUPLE(0, (shape))
#define MAP_OF(what, shape) &(const Shape){.kind = (what), .item = (shape)}
#define FIELDS(...) .kind = RECORD, .fields = (const Field[]){__VA_ARGS__, {NULL, NULL, IF_ANY}}
#define RECORD_OF(...) &(const Shape){FIELDS(__VA_ARGS__)}
#define LABELS {"name", A(STRING), NULLABLE}, {"extras", EXTRAS, IF_ANY}

static const Shape SLOT = {FIELDS(
    {"index", A(COUNT), NEEDED},
    {"texCoord", A(COUNT), IF_ANY},
    {"scale", A(NUMBER), IF_ANY},
    {"strength", A(NUMBER), IF_ANY},
    {"extensions", RECORD_OF({"KHR_texture_transform", RECORD_OF(
        {"offset", TUPLE(2, A(NUMBER)), IF_ANY},
        {"rotation", A(NUMBER), IF_ANY},
        {"scale", TUPLE(2, A(NUMBER)), IF_ANY},
        {"texCoord", A(COUNT), NULLABLE}), NULLABLE}), IF_ANY})};

static const Shape MATERIAL = {.shallow = true, FIELDS(
    {"name", A(STRING), IF_ANY},
    {"pbrMetallicRoughness", RECORD_OF(
        {"baseColorFactor", TUPLE(4, A(NUMBER)), IF_ANY},
        {"metallicFactor", A(NUMBER), IF_ANY},
        {"roughnessFactor", A(NUMBER), IF_ANY},
        {"baseColorTexture", &SLOT, NULLABLE},
        {"metallicRoughnessTexture", &SLOT, NULLABLE}), IF_ANY},
    {"normalTexture", &SLOT, NULLABLE},
    {"occlusionTexture", &SLOT, NULLABLE},
    {"emissiveTexture", &SLOT, NULLABLE},
    {"emissiveFactor", TUPLE(3, A(NUMBER)), IF_ANY},
    {"alphaMode", ONE_OF("\"OPAQUE\"", "\"MASK\"", "\"BLEND\""), IF_ANY},
    {"alphaCutoff", A(NUMBER), IF_ANY},
    {"doubleSided", A(FLAG), IF_ANY},
    {"extensions", MAP_OF(MAP, MAP_OF(MAP, A(ANY))), IF_ANY})};

static const Shape TEXTURE = {.shallow = true, FIELDS(
    {"name", A(STRING), IF_ANY},
    {"sampler", A(COUNT), NULLABLE},
    {"source", A(COUNT), NULLABLE},
    {"extensions", MAP_OF(MAP, RECORD_OF({"source", A(COUNT), NULLABLE})), IF_ANY})};

static const Shape SAMPLER = {.shallow = true, FIELDS(
    {"name", A(STRING), IF_ANY},
    {"magFilter", ONE_OF("9728", "9729"), NULLABLE},
    {"minFilter", ONE_OF("9728", "9729", "9984", "9985", "9986", "9987"), NULLABLE},
    {"wrapS", ONE_OF("33071", "33648", "10497"), IF_ANY},
    {"wrapT", ONE_OF("33071", "33648", "10497"), IF_ANY})};

static const Shape IMAGE = {FIELDS(
    LABELS,
    {"mime_type", A(STRING), NEEDED},
    {"width", A(COUNT), NEEDED},
    {"height", A(COUNT), NEEDED},
    {"byte_count", A(COUNT), NEEDED},
    {"sha256", A(HASH), NEEDED},
    {"resized", A(FLAG), IF_ANY},
    {"encoding", RECORD_OF(
        {"codec", A(STRING), NEEDED},
        {"source_bytes", A(COUNT), NEEDED},
        {"quality", A(COUNT), NULLABLE},
        {"score", A(NUMBER), NULLABLE},
        {"degrees", A(NUMBER), NULLABLE},
        {"levels", A(NUMBER), NULLABLE},
        {"measured_side", A(COUNT), NULLABLE}), NULLABLE})};

static const Shape PROVENANCE = {FIELDS(
    {"source_nodes", A(COUNT), NEEDED},
    {"scene", A(COUNT), NULLABLE},
    {"scene_name", A(STRING), NULLABLE},
    {"scene_extras", EXTRAS, IF_ANY},
    {"unit_scale", A(NUMBER), IF_ANY},
    {"copyright", A(STRING), NULLABLE},
    {"asset_extras", EXTRAS, IF_ANY},
    {"extras", EXTRAS, IF_ANY},
    {"repairs", LIST_OF(RECORD_OF({"code", A(STRING), NEEDED}, {"distance", A(LENGTH), IF_ANY})), IF_ANY},
    {"simplified", RECORD_OF({"error", A(LENGTH), NEEDED}, {"full_triangles", A(COUNT), NEEDED}), NULLABLE},
    {"accuracy", RECORD_OF(
        {"tolerance", A(LENGTH), NEEDED},
        {"measured", A(LENGTH), NEEDED},
        {"clip", A(COUNT), NULLABLE},
        {"seconds", A(NUMBER), IF_ANY},
        {"holds_axes", A(FLAG), IF_ANY}), NULLABLE},
    {"edits", LIST_OF(RECORD_OF({"option", A(STRING), NEEDED}, {"value", EXTRAS, IF_ANY})), IF_ANY},
    {"node_sources", LIST_OF(A(COUNT)), IF_ANY},
    {"required_extensions", LIST_OF(A(STRING)), IF_ANY},
    {"pruned_nodes", LIST_OF(A(STRING)), IF_ANY},
    {"pruned_animated_nodes", LIST_OF(A(STRING)), IF_ANY},
    {"merged_draws", LIST_OF(LIST_OF(TUPLE(2, A(COUNT)))), IF_ANY})};

static const Shape METADATA = {FIELDS(
    {"provenance", &PROVENANCE, NEEDED},
    {"census", MAP_OF(MAP, A(ANY)), NEEDED}, // census.c knows its keys.
    {"node_names", LIST_OF(A(NAME)), IF_ANY},
    {"node_extras", MAP_OF(BY_INDEX, EXTRAS), IF_ANY},
    {"primitive_extras", MAP_OF(BY_INDEX, EXTRAS), IF_ANY},
    {"meshes", LIST_OF(RECORD_OF(
        LABELS,
        {"source_index", A(COUNT), NEEDED},
        {"target_count", A(COUNT), IF_ANY},
        {"dropped_targets", LIST_OF(A(COUNT)), IF_ANY},
        {"lost_weights", LIST_OF(A(COUNT)), IF_ANY})), IF_ANY},
    {"skins", LIST_OF(RECORD_OF(
        LABELS,
        {"source_index", A(COUNT), NEEDED},
        {"joint_count", A(COUNT), NEEDED},
        {"skeleton", A(COUNT), NULLABLE},
        {"added_joints", A(COUNT), IF_ANY})), IF_ANY},
    {"clips", LIST_OF(RECORD_OF(
        LABELS,
        {"duration", A(LENGTH), NEEDED},
        {"track_count", A(COUNT), NEEDED},
        {"source_index", A(COUNT), NULLABLE},
        {"rest_tracks", LIST_OF(LIST_OF(A(COUNT))), IF_ANY})), IF_ANY},
    {"materials", LIST_OF(&MATERIAL), IF_ANY},
    {"textures", LIST_OF(&TEXTURE), IF_ANY},
    {"samplers", LIST_OF(&SAMPLER), IF_ANY},
    {"images", LIST_OF(&IMAGE), IF_ANY},
    {"optional_sections", MAP_OF(MAP, A(HASH)), IF_ANY})};
// clang-format on

static bool is_hash(RigText text) {
    return text.length == SHA256_HEX && strspn(text.text, "0123456789abcdef") == SHA256_HEX;
}

static bool is_integer(RigText key) {
    size_t sign = key.text[0] == '-', digits = strspn(key.text + sign, "0123456789");
    return digits && sign + digits == key.length && (digits == 1 || key.text[sign] != '0');
}

// `words` are written as JSON.
static bool is_chosen(const Json* value, const char* const* words) {
    for (; *words; words++) {
        bool quoted = **words == '"';
        RigText own = quoted && value->kind == JSON_STRING ? value->string : value->source;
        if (quoted != (value->kind == JSON_STRING) || own.length != strlen(*words) - 2 * (size_t)quoted) continue;
        if (memcmp(own.text, *words + quoted, own.length) == 0) return true;
    }
    return false;
}

static bool is_of_kind(const Json* value, const Shape* shape) {
    bool number = value->kind == JSON_NUMBER, string = value->kind == JSON_STRING;
    switch (shape->kind) {
    case ANY:
        return true;
    case FLAG:
        return value->kind == JSON_TRUE || value->kind == JSON_FALSE;
    case COUNT:
        return number && value->whole && value->number >= 0 && value->number <= INT32_MAX;
    case NUMBER:
        return number && isfinite(value->number);
    case LENGTH:
        return number && value->number >= 0 && isfinite(value->number);
    case STRING:
        return string;
    case NAME:
        return string || value->kind == JSON_NULL;
    case HASH:
        return string && is_hash(value->string);
    case CHOICE:
        return is_chosen(value, shape->words);
    case LIST:
        return value->kind == JSON_ARRAY && (!shape->length || value->count == shape->length);
    default:
        return value->kind == JSON_OBJECT;
    }
}

// It recurses no deeper than the shapes go. `key` is the nearest field's, for the message.
static bool check_value(Loader* loader, const Json* value, const Shape* shape, const char* key) {
    if (!REQUIRE(loader, is_of_kind(value, shape), MALFORMED, "in section META, `%s` has the wrong type or range",
                 key) ||
        !REQUIRE(loader, !shape->shallow || value->height <= MAX_JSON_DEPTH, OVER_LIMIT,
                 "JSON in META is nested more than %d deep", MAX_JSON_DEPTH))
        return false;
    FOR_EACH(item, shape->item ? value : NULL) {
        bool keyed = shape->kind != BY_INDEX || is_integer(item->key);
        if (!REQUIRE(loader, keyed, MALFORMED, "in section META, a key of `%s` is not a number", key) ||
            !check_value(loader, item, shape->item, key))
            return false;
    }
    for (const Field* field = shape->fields; field && field->key; field++) {
        bool found = field->presence != NEEDED;
        FOR_EACH(member, value) {
            if (!text_is(member->key, field->key)) continue;
            found = true;
            bool left_null = member->kind == JSON_NULL && field->presence == NULLABLE;
            if (!left_null && !check_value(loader, member, field->shape, field->key)) return false;
        }
        if (!REQUIRE(loader, found, MALFORMED, "in section META, `%s` lacks `%s`", key, field->key)) return false;
    }
    return true;
}

bool rig_check_meta_types(Loader* loader) { return check_value(loader, loader->meta, &METADATA, "the top level"); }

bool rig_check_slot_types(Loader* loader, const Json* slot) { return check_value(loader, slot, &SLOT, "a texture"); }

int64_t rig_index_of_key(RigText key, size_t count) {
    int64_t index = 0;
    bool negative = key.text[0] == '-';
    for (size_t i = negative; i < key.length && index < (int64_t)count; i++) index = 10 * index + (key.text[i] - '0');
    return index < (int64_t)count && !(negative && index) ? index : -1;
}
