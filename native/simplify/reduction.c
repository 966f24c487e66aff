#include "reduction.h"

static void set_corners(Triangles* set, const RigPosedMesh* mesh, int32_t triangle, const int32_t corners[3]) {
    for (int k = 0; k < 3; k++) {
        set->corners[3 * triangle + k] = corners[k];
        lists_move(&set->fans, 3 * triangle + k, corners[0] == NONE ? NONE : mesh->point_of[corners[k]]);
    }
}

static void link_kin(Reduction* reduction) {
    const RigPosedMesh* mesh = reduction->mesh;
    for (int32_t vertex = 0; vertex < (int32_t)mesh->vertices; vertex++) {
        int32_t first = mesh->kin_of[vertex];
        bool related = first < vertex && reduction->kin_of[first] == first;
        related = related && mesh->point_of[first] == mesh->point_of[vertex];
        related = related && mesh->primitive_of[first] == mesh->primitive_of[vertex];
        reduction->kin_of[vertex] = related ? first : vertex;
        if (!related) continue;
        reduction->next_kin[vertex] = reduction->next_kin[first];
        reduction->next_kin[first] = vertex;
    }
}

static void add_triangle(Reduction* reduction, int32_t triangle) {
    const RigPosedMesh* mesh = reduction->mesh;
    const int32_t* corners = mesh->corners + 3 * triangle;
    int32_t a = mesh->point_of[corners[0]], b = mesh->point_of[corners[1]], c = mesh->point_of[corners[2]];
    if (a == b || b == c || c == a) return;
    set_corners(&reduction->full, mesh, triangle, corners);
    set_corners(&reduction->left, mesh, triangle, corners);
    lists_move(&reduction->samples, (int32_t)mesh->vertices + triangle, triangle);
    for (int k = 0; k < 3; k++) {
        int32_t kin = reduction->kin_of[corners[k]];
        if (reduction->first_use[kin] != NONE) continue;
        reduction->first_use[kin] = triangle;
        lists_move(&reduction->samples, kin, triangle);
    }
}

static Triangles take_triangles(Scratch* scratch, const RigPosedMesh* mesh) {
    int32_t* corners = scratch_nones(scratch, 3 * mesh->triangles);
    return (Triangles){corners, lists_take(scratch, mesh->points, 3 * mesh->triangles)};
}

bool reduction_start(Reduction* reduction, const RigPosedMesh* mesh) {
    *reduction = (Reduction){.mesh = mesh};
    Scratch* scratch = &reduction->scratch;
    reduction->full = take_triangles(scratch, mesh);
    reduction->left = take_triangles(scratch, mesh);
    reduction->samples = lists_take(scratch, mesh->triangles, mesh->vertices + mesh->triangles);
    reduction->kin_of = scratch_nones(scratch, mesh->vertices);
    reduction->next_kin = scratch_nones(scratch, mesh->vertices);
    reduction->first_use = scratch_nones(scratch, mesh->vertices);
    reduction->last_step = scratch_nones(scratch, mesh->triangles);
    reduction->ended_by = scratch_nones(scratch, mesh->points);
    reduction->leading = scratch_take(scratch, mesh->points, sizeof(Places));
    if (scratch->failed) return false;
    link_kin(reduction);
    for (int32_t triangle = 0; triangle < (int32_t)mesh->triangles; triangle++) add_triangle(reduction, triangle);
    for (int32_t point = 0; point < (int32_t)mesh->points; point++) {
        reduction->leading[point] = posed_point(mesh, point, 0);
    }
    return true;
}

RigStatus reduction_finish(Reduction* reduction) {
    free(reduction->steps.items);
    free(reduction->changes.items);
    free(reduction->moves.items);
    return scratch_finish(&reduction->scratch);
}

