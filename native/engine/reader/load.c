// The order of a load, and its memory.
#include "loader.h"

#include <errno.h>
#include <stdio.h>

#include "../../common/processor.h"

static bool prepare_playing(Loader* loader) {
    Model* model = loader->model;
    model->has_avx2 = rig_has_avx2();
    bool prepared = rig_prepare_programs(model, &loader->scratch, loader->track_timelines, count_of(loader, TLEN)) &&
                    rig_prepare_links(model, &loader->scratch, loader->node_order) &&
                    rig_prepare_reaches(model, &loader->scratch);
    return has_memory(loader, prepared);
}

// The content id is checked before what is derived from the content, since a false one explains any other fault.
static bool (*const STEPS[])(Loader*) = {
    rig_read_meta,   rig_read_nodes,       rig_read_tables,      rig_read_geometry, rig_read_levels,
    rig_read_skins,  rig_read_clips,       rig_read_root_motion, rig_read_rest,     rig_read_materials,
    rig_read_images, rig_check_content_id, rig_check_rest,       rig_check_census,  prepare_playing,
};

const RigModel* rig_load(const void* bytes, size_t size, const RigHost* host, RigError* error) {
    RigHost own = host ? *host : rig_default_host();
    RigHeap heap = {own.allocate, own.release, own.user};
    Model* model = heap_zeros(&heap, 1, sizeof *model);
    if (!model) {
        rig_set_error(error, "OUT_OF_MEMORY", "there is not enough memory to decode the artifact");
        return NULL;
    }
    model->heap = heap;
    model->kept.heap = &model->heap;
    Loader loader = {.host = &own,
                     .error = error,
                     .model = model,
                     .scratch = {.heap = &heap},
                     .empty_hash = rig_sha256_start(),
                     .compact = {.kept = {.heap = &heap}, .decode_indices = own.decode_indices, .user = own.user}};
    bool sound = rig_open_container(&loader, bytes, size);
    for (size_t step = 0; sound && step < sizeof STEPS / sizeof *STEPS; step++) sound = STEPS[step](&loader);
    compact_finish(&loader.compact);
    scratch_finish(&loader.scratch);
    if (sound) return &model->view;
    rig_free(&model->view);
    return NULL;
}

// -1 for what cannot be read or has no length, such as a folder or a pipe.
static long length_of(FILE* file) {
    if (fseek(file, 0, SEEK_END) != 0) return -1;
    long length = ftell(file);
    if (fseek(file, 0, SEEK_SET) != 0 || (fgetc(file) == EOF && ferror(file))) return -1;
    return fseek(file, 0, SEEK_SET) == 0 ? length : -1;
}

static const RigModel* load_opened(FILE* file, const char* path, const RigHost* host, RigError* error) {
    long length = length_of(file);
    if (length < 0) {
        rig_set_error(error, "ARTIFACT_UNREADABLE", "%s is not a regular file", path);
        return NULL;
    }
    if ((uint64_t)length > MAX_SOURCE_BYTES) {
        rig_set_error(error, OVER_LIMIT, "the file has %ld bytes; the limit is 2 GiB", length);
        return NULL;
    }
    const RigModel* model = NULL;
    void* bytes = host->allocate(host->user, (size_t)length + 1);
    if (!bytes) {
        rig_set_error(error, "OUT_OF_MEMORY", "there is not enough memory to read %s", path);
    } else if (fread(bytes, 1, (size_t)length, file) != (size_t)length) {
        rig_set_error(error, "ARTIFACT_UNREADABLE", "cannot read %s to its end", path);
    } else {
        model = rig_load(bytes, (size_t)length, host, error);
    }
    if (bytes) host->release(host->user, bytes);
    return model;
}

const RigModel* rig_load_file(const char* path, const RigHost* host, RigError* error) {
    FILE* file = fopen(path, "rb");
    if (!file) {
        // strerror is not safe among threads.
        const char* reason = errno == ENOENT ? ": there is no such file" : errno == EACCES ? ": permission denied" : "";
        rig_set_error(error, "ARTIFACT_UNREADABLE", "cannot open %s%s", path, reason);
        return NULL;
    }
    RigHost own = host ? *host : rig_default_host();
    const RigModel* model = load_opened(file, path, &own, error);
    fclose(file);
    return model;
}
