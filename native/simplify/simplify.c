#include "simplify.h"

#include "collapse.h"
#include "gauge.h"
#include "queue.h"

enum {
    WATCHED = 4,      // Blocks of poses that a point remembers having failed in.
    MOST_BLOCKS = 32, // In which a collapse is tried.
    RETRIES = 4,      // Rounds after which what is taken back stays so.
};
static const float LENGTH_COST = 0.01F; // Short ways go first, which keeps triangles even where the surface is flat.
static const float SLIGHT = 0.15F;      // Of the limit: a cost so small that no cheaper collapse is looked for.
static const float SAFE = 0.35F;        // Of the limit: an error so small that the collapse is not probed at once.

typedef struct {
    Reduction reduction;
    Prober prober;
    Gauge gauge;
    Queue queue;
    Collapse* collapse;
    Pile moves, pending;
    int32_t* targets; // By point: its cheapest; NONE if that has to be found again.
    int32_t* watched; // (points, WATCHED), the latest first.
    size_t leading;
    float limit;
} Simplifier;

static void reconsider(Simplifier* simplifier, int32_t point, float cost) {
    simplifier->targets[point] = NONE;
    if (simplifier->reduction.ended_by[point] == NONE) queue_add(&simplifier->queue, (Waiting){cost, point});
}

static void reconsider_step(Simplifier* simplifier, int32_t step, float cost) {
    const Reduction* reduction = &simplifier->reduction;
    const Step* made = step_at(reduction, step);
    const Change* changes = changes_of(reduction, made);
    for (const Change* change = changes; change < changes + made->changes; change++) {
        for (int k = 0; k < 3; k++) reconsider(simplifier, reduction->mesh->point_of[change->corners[k]], cost);
    }
}

// Finds the point's cheapest target, or a slight one. The cost is infinite if it has none.
static float weigh(Simplifier* simplifier, const Fan* fan) {
    float least = INFINITY, limit = simplifier->limit;
    for (size_t at = 0; at < fan->targets && least > SLIGHT * limit; at++) {
        Collapse* collapse = simplifier->collapse;
        if (!collapse_plan(collapse, &simplifier->reduction, fan, fan->ring[at], limit)) continue;
        float extra = LENGTH_COST * collapse->length, bound = least - extra < limit ? least - extra : limit;
        float error = bound < 0 ? INFINITY : collapse_error(collapse, &simplifier->reduction, bound);
        if (!(error <= bound && error + extra < least)) continue;
        least = error + extra;
        simplifier->targets[fan->point] = fan->ring[at];
    }
    return least;
}

// Beyond the first: the leading blocks, and those in which anything near the point has failed. Returns their count.
static size_t list_blocks(int32_t blocks[MOST_BLOCKS], const Simplifier* simplifier, const Fan* fan) {
    size_t count = 0;
    for (size_t at = 0; at <= fan->neighbours; at++) {
        const int32_t* watched = simplifier->watched + WATCHED * (size_t)(at ? fan->ring[at - 1] : fan->point);
        for (size_t lane = 0; lane < WATCHED && watched[lane] != NONE && count < MOST_BLOCKS / 2; lane++) {
            size_t known = 0;
            while (known < count && blocks[known] != watched[lane]) known++;
            if (known == count) blocks[count++] = watched[lane];
        }
    }
    for (size_t block = 1; block < simplifier->leading && count < MOST_BLOCKS; block++) blocks[count++] = block;
    return count;
}

static bool try_collapse(Simplifier* simplifier, const Fan* fan, int32_t target, float cost) {
    Reduction* reduction = &simplifier->reduction;
    Collapse* collapse = simplifier->collapse;
    float limit = simplifier->limit;
    if (!collapse_plan(collapse, reduction, fan, target, limit)) return false;
    bool weighed = target == simplifier->targets[fan->point];
    if (!weighed && !(collapse_error(collapse, reduction, limit) <= limit)) return false;
    if (!collapse_make(collapse, reduction, &simplifier->moves)) return false;
    bool is_watched = simplifier->watched[WATCHED * (size_t)fan->point] != NONE;
    if (weighed && cost < SAFE * limit && !fan->on_border && !fan->on_seam && !is_watched) return true;

    int32_t blocks[MOST_BLOCKS];
    size_t block_count = list_blocks(blocks, simplifier, fan);
    Pile* probes = &simplifier->prober.probes;
    probe_moved_vertices(&simplifier->prober);
    if (gauge_passes(&simplifier->gauge, probes->items, probes->count, blocks, block_count, limit)) {
        probe_step(&simplifier->prober);
        if (gauge_passes(&simplifier->gauge, probes->items, probes->count, blocks, block_count, limit)) return true;
    }
    reduction_cancel(reduction);
    return false;
}