Places posed_point(const RigPosedMesh* mesh, int32_t point, size_t block) {
    const float* position = mesh->positions + 3 * (size_t)point;
    Places own = {eight_of(position[0]), eight_of(position[1]), eight_of(position[2])};
    const Eight* morph_weights = (const Eight*)mesh->morph_weights + block * mesh->targets;
    for (int64_t delta = mesh->delta_starts[point]; delta < mesh->delta_starts[point + 1]; delta++) {
        const float* move = mesh->delta_moves + 3 * delta;
        Places moves = {eight_of(move[0]), eight_of(move[1]), eight_of(move[2])};
        own = places_step(own, moves, morph_weights[mesh->delta_targets[delta]]);
    }
    Places posed = {eight_of(0), eight_of(0), eight_of(0)};
    for (size_t lane = RIG_INFLUENCES * (size_t)point; lane < RIG_INFLUENCES * ((size_t)point + 1); lane++) {
        if (mesh->weights[lane] == 0) continue;
        const Eight* m = (const Eight*)mesh->palettes + 12 * (block * mesh->matrices + (size_t)mesh->slots[lane]);
        Places moved = {m[0] * own.x + m[1] * own.y + m[2] * own.z + m[3],
                        m[4] * own.x + m[5] * own.y + m[6] * own.z + m[7],
                        m[8] * own.x + m[9] * own.y + m[10] * own.z + m[11]};
        posed = places_step(posed, moved, eight_of(mesh->weights[lane]));
    }
    return posed;
}

bool reduction_step(Reduction* reduction, int32_t point, int32_t target, const Change* changes, size_t change_count,
                    const Move* moves, size_t move_count) {
    Scratch* scratch = &reduction->scratch;
    if (!pile_reserve(&reduction->steps, 1, sizeof(Step), scratch)) return false;
    if (!pile_reserve(&reduction->changes, change_count, sizeof(Change), scratch)) return false;
    if (!pile_reserve(&reduction->moves, move_count, sizeof(Move), scratch)) return false;
    int32_t step = (int32_t)reduction->steps.count++;
    ((Step*)reduction->steps.items)[step] =
        (Step){point, target, reduction->changes.count, change_count, reduction->moves.count, move_count};
    reduction->ended_by[point] = step;
    for (const Change* change = changes; change < changes + change_count; change++) {
        int32_t triangle = change->triangle;
        const int32_t* old = reduction->left.corners + 3 * triangle;
        ((Change*)reduction->changes.items)[reduction->changes.count++] =
            (Change){triangle, {old[0], old[1], old[2]}, reduction->last_step[triangle]};
        reduction->last_step[triangle] = step;
        set_corners(&reduction->left, reduction->mesh, triangle, change->corners);
    }
    for (size_t at = 0; at < move_count; at++) {
        int32_t sample = moves[at].sample;
        ((Move*)reduction->moves.items)[reduction->moves.count++] = (Move){sample, reduction->samples.owner[sample]};
        lists_move(&reduction->samples, sample, moves[at].home);
    }
    return true;
}

int32_t reduction_obstacle(const Reduction* reduction, int32_t step) {
    const Step* made = step_at(reduction, step);
    const Change* changes = changes_of(reduction, made);
    for (const Change* change = changes; change < changes + made->changes; change++) {
        if (reduction->last_step[change->triangle] != step) return reduction->last_step[change->triangle];
        // A triangle that has gone may have a point that no remaining one of the step has.
        for (int k = 0; k < 3; k++) {
            int32_t ending = reduction->ended_by[reduction->mesh->point_of[change->corners[k]]];
            if (ending != NONE && ending != step) return ending;
        }
    }
    return NONE;
}

void reduction_undo(Reduction* reduction, int32_t step) {
    const Step* made = step_at(reduction, step);
    const Change* changes = changes_of(reduction, made);
    for (const Change* change = changes; change < changes + made->changes; change++) {
        set_corners(&reduction->left, reduction->mesh, change->triangle, change->corners);
        reduction->last_step[change->triangle] = change->step;
    }
    for (int32_t at = made->first_move; at < made->first_move + made->moves; at++) {
        const Move* move = (const Move*)reduction->moves.items + at;
        lists_move(&reduction->samples, move->sample, move->home);
    }
    reduction->ended_by[made->point] = NONE;
}

void reduction_cancel(Reduction* reduction) {
    int32_t step = (int32_t)--reduction->steps.count;
    reduction_undo(reduction, step);
    reduction->changes.count = (size_t)step_at(reduction, step)->first_change;
    reduction->moves.count = (size_t)step_at(reduction, step)->first_move;
}
