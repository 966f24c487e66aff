// Meshes, primitives and draws.
#include "loader.h"

#include "../../reader/stored_tables.h"

_Static_assert(sizeof(RigDraw) == sizeof(DrawRow), "The section is the view.");

// Gives the number of draws that the nodes call for.
static bool check_primitives(Loader* loader, int64_t* draws, const int32_t* columns) {
    const RigModel* view = &loader->model->view;
    int64_t* mesh_offsets = SCRATCH(loader, int64_t, (size_t)view->mesh_count + 1);
    uint8_t* held = SCRATCH(loader, uint8_t, view->mesh_count);
    if (!has_memory(loader, columns)) return false;
    loader->mesh_offsets = mesh_offsets;
    RigFault fault =
        rig_check_stored_primitives(mesh_offsets, draws, held, columns, count_of(loader, PRIM), loader->mesh_targets,
                                    view->mesh_count, loader->node_meshes, view->node_count, view->material_count);
    return rig_kernel_passed(loader, fault) &&
           REQUIRE(loader, *draws <= MAX_DRAWS, OVER_LIMIT, "there are more than %d draws", MAX_DRAWS);
}

static bool check_draws(Loader* loader, const int32_t* draw_columns, const int32_t* primitive_columns) {
    const RigModel* view = &loader->model->view;
    uint8_t* skinned = SCRATCH(loader, uint8_t, count_of(loader, PRIM));
    if (!has_memory(loader, draw_columns)) return false;
    RigFault fault =
        rig_check_stored_draws(skinned, draw_columns, count_of(loader, DRAW), primitive_columns, count_of(loader, PRIM),
                               loader->mesh_offsets, loader->node_meshes, view->node_count, view->skin_count,
                               MAX_DRAWN_VERTICES, MAX_DRAWN_TRIANGLES, MAX_DRAWN_MORPH_DELTAS);
    return rig_kernel_passed(loader, fault);
}

// The checked tables, as the later kernels take them.
static bool lay_out(Loader* loader, const int32_t* draw_columns, const int32_t* primitive_columns) {
    const RigModel* view = &loader->model->view;
    size_t count = count_of(loader, PRIM), draws = count_of(loader, DRAW), skin = 0;
    int64_t* vertices = SCRATCH(loader, int64_t, count + 1);
    int64_t* triangles = SCRATCH(loader, int64_t, count + 1);
    int64_t* deltas = SCRATCH(loader, int64_t, count + 1);
    int64_t* joints = SCRATCH(loader, int64_t, (size_t)view->skin_count + 1);
    if (!has_memory(loader, true)) return false;
    const PrimitiveRow* rows = rows_of(loader, PRIM);
    for (size_t i = 0; i < count; i++) {
        vertices[i + 1] = vertices[i] + rows[i].vertices;
        triangles[i + 1] = triangles[i] + rows[i].triangles;
        deltas[i + 1] = deltas[i] + (int64_t)rows[i].vertices * rows[i].targets;
    }
    FOR_EACH(record, meta_list(loader, "skins")) {
        joints[skin + 1] = joints[skin] + json_count(record, "joint_count", 0);
        skin++;
    }
    loader->layout = (RigStoredLayout){.attributes = primitive_columns + 2 * count,
                                       .vertex_offsets = vertices,
                                       .triangle_offsets = triangles,
                                       .morph_offsets = deltas,
                                       .skin_offsets = joints,
                                       .draw_nodes = draw_columns,
                                       .draw_primitives = draw_columns + draws,
                                       .draw_skins = draw_columns + 2 * draws,
                                       .primitives = count,
                                       .vertices = (size_t)vertices[count],
                                       .triangles = (size_t)triangles[count],
                                       .deltas = (size_t)deltas[count],
                                       .skins = skin,
                                       .joints = (size_t)joints[skin],
                                       .draws = draws,
                                       .nodes = (size_t)view->node_count};
    return true;
}

static bool publish_tables(Loader* loader) {
    RigModel* view = &loader->model->view;
    RigMesh* meshes = KEPT(loader, RigMesh, view->mesh_count);
    if (!has_memory(loader, true)) return false;
    size_t mesh = 0;
    FOR_EACH(record, meta_list(loader, "meshes")) {
        meshes[mesh] =
            (RigMesh){json_string(record, "name"), json_source(record, "extras"), (int32_t)loader->mesh_offsets[mesh],
                      (int32_t)run_length(loader->mesh_offsets, mesh), loader->mesh_targets[mesh]};
        mesh++;
    }
    view->meshes = meshes;
    view->draws = rows_of(loader, DRAW);
    view->draw_count = (int32_t)count_of(loader, DRAW);
    view->primitive_count = (int32_t)count_of(loader, PRIM);
    return true;
}

bool rig_read_tables(Loader* loader) {
    if (!rig_take_at_most(loader, PRIM, MAX_DRAWS)) return false;
    const int32_t* primitives = rig_columns_of(loader, PRIM);
    int64_t needed = 0;
    if (!check_primitives(loader, &needed, primitives) || !rig_take(loader, DRAW, needed)) return false;
    const int32_t* draws = rig_columns_of(loader, DRAW);
    return check_draws(loader, draws, primitives) && lay_out(loader, draws, primitives) && publish_tables(loader);
}
