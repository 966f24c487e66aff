// rigc's runtime for engines: reads a .rig artifact and poses it. C11, and usable from C++. See docs/engines.md.
//
// There is no global state. A model never changes once it is loaded, so any number of threads may use it at once.
// A pose belongs to one thread while it is written. Only rig_load, rig_load_file and rig_pose_create allocate.
//
// Units and axes are glTF's: metres, seconds, right-handed, +Y up, quaternions as x, y, z, w.
#ifndef RIG_H
#define RIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(RIG_SHARED_BUILD) && defined(_WIN32)
#define RIG_EXPORT __declspec(dllexport)
#elif defined(RIG_SHARED_BUILD)
#define RIG_EXPORT __attribute__((visibility("default")))
#else
#define RIG_EXPORT
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum { RIG_NONE = -1 }; // In place of an index.

// Why a call failed. Every function takes NULL for it too.
typedef struct RigError {
    const char* code; // One of docs/codes.md, such as "ARTIFACT_CHECKSUM". It lives as long as the program.
    char message[200];
} RigError;

// ---- The host ----

// What the runtime takes from the program around it. Start from rig_default_host, and replace what you like.
typedef struct RigHost {
    void* user; // Passed to each function below.
    // Memory that is aligned as malloc's, or NULL. Neither is called with 0 or NULL.
    void* (*allocate)(void* user, size_t bytes);
    void (*release)(void* user, void* block);
    // Decompresses one zstd frame to exactly `size` bytes. `workspace` is `inflate_workspace` bytes for its own use,
    // which are zeros when a load starts and are kept until it ends.
    bool (*inflate)(void* user, void* plain, size_t size, const void* frame, size_t frame_size, void* workspace);
    size_t inflate_workspace;
    // meshopt_decodeIndexBuffer, for `count` indices of four bytes. Only artifacts of --tolerance need it.
    bool (*decode_indices)(void* user, uint32_t* indices, size_t count, const uint8_t* bytes, size_t size);
} RigHost;

// malloc, free, libzstd and libmeshoptimizer. In a build with RIGC_DECODERS off, the two decoders are NULL.
RIG_EXPORT RigHost rig_default_host(void);

// ---- The model ----

// UTF-8, or NULL and 0 if there is none. A name is followed by a zero byte, and JSON is not.
typedef struct RigText {
    const char* text;
    size_t length;
} RigText;

// The top three rows of a matrix that acts on column vectors: the translation is m[0][3], m[1][3] and m[2][3].
typedef struct RigMatrix {
    float m[3][4];
} RigMatrix;

// The fourth float of the translation and of the scale is padding.
typedef struct RigTransform {
    float translation[4];
    float rotation[4];
    float scale[4];
} RigTransform;

typedef struct RigBounds {
    float min[3], max[3];
} RigBounds;

typedef struct RigNode {
    RigText name, extras;
    int32_t parent, mesh;               // Or RIG_NONE. A parent may come after its child.
    int32_t first_weight, weight_count; // Its run of a pose's morph weights.
    bool in_scene;
} RigNode;

typedef struct RigMesh {
    RigText name, extras;
    int32_t first_primitive, primitive_count, target_count;
} RigMesh;

// Counter-clockwise, and counted from the primitive's first vertex.
typedef struct RigTriangles {
    const uint32_t* indices; // 3 a triangle.
    int32_t count;
} RigTriangles;

// An array that the primitive does not have is NULL.
typedef struct RigPrimitive {
    RigText extras;
    int32_t mesh, material; // The material may be RIG_NONE.
    int32_t vertex_count, target_count;
    const RigTriangles* levels; // The model's `level_count`; levels[0] is the finest.
    const float* positions;     // 3 a vertex.
    const float* normals;       // 3
    const float* tangents;      // 4, with glTF's sign in w.
    const float* uv[2];         // 2
    const float* colors;        // 4, linear RGBA.
    const uint16_t* joints;     // 4 places in the joints of the draw's skin.
    const float* weights;       // 4
    // Deltas, target by target: 3 for each vertex.
    const float *morph_positions, *morph_normals, *morph_tangents;
} RigPrimitive;

// A skinned draw is placed by its skin's palette alone, and a rigid one by its node's world matrix.
typedef struct RigDraw {
    int32_t node, primitive, skin; // The skin may be RIG_NONE.
} RigDraw;