// A point whose surroundings have changed is weighed again only when its turn comes, since costs seldom fall.
static void collapse_all(Simplifier* simplifier) {
    Reduction* reduction = &simplifier->reduction;
    Queue* queue = &simplifier->queue;
    while (queue->count && !reduction->scratch.failed) {
        Waiting next = queue_next(queue);
        Fan fan;
        if (!fan_around(&fan, reduction, next.point)) continue;
        if (simplifier->targets[next.point] == NONE) {
            next.cost = weigh(simplifier, &fan);
            if (next.cost < INFINITY) queue_add(queue, next);
            continue;
        }
        int32_t cheapest = simplifier->targets[next.point];
        bool made = try_collapse(simplifier, &fan, cheapest, next.cost);
        for (size_t at = 0; !made && at < fan.targets; at++) {
            made = fan.ring[at] != cheapest && try_collapse(simplifier, &fan, fan.ring[at], next.cost);
        }
        if (made) reconsider_step(simplifier, (int32_t)reduction->steps.count - 1, next.cost);
    }
}

static void watch(Simplifier* simplifier, int32_t point, int32_t block) {
    int32_t* watched = simplifier->watched + WATCHED * (size_t)point;
    size_t at = 0;
    while (at + 1 < WATCHED && watched[at] != block) at++;
    memmove(watched + 1, watched, at * sizeof(int32_t));
    watched[0] = block;
}

// Takes back a step that fails in a block of poses, after every later one that stands on it.
static void take_back(Simplifier* simplifier, int32_t failed, int32_t block) {
    Reduction* reduction = &simplifier->reduction;
    Pile* pending = &simplifier->pending;
    pending->count = 0;
    for (int32_t step = failed; step != NONE && pile_reserve(pending, 1, sizeof(int32_t), &reduction->scratch);) {
        int32_t obstacle = reduction_obstacle(reduction, step);
        if (obstacle != NONE) {
            ((int32_t*)pending->items)[pending->count++] = step;
            step = obstacle;
            continue;
        }
        reduction_undo(reduction, step);
        reconsider_step(simplifier, step, 0);
        watch(simplifier, step_at(reduction, step)->point, block);
        watch(simplifier, step_at(reduction, step)->target, block);
        step = pending->count ? ((int32_t*)pending->items)[--pending->count] : NONE;
    }
}

// The latest step that a probe's distance can be due to. A probe is only on a triangle that some step has changed.
static int32_t step_behind(const Reduction* reduction, const Probe* probe) {
    const int32_t* last = reduction->last_step;
    int32_t later = last[probe->near[0]] > last[probe->near[1]] ? last[probe->near[0]] : last[probe->near[1]];
    return probe->is_on_full && later != NONE ? later : last[probe->own];
}

// Measures what has changed in all poses, raising `error`, and takes back what fails. True if nothing does.
static bool holds_in_all_poses(Simplifier* simplifier, float* error) {
    Reduction* reduction = &simplifier->reduction;
    probe_changes(&simplifier->prober);
    Probe* probes = simplifier->prober.probes.items;
    size_t count = simplifier->prober.probes.count, failures = 0;
    *error = gauge_measure(&simplifier->gauge, probes, count, *error, simplifier->limit);
    // From here on a failed probe names its step in place of its triangle.
    for (size_t at = 0; at < count; at++) {
        if (probes[at].square <= simplifier->limit * simplifier->limit) continue;
        probes[failures] = probes[at];
        probes[failures++].own = step_behind(reduction, &probes[at]);
    }
    for (size_t at = 0; at < failures; at++) {
        int32_t step = probes[at].own;
        if (reduction->ended_by[step_at(reduction, step)->point] == step) take_back(simplifier, step, probes[at].block);
    }
    return !failures;
}

static float simplify_to(Simplifier* simplifier, float limit) {
    Reduction* reduction = &simplifier->reduction;
    simplifier->limit = simplifier->prober.limit = limit;
    for (int32_t point = 0; point < (int32_t)reduction->mesh->points; point++) reconsider(simplifier, point, 0);
    prober_forget(&simplifier->prober);
    float error = 0;
    for (size_t round = 0; !reduction->scratch.failed; round++) {
        if (round <= RETRIES) collapse_all(simplifier);
        if (holds_in_all_poses(simplifier, &error)) break;
    }
    return error;
}

RigStatus rig_simplify(int32_t* kept, double* errors, const RigPosedMesh* mesh, const double* limits, size_t levels,
                       size_t leading) {
    Simplifier simplifier = {.leading = leading < mesh->blocks ? leading : mesh->blocks};
    Reduction* reduction = &simplifier.reduction;
    Scratch* scratch = &reduction->scratch;
    if (reduction_start(reduction, mesh)) {
        prober_start(&simplifier.prober, reduction);
        gauge_start(&simplifier.gauge, reduction);
        simplifier.queue = queue_take(scratch, mesh->points);
        simplifier.collapse = scratch_take(scratch, 1, sizeof(Collapse));
        simplifier.targets = scratch_nones(scratch, mesh->points);
        simplifier.watched = scratch_nones(scratch, WATCHED * mesh->points);
    }
    for (size_t level = 0; level < levels && !scratch->failed; level++) {
        errors[level] = simplify_to(&simplifier, (float)limits[level]);
        memcpy(kept + 3 * mesh->triangles * level, reduction->left.corners, 3 * mesh->triangles * sizeof(int32_t));
    }
    free(simplifier.prober.probes.items);
    free(simplifier.moves.items);
    free(simplifier.pending.items);
    return reduction_finish(reduction);
}
