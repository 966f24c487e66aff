// The rest bounds and the collision triangles. The model is posed at rest again, to check them and its palettes.
#include "loader.h"

#include <math.h>

#include "../../reader/stored_rest.h"

bool rig_read_rest(Loader* loader) {
    RigModel* view = &loader->model->view;
    if (!rig_take(loader, BNDS, 2)) return false;
    memcpy(&view->rest_bounds, rows_of(loader, BNDS), sizeof view->rest_bounds);
    if (!has_section(loader, CVTX)) return true;
    int32_t vertices = 0, triangles = 0;
    for (int32_t draw = 0; draw < view->draw_count; draw++) {
        const RigPrimitive* primitive = &view->primitives[view->draws[draw].primitive];
        vertices += primitive->vertex_count;
        triangles += primitive->levels[0].count;
    }
    if (!rig_take(loader, CVTX, vertices) || !rig_take(loader, CIDX, triangles)) return false;
    view->collision = (RigCollision){rows_of(loader, CVTX), vertices, {rows_of(loader, CIDX), triangles}};
    return true;
}

// With nothing drawn, the rest bounds are those of the scene's nodes.
static bool check_origins(Loader* loader) {
    const RigModel* view = &loader->model->view;
    double low[3] = {0}, high[3] = {0}, largest = 0;
    for (int32_t node = 0; node < view->node_count; node++) {
        if (!view->nodes[node].in_scene) continue;
        const double* world = loader->rest_worlds + 12 * (size_t)node;
        bool first = largest == 0;
        for (int axis = 0; axis < 3; axis++) {
            double origin = world[4 * axis + 3];
            low[axis] = first ? origin : fmin(low[axis], origin);
            high[axis] = first ? origin : fmax(high[axis], origin);
        }
        for (int entry = 0; entry < 12; entry++) largest = fmax(fmax(largest, 1), fabs(world[entry]));
    }
    double slack = largest > 0 ? REST_SLACK * largest : 1e-30;
    bool near = true;
    for (int axis = 0; axis < 3; axis++) {
        near &= fabs(view->rest_bounds.min[axis] - low[axis]) <= slack;
        near &= fabs(view->rest_bounds.max[axis] - high[axis]) <= slack;
    }
    return rig_kernel_passed(loader, near ? NULL : "rest_bounds");
}

bool rig_check_rest(Loader* loader) {
    const RigStoredLayout* layout = &loader->layout;
    if (!layout->draws) return check_origins(loader);
    uint8_t* windings = SCRATCH(loader, uint8_t, layout->draws);
    if (!has_memory(loader, windings)) return false;
    float measured[6];
    RigFault fault = rig_check_stored_rest(
        measured, windings, layout, loader->rest_worlds, rows_of(loader, JOIN), rows_of(loader, IBMS),
        rows_of(loader, IBOX), rows_of(loader, BNDS), rows_of(loader, POSN), rows_of(loader, JNTS),
        rows_of(loader, WGTS), rows_of(loader, MPOS), rows_of(loader, NWGT), loader->weight_offsets,
        rows_of(loader, CVTX), count_of(loader, CVTX), loader->format->any_orientation, MAX_MAGNITUDE, SINGULAR_RATIO,
        REST_SLACK, &loader->model->heap);
    if (!rig_kernel_passed(loader, fault)) return false;
    if (!count_of(loader, CIDX)) return true;
    int64_t draw = rig_first_false_collision(layout, rows_of(loader, INDX), windings, rows_of(loader, CIDX),
                                             count_of(loader, CIDX));
    return REQUIRE(loader, draw < 0, "ARTIFACT_COLLISION", "the collision triangles of draw %d are not its triangles",
                   (int)draw);
}
