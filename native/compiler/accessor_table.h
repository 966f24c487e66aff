// What is known of each glTF accessor, as one table with a row of `accessors` numbers for each of these facts.
#ifndef RIG_ACCESSOR_TABLE_H
#define RIG_ACCESSOR_TABLE_H

#include "../common/kernel.h"

enum {
    ACCESSOR_SOURCES, // The buffer that has all of its data; -1 if it is sparse or has no view.
    ACCESSOR_OWNERS,  // The buffer of its view, or -1.
    ACCESSOR_STARTS,  // Its first byte there.
    ACCESSOR_STRIDES, // Bytes from one element to the next.
    ACCESSOR_COUNTS,  // Elements.
    ACCESSOR_WIDTHS,  // Components in an element.
    ACCESSOR_FORMATS, // The component type, plus NORMALIZED if it is.
    ACCESSOR_SOUND,   // 1 if it has elements, and all are within a sound view or it has none.
    ACCESSOR_STRIDED, // 1 if its view declares a stride.
    ACCESSOR_FACTS,
};

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, INT, UNSIGNED_INT, FLOAT, NORMALIZED = 8 };

// 0 for what is no format.
static inline size_t component_bytes(int64_t format) {
    static const uint8_t SIZES[NORMALIZED] = {1, 1, 2, 2, 4, 4, 4, 0};
    return format >= BYTE && format < BYTE + 2 * NORMALIZED ? SIZES[(format - BYTE) % NORMALIZED] : 0;
}

// Fills the table from the columns of the accessors and of the views. An accessor's view is -1 for none. Counts and
// offsets are at most 2^48, strides 2^12 and widths 16, as the schema has it: beyond that, sums wrap around.
RIG_API void rig_locate_accessors(int64_t* table, const int64_t* view_ids, const int64_t* offsets,
                                  const int64_t* counts, const int64_t* widths, const int64_t* formats,
                                  const int64_t* sparse, size_t accessors, const int64_t* view_owners,
                                  const int64_t* view_offsets, const int64_t* view_lengths, const int64_t* view_strides,
                                  const bool* sound_views, size_t views);

#endif