typedef struct RigSkin {
    RigText name, extras;
    int32_t first_joint, joint_count; // Its run of a pose's palettes.
    int32_t skeleton;                 // A node, or RIG_NONE.
    const int32_t* joint_nodes;
    const RigMatrix* inverse_binds;
} RigSkin;

typedef enum RigPath { RIG_PATH_TRANSLATION, RIG_PATH_ROTATION, RIG_PATH_SCALE, RIG_PATH_WEIGHTS } RigPath;
typedef enum RigInterpolation { RIG_KEYS_LINEAR, RIG_KEYS_STEP, RIG_KEYS_CUBIC } RigInterpolation;

typedef struct RigTrack {
    int32_t node;
    RigPath path;
    RigInterpolation interpolation;
    int32_t key_count;
    const float* times;
    const float* values; // Laid out as the output of a glTF sampler.
} RigTrack;

// Where a clip has carried the model: turned about +Y by `turn` radians, and then moved over the ground.
typedef struct RigRootKey {
    float seconds, x, z, turn;
} RigRootKey;

typedef struct RigClip {
    RigText name, extras;
    double duration;
    int32_t track_count, root_key_count;
    const RigTrack* tracks;
    const RigRootKey* root_keys; // Only a clip that was compiled in place has any. See rig_root_motion.
} RigClip;

// A material's use of a texture, with KHR_texture_transform.
typedef struct RigTextureUse {
    int32_t texture; // Or RIG_NONE.
    int32_t uv_set;  // 0 or 1; RIG_NONE for a later set, which no artifact holds.
    float strength;  // The scale of a normal map, or the strength of occlusion.
    float offset[2], rotation, scale[2];
} RigTextureUse;

typedef enum RigAlphaMode { RIG_ALPHA_OPAQUE, RIG_ALPHA_MASK, RIG_ALPHA_BLEND } RigAlphaMode;

// glTF's material, with its defaults filled in. `json` is the whole object, other extensions and extras included.
typedef struct RigMaterial {
    RigText name, json;
    float base_color[4], metallic, roughness, emissive[3], alpha_cutoff;
    RigAlphaMode alpha_mode;
    bool double_sided, unlit;
    RigTextureUse base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map;
} RigMaterial;

// Its image in each of three forms. Any of them, or all, may be RIG_NONE.
typedef struct RigTexture {
    RigText name, json;
    int32_t image, webp_image, ktx2_image;
    int32_t mag_filter, min_filter, wrap_s, wrap_t; // glTF's numbers. A filter that is not given is 0.
} RigTexture;

// An image file, still encoded. An external one has no `data`: it is `file_name` in a folder named images, beside the
// artifact or above it. See rig_image_matches.
typedef struct RigImage {
    RigText name, extras;
    const char* mime_type; // image/png, image/jpeg, image/webp or image/ktx2.
    int32_t width, height;
    const uint8_t* data;
    size_t size;
    char file_name[72];
} RigImage;

// The triangles of --collision, in the rest pose.
typedef struct RigCollision {
    const float* positions; // 3 a vertex.
    int32_t vertex_count;
    RigTriangles triangles;
} RigCollision;

// Every index in it has been checked. All that it points to lives until rig_free.
typedef struct RigModel {
    const char* format;  // Such as "glb-skinned.1".
    char content_id[65]; // In hex.
    RigText meta;        // The whole META section of docs/format.md, as JSON.
    int32_t node_count, mesh_count, primitive_count, draw_count, skin_count, clip_count;
    int32_t material_count, texture_count, image_count;
    int32_t joint_count;  // Over all skins.
    int32_t weight_count; // Morph weights, over all nodes.
    int32_t level_count;  // Of detail, counting level 0.
    const RigNode* nodes;
    const RigMesh* meshes;
    const RigPrimitive* primitives;
    const RigDraw* draws;
    const RigSkin* skins;
    const RigClip* clips;
    const RigMaterial* materials;
    const RigTexture* textures;
    const RigImage* images;
    const float* level_errors; // How far each level may be from the source's surface, in metres.
    const RigTransform* rest_locals;
    const float* rest_weights;
    RigBounds rest_bounds;
    RigCollision collision;
} RigModel;

// Checks and decodes an artifact. It keeps a copy of `host`, which may be NULL for the default, and none of `bytes`.
// On a failure it returns NULL, and has released all that it allocated.
RIG_EXPORT const RigModel* rig_load(const void* bytes, size_t size, const RigHost* host, RigError* error);

// The same for a path that fopen takes.
RIG_EXPORT const RigModel* rig_load_file(const char* path, const RigHost* host, RigError* error);

