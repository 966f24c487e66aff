// Skins, and the rules that bind them.
#include "loader.h"

#include "../../reader/stored_skins.h"
#include "../../reader/stored_values.h"

static bool check_skins(Loader* loader, const RigSkin* skins) {
    const RigStoredLayout* layout = &loader->layout;
    int32_t* skeletons = SCRATCH(loader, int32_t, layout->skins);
    int32_t* last_skins = SCRATCH(loader, int32_t, layout->nodes);
    if (!has_memory(loader, true)) return false;
    for (size_t skin = 0; skin < layout->skins; skin++) skeletons[skin] = skins[skin].skeleton;
    RigFault fault = rig_check_stored_skins(last_skins, layout, rows_of(loader, JOIN), rows_of(loader, IBMS), skeletons,
                                            (const int32_t*)loader->model->places, MAX_MAGNITUDE, SINGULAR_RATIO);
    return rig_kernel_passed(loader, fault);
}

static bool measure_volumes(Loader* loader) {
    Model* model = loader->model;
    double* binds = KEPT(loader, double, loader->layout.joints);
    double* entries = KEPT(loader, double, loader->layout.joints);
    if (!has_memory(loader, true)) return false;
    for (size_t joint = 0; joint < loader->layout.joints; joint++) {
        double bind[MATRIX_SIZE];
        widen_matrix(bind, (const float*)rows_of(loader, IBMS) + MATRIX_SIZE * joint);
        binds[joint] = volume_of(bind);
        entries[joint] = binds[joint] * volume_of(loader->rest_worlds + MATRIX_SIZE * model->joint_nodes[joint]);
    }
    model->bind_volumes = binds;
    model->rest_volumes = entries;
    return true;
}

bool rig_read_skins(Loader* loader) {
    Model* model = loader->model;
    const RigStoredLayout* layout = &loader->layout;
    int64_t joints = (int64_t)layout->joints;
    uint8_t* drawn = SCRATCH(loader, uint8_t, layout->skins);
    RigSkin* skins = KEPT(loader, RigSkin, layout->skins);
    if (!has_memory(loader, true) || !rig_take(loader, JOIN, joints) ||
        !rig_kernel_passed(loader,
                           rig_check_stored_joints(drawn, layout, rows_of(loader, JOIN), rows_of(loader, JNTS))) ||
        !rig_take(loader, IBMS, joints) || !rig_take(loader, IBOX, joints))
        return false;
    model->joint_nodes = rows_of(loader, JOIN);
    model->inverse_binds = rows_of(loader, IBMS);
    size_t skin = 0;
    FOR_EACH(record, meta_list(loader, "skins")) {
        int32_t first = (int32_t)layout->skin_offsets[skin];
        skins[skin++] = (RigSkin){.name = json_string(record, "name"),
                                  .extras = json_source(record, "extras"),
                                  .first_joint = first,
                                  .joint_count = json_count(record, "joint_count", 0),
                                  .skeleton = json_count(record, "skeleton", RIG_NONE),
                                  .joint_nodes = model->joint_nodes + first,
                                  .inverse_binds = model->inverse_binds + first};
    }
    model->view.skins = skins;
    return check_skins(loader, skins) && measure_volumes(loader);
}
