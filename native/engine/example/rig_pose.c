// rig_pose FILE CLIP SECONDS
//
// Writes the world position of every drawn vertex to standard output, as three float32 each. CLIP is an index, and -1
// is the rest pose.
#include <rig.h>

#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

static int fail(const char* code, const char* message) {
    fprintf(stderr, "rig_pose: %s: %s\n", code, message);
    return 1;
}

static int write_positions(RigPose* pose, int32_t clip, double seconds) {
    const RigModel* model = pose->model;
    if (!rig_pose_sample(pose, clip, seconds, false)) {
        fprintf(stderr, "rig_pose: the clip must be from -1 to %d, and the time finite\n", model->clip_count - 1);
        return 2;
    }
    rig_pose_update(pose);
    RigError error;
    if (!rig_pose_check(pose, &error)) return fail(error.code, error.message);

    for (int32_t draw = 0; draw < model->draw_count; draw++) {
        size_t vertices = (size_t)model->primitives[model->draws[draw].primitive].vertex_count;
        float* positions = (float*)malloc(vertices * 3 * sizeof(float));
        if (!positions) return fail("OUT_OF_MEMORY", "there is no memory for the vertices");
        rig_pose_skin(positions, NULL, NULL, pose, draw);
        fwrite(positions, 3 * sizeof(float), vertices, stdout);
        free(positions);
    }
    if (fflush(stdout) == 0 && !ferror(stdout)) return 0;
    perror("rig_pose: cannot write the positions");
    return 2;
}

int main(int count, char** arguments) {
    char *clip_end = NULL, *seconds_end = NULL;
    long clip = count == 4 ? strtol(arguments[2], &clip_end, 10) : 0;
    double seconds = count == 4 ? strtod(arguments[3], &seconds_end) : 0;
    if (count != 4 || !*arguments[2] || !*arguments[3] || *clip_end || *seconds_end || clip != (int32_t)clip) {
        fputs("usage: rig_pose FILE CLIP SECONDS   (CLIP is an index; -1 is the rest pose)\n", stderr);
        return 2;
    }
#ifdef _WIN32
    _setmode(_fileno(stdout), _O_BINARY);
#endif

    RigError error;
    const RigModel* model = rig_load_file(arguments[1], NULL, &error);
    if (!model) return fail(error.code, error.message);
    RigPose* pose = rig_pose_create(model);
    int status = pose ? write_positions(pose, (int32_t)clip, seconds) : fail("OUT_OF_MEMORY", "no memory for a pose");
    rig_pose_free(pose);
    rig_free(model);
    return status;
}