// Free its poses first. NULL is allowed.
RIG_EXPORT void rig_free(const RigModel* model);

// The index of the only one with this name; RIG_NONE if there is none, or several.
RIG_EXPORT int32_t rig_find_node(const RigModel* model, const char* name);
RIG_EXPORT int32_t rig_find_clip(const RigModel* model, const char* name);

// Whether these bytes are the image's file: its hash, its type and its size in pixels.
RIG_EXPORT bool rig_image_matches(const RigImage* image, const void* bytes, size_t size);

// ---- Poses ----
//
// A function that returns bool gives false, and changes nothing, for an index out of range, a time that is not finite,
// a weight outside 0 to 1, or poses of different models.

// Sampling, blending and your own code write the first two arrays. rig_pose_update derives the other two from them.
typedef struct RigPose {
    const RigModel* model;
    RigTransform* locals;      // For each node.
    float* morph_weights;      // The model's `weight_count`.
    const RigMatrix* worlds;   // For each node.
    const RigMatrix* palettes; // For each joint, skin by skin: its world matrix times its inverse bind.
} RigPose;

// A new rest pose, in one allocation from the model's host; NULL if there is no memory.
RIG_EXPORT RigPose* rig_pose_create(const RigModel* model);
RIG_EXPORT void rig_pose_free(RigPose* pose);

// Starts from the rest pose, and applies a clip, or none for RIG_NONE. With `loop`, time wraps into [0, duration).
// The pose holds a cursor, so playing on from the last time is fastest. The result never depends on it.
RIG_EXPORT bool rig_pose_sample(RigPose* pose, int32_t clip, double seconds, bool loop);

// `first` at weight 0 and `second` at 1, with rotations by SLERP. `mask` is NULL, or has a factor from 0 to 1 on the
// weight for each node, which covers its morph weights too. `pose` may be one of the inputs.
RIG_EXPORT bool rig_pose_blend(RigPose* pose, const RigPose* first, const RigPose* second, float weight,
                               const float* mask);

// Adds to `base` how `layer` differs from `reference`, which is NULL for the rest pose. Translations and morph weights
// add the difference, scales take the ratio, and each node turns about its own axes. The rest is as for a blend.
RIG_EXPORT bool rig_pose_add(RigPose* pose, const RigPose* base, const RigPose* layer, const RigPose* reference,
                             float weight, const float* mask);

// Sets `weight` in a mask for a node and all below it.
RIG_EXPORT bool rig_mask_branch(float* mask, const RigModel* model, int32_t node, float weight);

// Computes the world matrices and the palettes. The functions below it need them. A rotation may have any length but 0.
RIG_EXPORT void rig_pose_update(RigPose* pose);

// Whether the pose keeps the rules of its profile: POSE_SINGULAR, SKIN_MIXED_ORIENTATION and NUMERIC_BUDGET.
RIG_EXPORT bool rig_pose_check(const RigPose* pose, RigError* error);

// A box that holds every vertex of a draw, or for RIG_NONE of all draws, found without skinning one. For a model
// without draws, it holds the origins of the scene's nodes.
RIG_EXPORT bool rig_pose_bounds(RigBounds* bounds, const RigPose* pose, int32_t draw);

// Whether a draw's matrices reflect it, so that its front faces are clockwise.
RIG_EXPORT bool rig_pose_is_mirrored(const RigPose* pose, int32_t draw);

// Writes a draw's vertices with their morphs added, for a shader to skin: 3, 3 and 4 floats for each vertex. Any array
// may be NULL. Directions are not normalised, and the tangents of a primitive without any are zero.
RIG_EXPORT bool rig_pose_morph(float* positions, float* normals, float* tangents, const RigPose* pose, int32_t draw);

// The same, then skinned into world space, with unit directions. `tangents` needs `normals`.
RIG_EXPORT bool rig_pose_skin(float* positions, float* normals, float* tangents, const RigPose* pose, int32_t draw);

// A step over the ground, in the frame that the model has before it: first move, then turn about +Y on the spot.
typedef struct RigStep {
    double x, z;
    double turn; // Radians, counting whole turns.
} RigStep;

// The step that a clip takes from one time to another; with `loop`, through every lap between. Zero without root keys.
RIG_EXPORT bool rig_root_motion(RigStep* step, const RigModel* model, int32_t clip, double start, double end,
                                bool loop);

#ifdef __cplusplus
}
#endif

#endif
