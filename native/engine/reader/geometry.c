// Triangles and vertex arrays.
#include "loader.h"

#include "../../reader/stored_geometry.h"

// The attribute bit that calls for each vertex section; 0 where it is always there.
static const int32_t BITS[SECTION_COUNT] = {[TANG] = HAS_TANGENTS, [UV_0] = HAS_UV0,        [UV_1] = HAS_UV1,
                                            [COLR] = HAS_COLORS,   [JNTS] = HAS_INFLUENCES, [WGTS] = HAS_INFLUENCES};

static bool read_triangles(Loader* loader) {
    if (!rig_take(loader, INDX, (int64_t)loader->layout.triangles)) return false;
    uint8_t* used = SCRATCH(loader, uint8_t, 3 * loader->layout.triangles);
    return has_memory(loader, used) &&
           rig_kernel_passed(loader, rig_check_stored_triangles(used, &loader->layout, rows_of(loader, INDX)));
}

static bool read_vertices(Loader* loader) {
    const RigStoredLayout* layout = &loader->layout;
    int32_t used = 0;
    for (size_t i = 0; i < layout->primitives; i++) used |= layout->attributes[i];
    for (SectionId id = POSN; id <= WGTS; id++)
        if ((used & BITS[id]) == BITS[id] && !rig_take(loader, id, (int64_t)layout->vertices)) return false;
    for (SectionId id = MPOS; id <= MTAN; id++)
        if ((id == MPOS || has_section(loader, id)) && !rig_take(loader, id, (int64_t)layout->deltas)) return false;
    compact_finish(&loader->compact);
    if (!layout->primitives) return true;
    RigFault fault = rig_check_stored_vertices(layout, rows_of(loader, POSN), rows_of(loader, NORM),
                                               rows_of(loader, TANG), rows_of(loader, UV_0), rows_of(loader, UV_1),
                                               rows_of(loader, COLR), rows_of(loader, JNTS), rows_of(loader, WGTS),
                                               rows_of(loader, MPOS), rows_of(loader, MNRM), rows_of(loader, MTAN),
                                               MAX_MAGNITUDE, UNIT_VECTOR_SLACK, STORED_WEIGHT_SLACK);
    return rig_kernel_passed(loader, fault);
}

// A primitive's rows of a section of vertices or deltas, or NULL.
static const void* own_rows(const Loader* loader, SectionId id, size_t primitive) {
    const int64_t* offsets = id >= MPOS ? loader->layout.morph_offsets : loader->layout.vertex_offsets;
    const char* rows = rows_of(loader, id);
    bool has = rows && run_length(offsets, primitive) && (loader->layout.attributes[primitive] & BITS[id]) == BITS[id];
    return has ? rows + offsets[primitive] * RIG_SECTIONS[id].row_bytes : NULL;
}

bool rig_read_geometry(Loader* loader) {
    if (!read_triangles(loader) || !read_vertices(loader)) return false;
    RigPrimitive* primitives = KEPT(loader, RigPrimitive, loader->layout.primitives);
    if (!has_memory(loader, primitives)) return false;
    const PrimitiveRow* rows = rows_of(loader, PRIM);
    for (size_t i = 0; i < loader->layout.primitives; i++) {
        primitives[i] = (RigPrimitive){.mesh = rows[i].mesh,
                                       .material = rows[i].material,
                                       .vertex_count = rows[i].vertices,
                                       .target_count = rows[i].targets,
                                       .positions = own_rows(loader, POSN, i),
                                       .normals = own_rows(loader, NORM, i),
                                       .tangents = own_rows(loader, TANG, i),
                                       .uv = {own_rows(loader, UV_0, i), own_rows(loader, UV_1, i)},
                                       .colors = own_rows(loader, COLR, i),
                                       .joints = own_rows(loader, JNTS, i),
                                       .weights = own_rows(loader, WGTS, i),
                                       .morph_positions = own_rows(loader, MPOS, i),
                                       .morph_normals = own_rows(loader, MNRM, i),
                                       .morph_tangents = own_rows(loader, MTAN, i)};
    }
    FOR_EACH(extras, meta_list(loader, "primitive_extras")) {
        int64_t owner = rig_index_of_key(extras->key, loader->layout.primitives);
        if (!REQUIRE(loader, owner >= 0, BAD_INDEX, "extras belong to no primitive")) return false;
        primitives[owner].extras = extras->source;
    }
    loader->model->view.primitives = loader->primitives = primitives;
    return true;
}
