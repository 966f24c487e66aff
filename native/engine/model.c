// What needs no more than a loaded model.
#include "model.h"

#include <stdarg.h>
#include <stdio.h>

bool rig_set_error(RigError* error, const char* code, const char* format, ...) {
    if (!error) return false;
    error->code = code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments); // NOLINT(clang-analyzer-valist.Uninitialized)
    va_end(arguments);
    return false;
}

void rig_free(const RigModel* model) {
    if (!model) return;
    Model* whole = (Model*)model;
    RigHeap heap = whole->heap;
    scratch_finish(&whole->kept);
    heap_free(&heap, whole);
}

// Each of the records starts with its name.
static int32_t find_name(const void* records, int32_t count, size_t record_size, const char* name) {
    size_t length = strlen(name);
    int32_t found = RIG_NONE;
    for (int32_t i = 0; i < count; i++) {
        const RigText* own = (const RigText*)((const char*)records + i * record_size);
        if (!own->text || own->length != length || memcmp(own->text, name, length) != 0) continue;
        if (found != RIG_NONE) return RIG_NONE;
        found = i;
    }
    return found;
}

int32_t rig_find_node(const RigModel* model, const char* name) {
    return find_name(model->nodes, model->node_count, sizeof(RigNode), name);
}

int32_t rig_find_clip(const RigModel* model, const char* name) {
    return find_name(model->clips, model->clip_count, sizeof(RigClip), name);
}
