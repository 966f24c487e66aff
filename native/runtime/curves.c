#include "curves.h"

#include "../common/scratch.h"

bool rig_curves_are_sound(const RigCurves* table) {
    for (size_t i = 0; i < table->curves; i++) {
        int64_t count = table->key_counts[i], stride = table->strides[i];
        int64_t keys_left = (int64_t)table->keys - table->first_keys[i];
        int64_t numbers_left = (int64_t)table->numbers - table->first_values[i];
        int64_t width = path_width(table->paths[i]);
        size_t slots = table->paths[i] == RIG_WEIGHTS ? table->weights : table->nodes;
        if ((size_t)table->slots[i] >= slots || count < 1 || count > keys_left || stride < width) return false;
        int64_t rows = table->interpolations[i] == RIG_CUBIC ? 3 * count : count;
        int64_t room = numbers_left - RIG_CURVE_PADDING - width;
        if (room < 0 || rows - 1 > room / stride) return false;
    }
    return true;
}

// Merges two rising lists into one without repeats.
static size_t merge(float* merged, const float* a, size_t a_count, const float* b, size_t b_count) {
    size_t count = 0, i = 0, j = 0;
    while (i < a_count || j < b_count) {
        bool from_a = j == b_count || (i < a_count && a[i] <= b[j]);
        float time = from_a ? a[i++] : b[j++];
        if (!count || time != merged[count - 1]) merged[count++] = time;
    }
    return count;
}

// The distinct times of some curves, by merging those of each half. Both buffers hold all of their keys.
static size_t merged_times(float* merged, float* spare, const RigCurves* table, const size_t* curves, size_t count) {
    if (count == 1) {
        Curve curve = curve_at(table, curves[0]);
        memcpy(merged, curve.times, curve.count * sizeof(float));
        return curve.count;
    }
    size_t first = merged_times(spare, merged, table, curves, count / 2);
    size_t second = merged_times(spare + first, merged, table, curves + count / 2, count - count / 2);
    return merge(merged, spare, first, spare + first, second);
}

// One moving curve of the clip for each of its timelines. `listed` has an entry for each key of the table.
static size_t list_timelines(size_t* curves, size_t* key_count, int64_t* listed, const RigCurves* table, size_t clip,
                             const uint8_t* chosen) {
    size_t count = 0;
    for (int64_t i = table->clip_offsets[clip]; i < table->clip_offsets[clip + 1]; i++) {
        int64_t keys = table->key_counts[i], *mark = &listed[table->first_keys[i]];
        if (keys == 1 || (chosen && !chosen[i]) || *mark == keys) continue;
        *mark = keys;
        *key_count += (size_t)keys;
        curves[count++] = (size_t)i;
    }
    for (size_t i = 0; i < count; i++) listed[table->first_keys[curves[i]]] = 0;
    return count;
}

int64_t rig_key_instants(int64_t* instant_clips, double* seconds, size_t room, const RigCurves* table,
                         const uint8_t* chosen) {
    Scratch scratch = {0};
    size_t* curves = scratch_take(&scratch, table->curves, sizeof(size_t));
    int64_t* listed = scratch_zeros(&scratch, table->keys, sizeof(int64_t));
    size_t total = 0;
    for (size_t clip = 0; clip < table->clips && !scratch.failed; clip++) {
        size_t keys = 0, timelines = list_timelines(curves, &keys, listed, table, clip, chosen);
        Scratch lists = {0};
        float* times = scratch_zeros(&lists, 2 * keys + 1, sizeof(float));
        size_t count = !times ? 0 : timelines ? merged_times(times, times + keys, table, curves, timelines) : 1;
        for (size_t i = 0; i < count && total + i < room; i++) {
            instant_clips[total + i] = (int64_t)clip;
            seconds[total + i] = times[i];
        }
        total += count;
        scratch.failed = scratch_finish(&lists) != RIG_DONE;
    }
    return scratch_finish(&scratch) == RIG_DONE ? (int64_t)total : -1;
}
