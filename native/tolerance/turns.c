#include "turns.h"

#include "../runtime/sampling.h"

// A curve's drift, as the radians that it counts for.
static Wide radians_of(Wide drift, Segments* segments, const Curve* curve, const Group* group, double shift) {
    if (curve->path == RIG_ROTATION) return drift;
    if (curve->path == RIG_TRANSLATION) return wide_min(drift * shift, wide_of(1));
    Wide scale[4];
    curve_sample(scale, segments, curve, &group->seconds, false);
    Wide size = wide_max(wide_max(wide_abs(scale[0]), wide_abs(scale[1])), wide_abs(scale[2]));
    return drift / wide_max(size + drift, wide_of(1e-30));
}

RigStatus rig_gap_turns(double* chain_turns, double* node_turns, const RigSkeleton* skeleton, const RigCurves* table,
                        const RigInstants* instants, const double* reach, const double* shifts) {
    Scratch scratch = {0};
    Wide* turns = scratch_take(&scratch, skeleton->nodes, sizeof(Wide));
    Group group;
    for (size_t start = 0; start < instants->poses && !scratch.failed; start += group.count) {
        group_at(&group, instants, start, WIDE);
        memset(turns, 0, skeleton->nodes * sizeof(Wide));
        Segments segments = {0};
        Wide reaches, drift, fastest_node = wide_of(0), fastest_chain = wide_of(0);
        wide_load(&reaches, 1, reach + start, 1, group.count);
        int64_t end = table->clip_offsets[group.clip + 1];
        for (int64_t i = group.clip < 0 ? end : table->clip_offsets[group.clip]; i < end; i++) {
            if (table->key_counts[i] == 1 || table->paths[i] == RIG_WEIGHTS) continue;
            Curve curve = curve_at(table, i);
            curve_drift(&drift, &segments, &curve, &group.seconds, &reaches);
            if (curve.path == RIG_ROTATION) fastest_node = wide_max(fastest_node, drift);
            turns[curve.slot] += 2 * radians_of(drift, &segments, &curve, &group, shifts[curve.slot]);
        }
        for (size_t step = 0; step < skeleton->nodes; step++) {
            int32_t node = skeleton->order[step], parent = skeleton->parents[node];
            if (parent >= 0) turns[node] += turns[parent];
            fastest_chain = wide_max(fastest_chain, turns[node]);
        }
        wide_store(chain_turns + start, 1, group.count, &fastest_chain, 1);
        wide_store(node_turns + start, 1, group.count, &fastest_node, 1);
    }
    return scratch_finish(&scratch);
}
