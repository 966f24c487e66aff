// engine FILE RUNS   Times the C runtime on one artifact, in seconds of this thread's processor time, as JSON.
#define _POSIX_C_SOURCE 200809L
#include <rig.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FRAMES = 600, FRAMES_A_SECOND = 60 }; // For each clip, as in engine.py.
enum { LOADS = 10, ARENA_BYTES = 64 << 20 };

typedef struct {
    const RigModel* model;
    RigPose *pose, *other;
    float *positions, *normals;
} Bench;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void play(Bench* bench, int32_t clip, int frame) {
    rig_pose_sample(bench->pose, clip, (frame + 0.381) / FRAMES_A_SECOND, true);
    rig_pose_update(bench->pose);
}

static void jump(Bench* bench, int32_t clip, int frame) { play(bench, clip, frame * 7919 % FRAMES); }

static void blend(Bench* bench, int32_t clip, int frame) {
    rig_pose_sample(bench->other, (clip + 1) % bench->model->clip_count, (frame + 0.381) / FRAMES_A_SECOND, true);
    rig_pose_sample(bench->pose, clip, (frame + 0.381) / FRAMES_A_SECOND, true);
    rig_pose_blend(bench->pose, bench->pose, bench->other, 0.3F, NULL);
    rig_pose_update(bench->pose);
}

static void check(Bench* bench, int32_t clip, int frame) {
    RigBounds bounds;
    play(bench, clip, frame);
    rig_pose_check(bench->pose, NULL);
    rig_pose_bounds(&bounds, bench->pose, RIG_NONE);
}

static void skin(Bench* bench, int32_t clip, int frame) {
    play(bench, clip, frame);
    for (int32_t draw = 0; draw < bench->model->draw_count; draw++)
        rig_pose_skin(bench->positions, bench->normals, NULL, bench->pose, draw);
}

// Each clip's best run, averaged over the clips.
static double cost(Bench* bench, void (*step)(Bench*, int32_t, int), int frames, int runs) {
    double sum = 0;
    for (int32_t clip = 0; clip < bench->model->clip_count; clip++) {
        double best = INFINITY;
        for (int run = 0; run < runs; run++) {
            double start = now();
            for (int frame = 0; frame < frames; frame++) step(bench, clip, frame);
            best = fmin(best, now() - start);
        }
        sum += best / frames;
    }
    return sum / bench->model->clip_count;
}

// An engine's own memory, which the system has already mapped.
typedef struct {
    char* start;
    size_t used;
} Arena;

static void* take(void* user, size_t bytes) {
    Arena* arena = user;
    if (bytes > ARENA_BYTES - arena->used) return NULL;
    void* block = arena->start + arena->used;
    arena->used += (bytes + 15) / 16 * 16;
    return block;
}

static void keep(void* user, void* block) { (void)user, (void)block; }

// The best of the runs, each of which frees what it loaded.
static double load_cost(const char* path, Arena* arena, int runs) {
    RigHost host = rig_default_host();
    if (arena) host.user = arena, host.allocate = take, host.release = keep;
    double best = INFINITY;
    for (int run = 0; run < runs; run++) {
        if (arena) arena->used = 0;
        double start = now();
        const RigModel* model = rig_load_file(path, &host, NULL);
        if (!model) exit(1);
        rig_free(model);
        best = fmin(best, now() - start);
    }
    return best;
}

int main(int count, char** arguments) {
    int runs = count == 3 ? atoi(arguments[2]) : 0;
    if (runs < 1) return 2;
    RigError error;
    double start = now();
    const RigModel* model = rig_load_file(arguments[1], NULL, &error);
    printf("{\"first load\": %g", now() - start);
    if (!model) return fprintf(stderr, "%s\n", error.message), 1;
    printf(", \"load\": %g", load_cost(arguments[1], NULL, LOADS * runs));
    printf(", \"arena\": %g", load_cost(arguments[1], &(Arena){malloc(ARENA_BYTES), 0}, LOADS * runs));
    size_t vertices = 1;
    for (int32_t i = 0; i < model->primitive_count; i++) vertices += (size_t)model->primitives[i].vertex_count;
    Bench bench = {model, rig_pose_create(model), rig_pose_create(model), calloc(vertices, 12), calloc(vertices, 12)};
    printf(", \"play\": %g", cost(&bench, play, FRAMES, runs));
    printf(", \"jump\": %g, \"blend\": %g", cost(&bench, jump, FRAMES, runs), cost(&bench, blend, FRAMES, runs));
    printf(", \"check\": %g, \"skin\": %g}\n", cost(&bench, check, FRAMES, runs), cost(&bench, skin, 4, runs));
}
