// Boxes that hold every vertex of a pose, without skinning a vertex. A skinned vertex is a weighted mean of the places
// where its joints would each put it, so it lies within the box around its joints' posed boxes.
//
// Jim Arvo, "Transforming Axis-Aligned Bounding Boxes", Graphics Gems, 1990.
#include "pose.h"

enum { MOST_JOINTS = 1024 }; // In a skin.

// Relative to the terms that make a coordinate: the rounding of a float32 shader and of this file, and the most by
// which a vertex's weights may miss a sum of 1.
static const float PADDING = 32 * 0x1p-24F + 1e-5F;

typedef struct {
    Lanes low, high;
} Box;

static const Box EMPTY = {{INFINITY, INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, -INFINITY, 0}};

static inline void widen(Box* box, Lanes low, Lanes high) {
    box->low = lanes_min(box->low, low);
    box->high = lanes_max(box->high, high);
}

static Extent extent_of(Box box) {
    Extent extent;
    lanes_store(extent.centre, (box.low + box.high) / 2);
    lanes_store(extent.half, (box.high - box.low) / 2);
    return extent;
}

static Extent extent_around(const float* points, size_t count) {
    Box box = EMPTY;
    for (size_t i = 0; i < count; i++) widen(&box, lanes_from_three(points + 3 * i), lanes_from_three(points + 3 * i));
    return extent_of(box);
}

// `boxes` has an empty one for every joint, and is left so.
static bool find_influences(Reach* reach, Scratch* kept, Box* boxes, const RigPrimitive* primitive) {
    uint16_t found[MOST_JOINTS];
    size_t count = 0;
    for (size_t lane = 0; lane < RIG_INFLUENCES * (size_t)primitive->vertex_count; lane++) {
        if (!(primitive->weights[lane] > 0)) continue;
        Box* box = &boxes[primitive->joints[lane]];
        if (box->low[0] > box->high[0]) found[count++] = primitive->joints[lane];
        Lanes point = lanes_from_three(primitive->positions + 3 * (lane / RIG_INFLUENCES));
        widen(box, point, point);
    }
    uint16_t* joints = scratch_take(kept, count, sizeof *joints);
    Extent* influences = scratch_take(kept, count, sizeof *influences);
    if (!joints || !influences) return false;
    for (size_t i = 0; i < count; i++) {
        joints[i] = found[i];
        influences[i] = extent_of(boxes[found[i]]);
        boxes[found[i]] = EMPTY;
    }
    reach->joints = joints;
    reach->influences = influences;
    reach->joint_count = (int32_t)count;
    return true;
}

bool rig_prepare_reaches(Model* model, Scratch* scratch) {
    const RigModel* view = &model->view;
    size_t target_count = 0;
    for (int32_t i = 0; i < view->primitive_count; i++) target_count += (size_t)view->primitives[i].target_count;
    Reach* reaches = scratch_zeros(&model->kept, (size_t)view->primitive_count, sizeof *reaches);
    Extent* targets = scratch_take(&model->kept, target_count, sizeof *targets);
    Box* boxes = scratch_take(scratch, MOST_JOINTS, sizeof *boxes);
    if (!reaches || !targets || !boxes) return false;
    for (size_t joint = 0; joint < MOST_JOINTS; joint++) boxes[joint] = EMPTY;
    for (int32_t i = 0; i < view->primitive_count; i++) {
        const RigPrimitive* primitive = &view->primitives[i];
        size_t vertices = (size_t)primitive->vertex_count;
        reaches[i].whole = extent_around(primitive->positions, vertices);
        reaches[i].targets = targets;
        for (int32_t target = 0; target < primitive->target_count; target++)
            *targets++ = extent_around(primitive->morph_positions + 3 * vertices * target, vertices);
        if (primitive->weights && !find_influences(&reaches[i], &model->kept, boxes, primitive)) return false;
    }
    model->reaches = reaches;
    return true;
}

static inline void add_posed(Box* box, const RigMatrix* matrix, const Extent* extent, Lanes moved, Lanes spread) {
    Lanes columns[LANES];
    columns_from_rows(columns, lanes_at(matrix->m[0]), lanes_at(matrix->m[1]), lanes_at(matrix->m[2]));
    Lanes centre = lanes_at(extent->centre), half = lanes_at(extent->half) + spread;
    half += PADDING * (lanes_abs(centre) + half);
    const Lanes sizes[3] = {lanes_abs(columns[0]), lanes_abs(columns[1]), lanes_abs(columns[2])};
    Lanes middle = turned_by(columns, centre + moved) + columns[3];
    Lanes reach = turned_by(sizes, half) + PADDING * lanes_abs(columns[3]);
    widen(box, middle - reach, middle + reach);
}

static void add_draw(Box* box, const RigPose* pose, const RigDraw* draw) {
    const Reach* reach = &model_of(pose->model)->reaches[draw->primitive];
    const RigNode* node = &pose->model->nodes[draw->node];
    Lanes moved = {0}, spread = {0};
    for (int32_t target = 0; target < node->weight_count; target++) {
        float weight = pose->morph_weights[node->first_weight + target];
        Lanes shift = weight * lanes_at(reach->targets[target].centre);
        moved += shift;
        spread += fabsf(weight) * lanes_at(reach->targets[target].half) + PADDING * lanes_abs(shift);
    }
    const RigMatrix* matrices = matrices_of(pose, draw);
    if (draw->skin < 0) add_posed(box, matrices, &reach->whole, moved, spread);
    for (int32_t i = 0; draw->skin >= 0 && i < reach->joint_count; i++)
        add_posed(box, &matrices[reach->joints[i]], &reach->influences[i], moved, spread);
}

static Box around_origins(const RigPose* pose) {
    Box box = EMPTY;
    for (int32_t node = 0; node < pose->model->node_count; node++) {
        const RigMatrix* world = &pose->worlds[node];
        Lanes origin = {world->m[0][3], world->m[1][3], world->m[2][3], 0};
        if (pose->model->nodes[node].in_scene) widen(&box, origin, origin);
    }
    return box.low[0] > box.high[0] ? (Box){{0}, {0}} : box;
}

bool rig_pose_bounds(RigBounds* bounds, const RigPose* pose, int32_t draw) {
    const RigModel* model = pose->model;
    if (draw < RIG_NONE || draw >= model->draw_count) return false;
    Box box = model->draw_count ? EMPTY : around_origins(pose);
    int32_t first = draw == RIG_NONE ? 0 : draw, end = draw == RIG_NONE ? model->draw_count : draw + 1;
    for (int32_t each = first; each < end; each++) add_draw(&box, pose, &model->draws[each]);
    lanes_store_three(bounds->min, box.low);
    lanes_store_three(bounds->max, box.high);
    return true;
}
