#include "move_groups.h"

// A group grows until it has this many terms. Then its bounds are cheap, and each matrix that is fetched serves often.
enum { LEAST_TERMS = 2048, TERMS_PER_JOINT = 32 };

static size_t terms_wanted(size_t joints) {
    return TERMS_PER_JOINT * joints > LEAST_TERMS ? TERMS_PER_JOINT * joints : LEAST_TERMS;
}

MoveGroup move_group_in(Scratch* scratch, size_t joints, size_t points, size_t lanes) {
    size_t most_terms = terms_wanted(joints) + lanes;
    size_t most_members = points < most_terms ? points : most_terms;
    return (MoveGroup){
        .members = scratch_take(scratch, most_members, sizeof(Member)),
        .terms = scratch_take(scratch, most_terms, sizeof(Term)),
        .joints = scratch_take(scratch, joints, sizeof(uint32_t)),
        .last_terms = scratch_zeros(scratch, joints, sizeof(uint32_t)),
        .most_members = most_members,
        .most_terms = most_terms,
    };
}

// The term of the member that is being added, which gets one if it has none for the joint yet.
static Term* term_for(MoveGroup* group, uint32_t joint) {
    uint32_t last = group->last_terms[joint], member = (uint32_t)group->member_count;
    if (last && group->terms[last - 1].member == member) return &group->terms[last - 1];
    if (!last) group->joints[group->joint_count++] = joint;
    Term* term = &group->terms[group->term_count++];
    *term = (Term){.joint = joint, .member = member, .earlier = last};
    group->last_terms[joint] = (uint32_t)group->term_count;
    return term;
}

static void enclose(MoveGroup* group, const RigMorphedPoints* morphed, size_t point) {
    for (size_t axis = 0; axis < 3; axis++) {
        group->low[axis] = -larger(-group->low[axis], -morphed->positions[3 * point + axis]);
        group->high[axis] = larger(group->high[axis], morphed->positions[3 * point + axis]);
    }
    const int64_t* run = morphed->offsets + morphed->sources[point];
    double size = 0;
    for (int64_t at = 3 * run[0]; at < 3 * run[1]; at++) size += fabs((double)morphed->deltas[at]);
    group->morph_size = larger(group->morph_size, isnan(size) ? INFINITY : size);
}

static void add_member(MoveGroup* group, const Changes* changes, size_t point) {
    size_t first = group->term_count, stride = changes->morphed->points * changes->lanes;
    for (size_t at = point * changes->lanes; at < (point + 1) * changes->lanes; at++) {
        for (size_t change = 0; change < changes->count; change++) {
            double share = changes->shares[change * stride + at];
            if (share != 0) term_for(group, changes->slots[at])->shares[change] += share;
        }
    }
    if (group->term_count == first) return;
    group->members[group->member_count++] = (Member){point, group->terms + first, group->terms + group->term_count};
    enclose(group, changes->morphed, point);
}

size_t move_group_fill(MoveGroup* group, const Changes* changes, const uint32_t* points, size_t count) {
    for (size_t i = 0; i < group->joint_count; i++) group->last_terms[group->joints[i]] = 0;
    group->member_count = group->term_count = group->joint_count = 0;
    group->morph_size = 0;
    for (int axis = 0; axis < 3; axis++) {
        group->low[axis] = INFINITY;
        group->high[axis] = -INFINITY;
    }
    size_t taken = 0;
    while (taken < count && group->term_count < terms_wanted(group->joint_count)) {
        add_member(group, changes, points[taken++]);
    }
    return taken;
}

// Bounds |(a - b) p|² over a ball, by twice the square at its centre and twice that of the way from there.
static Wide squared_gap(const FourMatrices* a, const FourMatrices* b, const double centre[3], double radius_squared) {
    Wide at_centre = {0}, stretch = {0};
    for (int row = 0; row < 3; row++) {
        Wide value = a->at[row][3] - b->at[row][3];
        for (int axis = 0; axis < 3; axis++) {
            Wide entry = a->at[row][axis] - b->at[row][axis];
            value += entry * centre[axis];
            stretch += entry * entry;
        }
        at_centre += value * value;
    }
    return 2 * (at_centre + stretch * radius_squared);
}

static double largest_root(Wide squares) { return sqrt(wide_largest(wide_nan_to_infinity(squares))); }

MoveBound move_group_bound(const MoveGroup* group, const RigPoseTable* table, size_t block, double largest_weight) {
    static const FourMatrices ZERO;
    double centre[3], radius_squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        double half = (group->high[axis] - group->low[axis]) / 2;
        centre[axis] = group->low[axis] + half;
        half += group->morph_size * largest_weight;
        radius_squared += half * half;
    }
    const uint32_t* row_of = table->row_of + block * table->joints;
    const FourMatrices* reference = table_row(table, row_of[group->joints[0]]);
    Wide gaps = {0};
    for (size_t i = 1; i < group->joint_count; i++) {
        gaps += squared_gap(table_row(table, row_of[group->joints[i]]), reference, centre, radius_squared);
    }
    return (MoveBound){largest_root(gaps), largest_root(squared_gap(reference, &ZERO, centre, radius_squared))};
}
