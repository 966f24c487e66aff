#include "arguments.h"

// What follows the head of an array's object. numpy's binary interface fixes it, as PyArrayObject_fields.
typedef struct {
    const void* data;
    int axis_count;
    const intptr_t *shape, *strides;
    const void *base, *dtype;
    int flags;
} Array;

enum { PACKED = 0x1, ALIGNED = 0x100, WRITABLE = 0x400 }; // numpy's flags.

// The extremes are found in the values' own type, which lets the loop use the widest vectors.
#define DEFINE_WITHIN(name, Type)                                                                                      \
    static bool name(const Type* values, size_t count, int64_t low, int64_t high) {                                    \
        if (count == 0) return true;                                                                                   \
        Type least = values[0], most = values[0];                                                                      \
        for (size_t i = 0; i < count; i++) {                                                                           \
            least = values[i] < least ? values[i] : least;                                                             \
            most = values[i] > most ? values[i] : most;                                                                \
        }                                                                                                              \
        return (int64_t)least >= low && (int64_t)most < high;                                                          \
    }

DEFINE_WITHIN(within_u8, uint8_t)
DEFINE_WITHIN(within_u16, uint16_t)
DEFINE_WITHIN(within_u32, uint32_t)
DEFINE_WITHIN(within_i32, int32_t)
DEFINE_WITHIN(within_i64, int64_t)

static bool are_offsets(const int64_t* offsets, size_t count, int64_t first, int64_t total) {
    if (count == 0) return false;
    bool falls = false;
    for (size_t i = 1; i < count; i++) falls |= offsets[i] < offsets[i - 1];
    return !falls && offsets[0] == first && offsets[count - 1] == total;
}

// NULL for any other object, and for a subclass.
static const Array* as_array(int64_t identity, const Signature* signature) {
    const intptr_t* body = (const intptr_t*)(intptr_t)(identity + signature->head_bytes);
    return body[-1] == signature->ndarray ? (const Array*)body : NULL;
}

static ArgumentFault check_layout(int64_t* sizes, const Array* array, const Declaration* declared) {
    if (!array || array->axis_count != declared->axis_count) return ARGUMENT_FORM;
    for (int axis = 0; axis < array->axis_count; axis++) {
        int64_t length = array->shape[axis] - declared->axes[axis].added;
        int64_t* size = sizes + declared->axes[axis].size;
        if (length < 0 || (*size >= 0 && *size != length)) return ARGUMENT_SHAPE;
        *size = length;
    }
    int needed = PACKED | ALIGNED | (declared->written ? WRITABLE : 0);
    return (intptr_t)array->dtype == declared->dtype && (array->flags & needed) == needed ? ARGUMENT_SOUND
                                                                                          : ARGUMENT_FORM;
}

static int64_t length_of(Extent extent, const int64_t* sizes) { return sizes[extent.size] + extent.added; }

static bool keeps_rule(const Array* array, const Declaration* declared, const int64_t* sizes) {
    int64_t low = length_of(declared->low, sizes), high = length_of(declared->high, sizes);
    size_t count = 1;
    for (int axis = 0; axis < array->axis_count; axis++) count *= (size_t)array->shape[axis];
    switch (declared->rule) {
    case RULE_OFFSETS:
        return are_offsets(array->data, count, low, high);
    case RULE_IN_U8:
        return within_u8(array->data, count, low, high);
    case RULE_IN_U16:
        return within_u16(array->data, count, low, high);
    case RULE_IN_U32:
        return within_u32(array->data, count, low, high);
    case RULE_IN_I32:
        return within_i32(array->data, count, low, high);
    case RULE_IN_I64:
        return within_i64(array->data, count, low, high);
    default:
        return declared->rule == RULE_NONE;
    }
}

size_t rig_check_arguments(int64_t* call, const Signature* signature) {
    const Declaration* declared = signature->declarations;
    size_t arrays = (size_t)signature->arrays;
    int64_t* sizes = call + arrays;
    for (size_t i = 0; i < arrays; i++) {
        if (call[i] == signature->none && declared[i].optional) continue;
        ArgumentFault fault = check_layout(sizes, as_array(call[i], signature), declared + i);
        if (fault) return i * ARGUMENT_FAULTS + fault;
    }
    for (int64_t i = 0; i < signature->sizes; i++) sizes[i] = sizes[i] < 0 ? 0 : sizes[i];
    for (size_t i = 0; i < arrays; i++) {
        const Array* array = as_array(call[i], signature);
        if (array && !keeps_rule(array, declared + i, sizes)) return i * ARGUMENT_FAULTS + ARGUMENT_VALUES;
        call[i] = array ? (intptr_t)array->data : 0;
    }
    const Extent* axes = (const Extent*)(declared + arrays);
    for (int64_t i = 0; i < signature->output_axes; i++) sizes[signature->sizes + i] = length_of(axes[i], sizes);
    return 0;
}
