// Disjoint sets with path halving (Tarjan and van Leeuwen, 1984). A set's leader is its largest value.
#include "linked_maxima.h"

static int64_t leader_of(int64_t* leaders, int64_t member) {
    while (leaders[member] != member) {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    return member;
}

void rig_linked_maxima(double* maxima, int64_t* leaders, const double* values, const int64_t* first,
                       const int64_t* second, size_t count, size_t links) {
    for (size_t i = 0; i < count; i++) leaders[i] = (int64_t)i;
    for (size_t link = 0; link < links; link++) {
        int64_t one = leader_of(leaders, first[link]), other = leader_of(leaders, second[link]);
        bool is_larger = values[one] > values[other];
        leaders[is_larger ? other : one] = is_larger ? one : other;
    }
    for (size_t i = 0; i < count; i++) maxima[i] = values[leader_of(leaders, (int64_t)i)];
}
