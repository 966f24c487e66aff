#include "splits.h"

#include <stdlib.h>

enum { JOINS_THE_LAST = 0, STARTS_A_GROUP = 1 };

size_t rig_first_use(int64_t* numbers, int64_t* firsts, int64_t* taken, const int64_t* names, size_t items,
                     size_t name_count) {
    (void)name_count;
    int64_t count = 0;
    for (size_t item = 0; item < items; item++) {
        if (!taken[names[item]]) {
            firsts[count++] = (int64_t)item;
            taken[names[item]] = count;
        }
        numbers[item] = taken[names[item]] - 1;
    }
    return (size_t)count;
}

RigStatus rig_split_symbols(int64_t* symbols, bool* later, const int64_t* points, const int64_t* groups, size_t items,
                            size_t point_count, size_t group_count) {
    int64_t* list_lengths = calloc(point_count + group_count + 1, sizeof(int64_t));
    if (!list_lengths) return RIG_NO_MEMORY;
    int64_t* places = list_lengths + point_count; // Of each group in its point's list, counted from 1.
    for (size_t item = 0; item < items; item++) {
        int64_t *length = &list_lengths[points[item]], *place = &places[groups[item]];
        later[item] = *length > 0;
        if (*place) {
            symbols[item] = *place == *length ? JOINS_THE_LAST : *length - *place + 1;
        } else {
            symbols[item] = STARTS_A_GROUP;
            *place = ++*length;
        }
    }
    free(list_lengths);
    return RIG_DONE;
}
