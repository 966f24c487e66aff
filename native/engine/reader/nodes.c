// The node hierarchy.
#include "loader.h"

#include "../../reader/stored_nodes.h"

// Gives each node its mesh's count of morph targets, and so its run of the morph weights.
static bool count_weights(Loader* loader) {
    const RigModel* view = &loader->model->view;
    const NodeRow* links = rows_of(loader, NODE);
    int32_t* mesh_targets = SCRATCH(loader, int32_t, view->mesh_count);
    int32_t* node_targets = SCRATCH(loader, int32_t, view->node_count);
    int64_t* offsets = SCRATCH(loader, int64_t, (size_t)view->node_count + 1);
    if (!has_memory(loader, true)) return false;
    loader->mesh_targets = mesh_targets;
    loader->node_targets = node_targets;
    loader->weight_offsets = offsets;
    FOR_EACH(mesh, meta_list(loader, "meshes")) *mesh_targets++ = json_count(mesh, "target_count", 0);
    for (int32_t node = 0; node < view->node_count; node++) {
        NodeRow own = links[node];
        if (!REQUIRE(loader, own.parent >= -1 && own.parent < view->node_count, BAD_INDEX,
                     "the parent of node %d is out of range", node) ||
            !REQUIRE(loader, own.mesh >= -1 && own.mesh < view->mesh_count, BAD_INDEX,
                     "the mesh of node %d is out of range", node))
            return false;
        node_targets[node] = own.mesh < 0 ? 0 : loader->mesh_targets[own.mesh];
        offsets[node + 1] = offsets[node] + node_targets[node];
    }
    return true;
}

static bool check_hierarchy(Loader* loader) {
    Model* model = loader->model;
    size_t count = (size_t)model->view.node_count;
    const int32_t* parents = rig_columns_of(loader, NODE);
    double* worlds = SCRATCH(loader, double, 12 * count);
    TreePlace* places = KEPT(loader, TreePlace, count);
    int32_t* order = SCRATCH(loader, int32_t, count);
    if (!has_memory(loader, parents)) return false;
    loader->node_meshes = parents + count;
    loader->rest_worlds = worlds;
    model->places = places;
    loader->node_order = order;
    RigFault fault =
        rig_check_stored_nodes(worlds, (int32_t*)places, order, parents, loader->node_meshes, rows_of(loader, NTRS),
                               count, rows_of(loader, NWGT), count_of(loader, NWGT), rows_of(loader, ROOT),
                               count_of(loader, ROOT), MAX_MAGNITUDE, UNIT_ROTATION_SLACK);
    return rig_kernel_passed(loader, fault);
}

static RigTransform transform_of(const TransformRow* row) {
    RigTransform local = {{0}, {0}, {0}};
    memcpy(local.translation, row->translation, sizeof row->translation);
    memcpy(local.rotation, row->rotation, sizeof row->rotation);
    memcpy(local.scale, row->scale, sizeof row->scale);
    return local;
}

static bool publish_nodes(Loader* loader) {
    RigModel* view = &loader->model->view;
    RigNode* nodes = KEPT(loader, RigNode, view->node_count);
    RigTransform* locals = KEPT(loader, RigTransform, view->node_count);
    if (!has_memory(loader, true)) return false;
    const NodeRow* links = rows_of(loader, NODE);
    const TransformRow* rows = rows_of(loader, NTRS);
    size_t node = 0;
    FOR_EACH(name, meta_list(loader, "node_names")) {
        nodes[node] = (RigNode){.parent = links[node].parent,
                                .mesh = links[node].mesh,
                                .first_weight = (int32_t)loader->weight_offsets[node],
                                .weight_count = loader->node_targets[node],
                                .in_scene = loader->model->places[node].scene};
        if (name->kind == JSON_STRING) nodes[node].name = name->string;
        locals[node] = transform_of(&rows[node]);
        node++;
    }
    FOR_EACH(extras, meta_list(loader, "node_extras")) {
        int64_t owner = rig_index_of_key(extras->key, node);
        if (!REQUIRE(loader, owner >= 0, BAD_INDEX, "extras belong to no node")) return false;
        nodes[owner].extras = extras->source;
    }
    view->nodes = nodes;
    view->rest_locals = locals;
    view->rest_weights = rows_of(loader, NWGT);
    view->weight_count = (int32_t)count_of(loader, NWGT);
    return true;
}

bool rig_read_nodes(Loader* loader) {
    int32_t count = loader->model->view.node_count;
    return rig_take(loader, NODE, count) && count_weights(loader) && rig_take(loader, NTRS, count) &&
           rig_take(loader, NWGT, loader->weight_offsets[count]) && rig_take_at_most(loader, ROOT, count) &&
           check_hierarchy(loader) && publish_nodes(loader);
}
