#include "ranges.h"

// The extremes are found in the values' own type, which lets the loop use the widest vectors.
#define DEFINE_WITHIN(name, Type)                                                                                      \
    bool name(const Type* values, size_t count, int64_t low, int64_t high) {                                           \
        if (count == 0) return true;                                                                                   \
        Type least = values[0], most = values[0];                                                                      \
        for (size_t i = 0; i < count; i++) {                                                                           \
            least = values[i] < least ? values[i] : least;                                                             \
            most = values[i] > most ? values[i] : most;                                                                \
        }                                                                                                              \
        return (int64_t)least >= low && (int64_t)most < high;                                                          \
    }

DEFINE_WITHIN(rig_within_u8, uint8_t)
DEFINE_WITHIN(rig_within_u16, uint16_t)
DEFINE_WITHIN(rig_within_u32, uint32_t)
DEFINE_WITHIN(rig_within_i32, int32_t)
DEFINE_WITHIN(rig_within_i64, int64_t)

bool rig_are_offsets(const int64_t* offsets, size_t count, int64_t first, int64_t total) {
    if (count == 0) return false;
    bool falls = false;
    for (size_t i = 1; i < count; i++) falls |= offsets[i] < offsets[i - 1];
    return !falls && offsets[0] == first && offsets[count - 1] == total;
}
