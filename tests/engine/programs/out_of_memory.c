// out_of_memory FILE...   Loads each artifact with its first allocation refused, then its second, and so on. Prints how
// many it refused.
#include "exercise.h"

#include <sanitizer/allocator_interface.h>

static long mallocs;
static void count_malloc(const volatile void* block, size_t size) { mallocs += block && size; }
static void ignore_free(const volatile void* block) { (void)block; }

// Whether the request that was to be refused never came.
static bool runs_through(const char* path, long refused) {
    Ledger ledger = {.refused = refused, .bytes_left = SIZE_MAX};
    RigHost host = counted_host(&ledger);
    RigError error = {0};
    const RigModel* model = rig_load_file(path, &host, &error);
    INSIST(model ? ledger.asked < refused : strcmp(error.code, "OUT_OF_MEMORY") == 0 && *error.message);
    RigPose *pose = model ? rig_pose_create(model) : NULL, *other = pose ? rig_pose_create(model) : NULL;
    long asked = ledger.asked;
    if (other) exercise(pose, other);
    INSIST(ledger.asked == asked && (other != NULL) == (asked < refused));
    rig_pose_free(other);
    rig_pose_free(pose);
    rig_free(model);
    INSIST(ledger.held == 0);
    return asked < refused;
}

// Neither the runtime nor its default decoders go past the host to malloc.
static void insist_on_the_host(const char* path) {
    static char bytes[1 << 20];
    FILE* file = fopen(path, "rb");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    Ledger ledger = {.bytes_left = SIZE_MAX};
    RigHost host = counted_host(&ledger);
    mallocs = 0;
    const RigModel* model = rig_load(bytes, size, &host, NULL);
    INSIST(model);
    RigPose* pose = rig_pose_create(model);
    rig_pose_sample(pose, model->clip_count - 1, 0.25, true);
    rig_pose_update(pose);
    INSIST(mallocs == ledger.given);
    rig_pose_free(pose);
    rig_free(model);
}

int main(int count, char** paths) {
    __sanitizer_install_malloc_and_free_hooks(count_malloc, ignore_free);
    long total = 0;
    for (int i = 1; i < count; i++) {
        for (long refused = 1; !runs_through(paths[i], refused); refused++) total++;
        insist_on_the_host(paths[i]);
    }
    printf("%ld\n", total);
}
