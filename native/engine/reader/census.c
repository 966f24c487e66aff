// Counts the model again and holds the stored census to the result.
#include "loader.h"

#include "../../reader/stored_census.h"

// As rig_count_stored gives them.
enum { DRAWN_VERTICES, DRAWN_TRIANGLES, MORPHING, SKINNED, EXTENDED, PALETTE, LARGEST_SKIN, INFLUENCES, COUNTS };
// Logical GPU bytes, as in formats/limits.py.
enum { VERTEX_BYTES = 48, INDEX_BYTES = 4, INFLUENCE_BYTES = 32, EXTRA_VERTEX_BYTES = 24, INSTANCE_BYTES = 112 };
enum { MATERIAL_BYTES = 256, PALETTE_MATRIX_BYTES = 64, TEXEL_BYTES = 4 };

typedef struct {
    const char* key;
    int64_t value;
} Count;

static int64_t texels_with_mips(int64_t width, int64_t height) {
    int64_t texels = width * height;
    while (width > 1 || height > 1) {
        width = width > 1 ? width / 2 : 1;
        height = height > 1 ? height / 2 : 1;
        texels += width * height;
    }
    return texels;
}

static int64_t gpu_bytes(const Loader* loader, const int64_t* counts, int64_t texture_bytes) {
    const RigModel* view = &loader->model->view;
    if (!view->draw_count) return 0;
    int64_t vertices = (int64_t)loader->layout.vertices, triangles = (int64_t)loader->layout.triangles;
    return VERTEX_BYTES * (2 * vertices + counts[MORPHING]) + INFLUENCE_BYTES * counts[SKINNED] +
           EXTRA_VERTEX_BYTES * counts[EXTENDED] + triangles * 2 * 3 * INDEX_BYTES +
           INSTANCE_BYTES * (int64_t)view->draw_count + MATERIAL_BYTES * ((int64_t)view->material_count + 1) +
           PALETTE_MATRIX_BYTES * (int64_t)loader->format->palette_matrices + texture_bytes;
}

static bool check_count(Loader* loader, const Json* census, Count actual) {
    const Json* stored = rig_json_member(census, actual.key);
    return REQUIRE(loader, stored && stored->kind == JSON_NUMBER && stored->whole, MALFORMED,
                   "the census has no whole number of %s", actual.key) &&
           REQUIRE(loader, stored->number == (double)actual.value, "ARTIFACT_CENSUS",
                   "the census gives %.0f %s, not %.0f", stored->number, actual.key, (double)actual.value);
}

bool rig_check_census(Loader* loader) {
    const RigModel* view = &loader->model->view;
    int64_t counts[COUNTS], targets = 0, longest_side = 0, texture_bytes = 0;
    rig_count_stored(counts, &loader->layout, rows_of(loader, WGTS));
    for (int32_t mesh = 0; mesh < view->mesh_count; mesh++) targets += view->meshes[mesh].target_count;
    for (const RigImage* image = view->images; image < view->images + view->image_count; image++) {
        if (image->width > longest_side) longest_side = image->width;
        if (image->height > longest_side) longest_side = image->height;
        texture_bytes += TEXEL_BYTES * texels_with_mips(image->width, image->height);
    }
    const Count actual[] = {
        {"nodes", view->node_count},
        {"meshes", view->mesh_count},
        {"primitives", view->primitive_count},
        {"draws", view->draw_count},
        {"vertices", (int64_t)loader->layout.vertices},
        {"triangles", (int64_t)loader->layout.triangles},
        {"drawn_vertices", counts[DRAWN_VERTICES]},
        {"drawn_triangles", counts[DRAWN_TRIANGLES]},
        {"morph_targets", targets},
        {"skins", view->skin_count},
        {"joints", view->joint_count},
        {"largest_skin", counts[LARGEST_SKIN]},
        {"influences", counts[INFLUENCES]},
        {"palette_matrices", counts[PALETTE]},
        {"clips", view->clip_count},
        {"tracks", (int64_t)count_of(loader, TRAK)},
        {"keys", loader->keys},
        {"materials", view->material_count},
        {"textures", view->image_count},
        {"largest_texture", longest_side},
        {"texture_bytes", texture_bytes},
        {"collision_triangles", view->collision.triangles.count},
        {"gpu_bytes", gpu_bytes(loader, counts, texture_bytes)},
    };
    const Json* census = meta_list(loader, "census");
    for (size_t i = 0; i < sizeof actual / sizeof *actual; i++)
        if (!check_count(loader, census, actual[i])) return false;
    return true;
}
