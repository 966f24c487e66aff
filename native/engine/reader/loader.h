// The state of one load, and the steps of it. Each step returns false once it has refused the artifact.
#ifndef RIG_LOADER_H
#define RIG_LOADER_H

#include "../../reader/stored_layout.h"
#include "../codecs/compact.h"
#include "../model.h"
#include "json.h"
#include "sha256.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "An artifact's sections are used as they are stored, which is little-endian."
#endif

#define MALFORMED "ARTIFACT_MALFORMED"
#define BAD_INDEX "ARTIFACT_INDEX"
#define OVER_LIMIT "RESOURCE_LIMIT"
#define NOT_FINITE "ACCESSOR_INVALID_FLOAT"

// As in formats/limits.py and formats/layout.py.
enum { MAX_SECTIONS = 256, MAX_DECODED_BYTES = 1 << 30, MAX_JSON_BYTES = 1 << 24, MAX_JSON_DEPTH = 64 };
enum { MAX_NODES = 200000, MAX_DRAWS = 200000, MAX_KEYS = 50000000, MAX_MORPH_TARGETS = 4096, MAX_LEVELS = 8 };
enum { MAX_DRAWN_VERTICES = 50000000, MAX_DRAWN_TRIANGLES = 100000000, MAX_DRAWN_MORPH_DELTAS = 500000000 };
enum { MAX_IMAGE_PIXELS = 16384 * 16384 };
#define MAX_SOURCE_BYTES 2147483648
#define UNIT_VECTOR_SLACK 2e-3
#define UNIT_ROTATION_SLACK 1e-4
#define STORED_WEIGHT_SLACK 1e-5
#define REST_SLACK 4e-6

typedef struct {
    char name[16]; // Padded with zeros, as the content id takes it.
    uint32_t number;
    int32_t skins, skin_joints, model_joints, palette_matrices; // Limits.
    bool any_orientation;
} Format;

// A row of the section table, as it is stored.
typedef struct {
    char tag[4];
    uint16_t codec, flags;
    uint32_t offset, stored_bytes, decoded_bytes;
} Entry;

typedef struct {
    const RigHost* host;
    RigError* error;
    Model* model;
    Scratch scratch; // Freed when the load ends.
    Sha256 empty_hash;
    void* inflate_workspace;

    const uint8_t* file;
    const Format* format;
    uint8_t content_id[SHA256_BYTES];
    Entry entries[MAX_SECTIONS];
    uint32_t entry_count;
    Compact compact; // Its `sections` are all that have been taken.

    const Json* meta;
    RigStoredLayout layout;
    RigPrimitive* primitives;
    const int32_t* mesh_targets;
    const int32_t* node_order;
    const int32_t* node_meshes;
    const int32_t* node_targets;
    const int64_t* mesh_offsets;   // Of primitives.
    const int64_t* weight_offsets; // For each node.
    const double* rest_worlds;
    RigClip* clips;
    const int32_t* track_timelines;
    int64_t keys; // Summed over tracks.
} Loader;

// Gives whether the condition holds. If not, the other arguments are the code and, as for printf, the message.
#define REQUIRE(loader, condition, ...) ((condition) || (rig_set_error((loader)->error, __VA_ARGS__), false))

// Whether every array that was asked for is there.
static inline bool has_memory(Loader* loader, bool too) {
    bool failed = loader->scratch.failed || loader->model->kept.failed;
    return REQUIRE(loader, too && !failed, "OUT_OF_MEMORY", "there is not enough memory to decode the artifact");
}

// Zeros for the model, and for this load alone. Ask has_memory before using either.
#define KEPT(loader, type, count) ((type*)scratch_zeros(&(loader)->model->kept, count, sizeof(type)))
#define SCRATCH(loader, type, count) ((type*)scratch_zeros(&(loader)->scratch, count, sizeof(type)))

static inline const void* rows_of(const Loader* loader, SectionId id) { return loader->compact.sections[id].data; }
static inline size_t count_of(const Loader* loader, SectionId id) { return loader->compact.sections[id].rows; }
static inline const Json* meta_list(const Loader* loader, const char* key) {
    return rig_json_member(loader->meta, key);
}

// Whether a checking kernel of native/reader found nothing. Otherwise its fault gets a code and words.
bool rig_kernel_passed(Loader* loader, RigFault fault);

bool rig_open_container(Loader* loader, const uint8_t* file, size_t size);
const Entry* rig_entry_named(const Loader* loader, const char* tag);

static inline bool has_section(const Loader* loader, SectionId id) {
    return rig_entry_named(loader, RIG_SECTIONS[id].tag) != NULL;
}

// Decodes a section, if it has the rows that the earlier ones call for. One without rows must be absent.
bool rig_take(Loader* loader, SectionId id, int64_t rows);
// The same for a section whose length nothing else fixes.
bool rig_take_at_most(Loader* loader, SectionId id, int64_t most);
// An optional section in words of four bytes. It has none if it is absent, unlisted or in a codec above `last_codec`.
bool rig_take_optional(Loader* loader, Section* words, const char* tag, Codec last_codec, int64_t most_words);
// A table's columns one after another, as the kernels take them; NULL if there is no memory.
const int32_t* rig_columns_of(Loader* loader, SectionId id);

// In the order of a load.
bool rig_read_meta(Loader* loader);
bool rig_read_nodes(Loader* loader);
bool rig_read_tables(Loader* loader);
bool rig_read_geometry(Loader* loader);
bool rig_read_levels(Loader* loader);
bool rig_read_skins(Loader* loader);
bool rig_read_clips(Loader* loader);
bool rig_read_root_motion(Loader* loader);
bool rig_read_rest(Loader* loader);
bool rig_read_materials(Loader* loader);
bool rig_read_images(Loader* loader);
bool rig_check_content_id(Loader* loader);
bool rig_check_rest(Loader* loader);
bool rig_check_census(Loader* loader);

// Whether META, or a texture reference that was found in it, has the types of docs/format.md.
bool rig_check_meta_types(Loader* loader);
bool rig_check_slot_types(Loader* loader, const Json* slot);

// The index that a key of `node_extras` or `primitive_extras` spells, or -1 if it is outside 0 to `count` - 1.
int64_t rig_index_of_key(RigText key, size_t count);

#endif
