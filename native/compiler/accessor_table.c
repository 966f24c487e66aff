#include "accessor_table.h"

void rig_locate_accessors(int64_t* table, const int64_t* view_ids, const int64_t* offsets, const int64_t* counts,
                          const int64_t* widths, const int64_t* formats, const int64_t* sparse, size_t accessors,
                          const int64_t* view_owners, const int64_t* view_offsets, const int64_t* view_lengths,
                          const int64_t* view_strides, const bool* sound_views, size_t views) {
    for (size_t i = 0; i < accessors; i++) {
        int64_t view = view_ids[i];
        bool known = view >= 0 && (size_t)view < views, strided = known && view_strides[view] > 0;
        uint64_t element = component_bytes(formats[i]) * (uint64_t)widths[i];
        uint64_t stride = strided ? (uint64_t)view_strides[view] : element;
        uint64_t end = (uint64_t)offsets[i] + stride * ((uint64_t)counts[i] - 1) + element;
        bool fits = known && sound_views[view] && end <= (uint64_t)view_lengths[view] && stride >= element;
        const int64_t facts[ACCESSOR_FACTS] = {
            [ACCESSOR_SOURCES] = known && !sparse[i] ? view_owners[view] : -1,
            [ACCESSOR_OWNERS] = known ? view_owners[view] : -1,
            [ACCESSOR_STARTS] = (int64_t)((uint64_t)offsets[i] + (known ? (uint64_t)view_offsets[view] : 0)),
            [ACCESSOR_STRIDES] = (int64_t)stride,
            [ACCESSOR_COUNTS] = counts[i],
            [ACCESSOR_WIDTHS] = widths[i],
            [ACCESSOR_FORMATS] = formats[i],
            [ACCESSOR_SOUND] = counts[i] > 0 && (view < 0 || fits),
            [ACCESSOR_STRIDED] = strided,
        };
        for (size_t fact = 0; fact < ACCESSOR_FACTS; fact++) table[fact * accessors + i] = facts[fact];
    }
}
