// Each primitive's triangles: those of INDX, and those of the optional section LODS.
#include "loader.h"

#include <math.h>

static bool check_errors(Loader* loader, const float* errors, size_t levels) {
    bool finite = true, rising = true;
    for (size_t level = 1; level <= levels; level++) {
        finite &= isfinite(errors[level]) != 0;
        rising &= errors[level] >= errors[level - 1];
    }
    return REQUIRE(loader, finite, NOT_FINITE, "the error of a level is NaN or infinity") &&
           REQUIRE(loader, rising, MALFORMED, "the errors of the levels are negative, or fall");
}

// `left` is the words that follow the counts.
static bool check_counts(Loader* loader, const uint32_t* counts, size_t levels, size_t left) {
    const RigStoredLayout* layout = &loader->layout;
    uint64_t before = layout->triangles, sum = 0;
    for (size_t level = 0; level < levels; level++) {
        uint64_t total = 0;
        for (size_t i = 0; i < layout->primitives; i++, counts++) {
            if (!REQUIRE(loader, *counts >= 1 && *counts <= run_length(layout->triangle_offsets, i), MALFORMED,
                         "a level gives a primitive no triangle, or more than it has"))
                return false;
            total += *counts;
        }
        if (!REQUIRE(loader, total < before, MALFORMED, "a level has no fewer triangles than the one before it"))
            return false;
        sum += before = total;
    }
    return REQUIRE(loader, left == 3 * sum, MALFORMED, "section LODS does not have the triangles that it counts");
}

// `lists` has `levels` + 1 for each primitive.
static bool read_lists(Loader* loader, RigTriangles* lists, float* errors, size_t levels, Section section) {
    const uint32_t* words = section.data;
    size_t primitives = loader->layout.primitives, first_corner = 1 + levels * (1 + primitives);
    if (!REQUIRE(loader, section.rows >= first_corner, MALFORMED, "section LODS ends within its tables")) return false;
    const uint32_t *counts = words + 1 + levels, *corners = words + first_corner;
    memcpy(errors + 1, words + 1, levels * sizeof *errors);
    if (!check_errors(loader, errors, levels) || !check_counts(loader, counts, levels, section.rows - first_corner))
        return false;
    bool inside = true;
    for (size_t level = 1; level <= levels; level++) {
        for (size_t i = 0; i < primitives; i++, counts++) {
            lists[i * (levels + 1) + level] = (RigTriangles){corners, (int32_t)*counts};
            uint32_t vertices = (uint32_t)loader->primitives[i].vertex_count;
            for (const uint32_t* end = corners + 3 * (size_t)*counts; corners < end; corners++)
                inside &= *corners < vertices;
        }
    }
    return REQUIRE(loader, inside, BAD_INDEX, "a triangle of a level names a vertex past the end");
}

bool rig_read_levels(Loader* loader) {
    const RigStoredLayout* layout = &loader->layout;
    Section section;
    int64_t most_words = 1 + MAX_LEVELS * (1 + (int64_t)layout->primitives + 3 * (int64_t)layout->triangles);
    if (!rig_take_optional(loader, &section, "LODS", CODEC_PLANES, most_words)) return false;
    uint32_t levels = section.rows ? *(const uint32_t*)section.data : 0;
    if (!REQUIRE(loader, !section.rows || (levels >= 1 && levels <= MAX_LEVELS), MALFORMED,
                 "section LODS has %u levels, and may have from 1 to %d", levels, MAX_LEVELS))
        return false;
    RigTriangles* lists = KEPT(loader, RigTriangles, layout->primitives * (levels + 1));
    float* errors = KEPT(loader, float, levels + 1);
    if (!has_memory(loader, true)) return false;
    for (size_t i = 0; i < layout->primitives; i++) {
        const uint32_t* corners = (const uint32_t*)rows_of(loader, INDX) + 3 * layout->triangle_offsets[i];
        lists[i * (levels + 1)] = (RigTriangles){corners, (int32_t)run_length(layout->triangle_offsets, i)};
        loader->primitives[i].levels = &lists[i * (levels + 1)];
    }
    loader->model->view.level_count = (int32_t)levels + 1;
    loader->model->view.level_errors = errors;
    if (levels && !read_lists(loader, lists, errors, levels, section)) return false;
    errors[0] = (float)json_number(rig_json_member(meta_list(loader, "provenance"), "simplified"), "error", 0);
    return true;
}
