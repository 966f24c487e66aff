// The checks that native/kernels.py makes on a kernel's arrays before the kernel sees them.
// A small model makes dozens of calls, and in Python these checks took as long as the kernels.
#ifndef RIG_ARGUMENTS_H
#define RIG_ARGUMENTS_H

#include "kernel.h"

enum { RIG_MAX_AXES = 4 };

typedef enum {
    ARGUMENT_SOUND,
    ARGUMENT_SHAPE,  // An axis differs from its size, or is shorter than what is added to that.
    ARGUMENT_FORM,   // It is no plain array of its type and axes, packed, aligned and as writable as it must be.
    ARGUMENT_VALUES, // They break the rule.
    ARGUMENT_FAULTS,
} ArgumentFault;

typedef enum { RULE_NONE, RULE_OFFSETS, RULE_IN_U8, RULE_IN_U16, RULE_IN_U32, RULE_IN_I32, RULE_IN_I64 } ArgumentRule;

typedef struct {
    int64_t size, added; // A size, by its place among the sizes, and a number that is added to it.
} Extent;

typedef struct {
    int64_t dtype; // An object's identity, as all here are: its address.
    int64_t optional, written;
    int64_t rule, axis_count;
    Extent low, high; // Indices are from `low` to below `high`. Offsets rise from `low` to `high`.
    Extent axes[RIG_MAX_AXES];
} Declaration;

typedef struct {
    int64_t ndarray, none; // The identities of the type and of None.
    int64_t head_bytes;    // What every Python object starts with. Its last word is the object's type.
    int64_t arrays, sizes, output_axes;
    Declaration declarations[]; // One for each array. An Extent for each axis of each output follows them.
} Signature;

// `call` holds the identity of each array, which the caller keeps alive; then each size, negative if not yet known;
// then room for the outputs' axes. Returns 0, and leaves each array's address or NULL in its place, every size, and the
// axes. A size that nothing gives is 0.
// Or returns the faulty array's place times ARGUMENT_FAULTS, plus its fault.
RIG_API size_t rig_check_arguments(int64_t* call, const Signature* signature);

#endif
