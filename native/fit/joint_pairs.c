// The lanes are sorted by joint, by counting. Each joint in turn then numbers the higher joints that it meets.
#include "joint_pairs.h"

#include "../common/scratch.h"

// Leaves `ends[joint]` at the end of that joint's run of `sorted`. `ends` starts as zeros, and has a spare entry.
static void sort_by_joint(size_t* sorted, size_t* ends, const uint32_t* slots, size_t count, size_t joints) {
    for (size_t at = 0; at < count; at++) ends[slots[at] + 1]++;
    for (size_t joint = 0; joint < joints; joint++) ends[joint + 1] += ends[joint];
    for (size_t at = 0; at < count; at++) sorted[ends[slots[at]]++] = at;
}

RigStatus rig_joint_pairs(uint32_t* pair_of, uint32_t* pairs, int64_t* count, const uint32_t* slots, size_t points,
                          size_t choice, size_t lanes, size_t joints, size_t room) {
    (void)room;
    Scratch scratch = {0};
    size_t* sorted = scratch_take(&scratch, points * lanes, sizeof(size_t));
    size_t* ends = scratch_zeros(&scratch, joints + 1, sizeof(size_t));
    size_t* latest = scratch_zeros(&scratch, joints, sizeof(size_t)); // A higher joint's last pair, counted from 1.
    if (scratch.failed) return scratch_finish(&scratch);
    sort_by_joint(sorted, ends, slots, points * lanes, joints);
    size_t found = 0;
    for (size_t lower = 0, next = 0; lower < joints; lower++) {
        size_t earlier = found;
        for (; next < ends[lower]; next++) {
            size_t point = sorted[next] / lanes, lane = sorted[next] % lanes;
            uint32_t* own = pair_of + point * choice * lanes;
            for (size_t other = 0; other < (lane < choice ? lanes : choice); other++) {
                uint32_t higher = slots[point * lanes + other];
                if (higher < lower) continue;
                if (latest[higher] <= earlier) {
                    pairs[2 * found] = (uint32_t)lower;
                    pairs[2 * found + 1] = higher;
                    latest[higher] = ++found;
                }
                if (lane < choice) own[lane * lanes + other] = (uint32_t)(latest[higher] - 1);
                if (other < choice) own[other * lanes + lane] = (uint32_t)(latest[higher] - 1);
            }
        }
    }
    *count = (int64_t)found;
    return scratch_finish(&scratch);
}
