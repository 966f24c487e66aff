// engine FILE RUNS   Times the C runtime on one artifact, in seconds of this thread's processor time, as JSON.
#define _POSIX_C_SOURCE 200809L
#include <rig.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FRAMES = 600, FRAMES_A_SECOND = 60 }; // For each clip, as in engine.py.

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

int main(int count, char** arguments) {
    int runs = count == 3 ? atoi(arguments[2]) : 0;
    if (runs < 1) return 2;
    RigError error;
    double start = now();
    const RigModel* model = rig_load_file(arguments[1], NULL, &error);
    printf("{\"first load\": %g", now() - start);
    if (!model) return fprintf(stderr, "%s\n", error.message), 1;
    double best = INFINITY;
    for (int run = 0; run < runs; run++) {
        start = now();
        rig_free(rig_load_file(arguments[1], NULL, NULL));
        best = fmin(best, now() - start);
    }
    size_t vertices = 1;
    for (int32_t i = 0; i < model->primitive_count; i++) vertices += (size_t)model->primitives[i].vertex_count;
    Bench bench = {model, rig_pose_create(model), rig_pose_create(model), calloc(vertices, 12), calloc(vertices, 12)};
    printf(", \"load\": %g, \"play\": %g", best, cost(&bench, play, FRAMES, runs));
    printf(", \"jump\": %g, \"blend\": %g", cost(&bench, jump, FRAMES, runs), cost(&bench, blend, FRAMES, runs));
    printf(", \"check\": %g, \"skin\": %g}\n", cost(&bench, check, FRAMES, runs), cost(&bench, skin, 4, runs));
}
