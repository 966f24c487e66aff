// Most probes cost a group of points nothing. Some leave its joints alone. Others turn them all together, which leaves
// next to no gap between them, so that the moves already found outdo the bound. A probe that turns only a few of the
// joints is measured from the first pose, on the points that follow those.
#include "largest_moves.h"

#include "move_groups.h"

enum { FEW_JOINTS = 3 };              // One in this many, or fewer.
static const double WIDE_GAP = 0.125; // Of a group's widest gap. Such blocks go first, so that the rest are outdone.
static const double MARGIN = 1.001;   // On a bound, for ties and rounding.

typedef struct {
    double largest_weight; // In size.
    bool weights_changed;  // From the table's first pose.
    // For the present group:
    bool pending, turns_few;
    MoveBound bound;
} Block;

// A member in the table's first pose, and its largest squared moves so far, which are kept here to be at hand.
typedef struct {
    double point[3];
    double moves[MOST_CHANGES][3];
    double squares[MOST_CHANGES];
} State;

// A term with its member's point in the first pose. Those of one joint lie side by side.
typedef struct {
    double shares[MOST_CHANGES];
    double point[3];
    uint32_t member;
} Follower;

typedef struct {
    FourPoints of[MOST_CHANGES];
} Moves;

typedef struct {
    double* squares;
    int64_t* poses;
    double tie;
    const RigPoseTable* table;
    Changes changes;
    MoveGroup group;
    Block* blocks;
    Follower* followers;
    size_t* follower_starts; // For each of the group's joints, and the end of the last one's.
    // For each member:
    State* states;
    Moves* departures; // From the first pose. They are zero between blocks.
    bool* is_touched;
    uint32_t* touched; // A list of them.
} Job;

// A function with this mark takes the number of changes as a constant, so that the moves stay in registers.
#define UNROLLED static inline __attribute__((always_inline))

static FourPoints spread(const double v[3]) { return (FourPoints){wide_of(v[0]), wide_of(v[1]), wide_of(v[2])}; }

static void store_first(double v[3], FourPoints p) {
    v[0] = p.x[0];
    v[1] = p.y[0];
    v[2] = p.z[0];
}

static size_t record_of(const Job* job, size_t member, size_t change) {
    return change * job->changes.morphed->points + job->group.members[member].point;
}

static __attribute__((noinline)) void raise_record(const Job* job, size_t member, size_t change, Wide squares,
                                                   size_t block) {
    size_t record = record_of(job, member, change);
    double known = job->states[member].squares[change];
    for (size_t i = 0; i < WIDE; i++) {
        int64_t pose = job->table->numbers[block * WIDE + i];
        if (pose < 0 || squares[i] < known * (1 - job->tie)) continue;
        if (squares[i] * (1 - job->tie) > known || pose < job->poses[record]) job->poses[record] = pose;
        known = larger(known, squares[i]);
    }
    job->squares[record] = job->states[member].squares[change] = known;
}

static inline void note_move(const Job* job, size_t member, size_t change, Wide squares, size_t block) {
    if (wide_all(wide_below(squares, wide_of(job->states[member].squares[change] * (1 - job->tie))))) return;
    raise_record(job, member, change, wide_nan_to_infinity(squares), block);
}

static inline FourPoints point_in(const Job* job, const Member* member, size_t block) {
    size_t weights = job->blocks[block].largest_weight > 0 ? job->table->weights : 0;
    return morphed_point(job->changes.morphed, member->point, table_weights(job->table, block), weights);
}

static void start_states(const Job* job) {
    for (size_t i = 0; i < job->group.member_count; i++) {
        const Member* member = &job->group.members[i];
        FourPoints point = point_in(job, member, 0);
        store_first(job->states[i].point, point);
        for (size_t change = 0; change < job->changes.count; change++) {
            FourPoints move = {0};
            for (const Term* term = member->first_term; term < member->end_term; term++) {
                add_share(&move, term->shares[change], transformed(table_row(job->table, term->joint), point));
            }
            store_first(job->states[i].moves[change], move);
            job->states[i].squares[change] = job->squares[record_of(job, i, change)];
        }
    }
}

static void list_followers(const Job* job) {
    const MoveGroup* group = &job->group;
    Follower* follower = job->followers;
    for (size_t i = 0; i < group->joint_count; i++) {
        for (uint32_t next = group->last_terms[group->joints[i]]; next; next = group->terms[next - 1].earlier) {
            follower->member = group->terms[next - 1].member;
            memcpy(follower->shares, group->terms[next - 1].shares, sizeof(follower->shares));
            memcpy(follower->point, job->states[follower->member].point, sizeof(follower->point));
            follower++;
        }
        job->follower_starts[i + 1] = (size_t)(follower - job->followers);
    }
}

UNROLLED void measure_all(const Job* job, size_t block, size_t changes) {
    const uint32_t* row_of = job->table->row_of + block * job->table->joints;
    for (size_t i = 0; i < job->group.member_count; i++) {
        const Member* member = &job->group.members[i];
        FourPoints point = point_in(job, member, block), moves[MOST_CHANGES];
        for (size_t change = 0; change < changes; change++) moves[change] = spread((double[]){0, 0, 0});
        for (const Term* term = member->first_term; term < member->end_term; term++) {
            FourPoints carried = transformed(table_row(job->table, row_of[term->joint]), point);
            for (size_t change = 0; change < changes; change++)
                add_share(&moves[change], term->shares[change], carried);
        }
        Wide squares[MOST_CHANGES];
        for (size_t change = 0; change < changes; change++) squares[change] = squared_length(moves[change]);
        for (size_t change = 0; change < changes; change++) note_move(job, i, change, squares[change], block);
    }
}

// Adds what the group's `at`th joint does by leaving the first pose, and lists its members.
// Returns the list's new length.
UNROLLED size_t add_departures(const Job* job, size_t at, uint32_t row, size_t listed, size_t changes) {
    const FourMatrices *now = table_row(job->table, row), *first = table_row(job->table, job->group.joints[at]);
    FourMatrices step;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 4; j++) step.at[i][j] = now->at[i][j] - first->at[i][j];
    }
    const Follower* end = job->followers + job->follower_starts[at + 1];
    for (const Follower* term = job->followers + job->follower_starts[at]; term < end; term++) {
        FourPoints carried = transformed(&step, spread(term->point));
        FourPoints* departures = job->departures[term->member].of;
        for (size_t change = 0; change < changes; change++)
            add_share(&departures[change], term->shares[change], carried);
        job->touched[listed] = term->member;
        listed += !job->is_touched[term->member];
        job->is_touched[term->member] = true;
    }
    return listed;
}

UNROLLED void measure_few(const Job* job, size_t block, size_t changes) {
    const uint32_t* row_of = job->table->row_of + block * job->table->joints;
    size_t listed = 0;
    for (size_t i = 0; i < job->group.joint_count; i++) {
        uint32_t joint = job->group.joints[i];
        if (row_of[joint] != joint) listed = add_departures(job, i, row_of[joint], listed, changes);
    }
    for (size_t i = 0; i < listed; i++) {
        uint32_t member = job->touched[i];
        for (size_t change = 0; change < changes; change++) {
            FourPoints move = spread(job->states[member].moves[change]);
            add_share(&move, 1, job->departures[member].of[change]);
            job->departures[member].of[change] = spread((double[]){0, 0, 0});
            note_move(job, member, change, squared_length(move), block);
        }
        job->is_touched[member] = false;
    }
}

UNROLLED void measure_changes(const Job* job, size_t block, size_t changes) {
    if (job->blocks[block].turns_few) {
        measure_few(job, block, changes);
    } else {
        measure_all(job, block, changes);
    }
}

static void measure_block(const Job* job, size_t block) {
    if (job->changes.count == 1) measure_changes(job, block, 1);
    if (job->changes.count == 2) measure_changes(job, block, 2);
    if (job->changes.count == MOST_CHANGES) measure_changes(job, block, MOST_CHANGES);
    job->blocks[block].pending = false;
}

// Looks at what each block after the first does to the group, and returns the widest gap.
static double survey_blocks(const Job* job) {
    const MoveGroup* group = &job->group;
    double widest = 0;
    for (size_t block = 1; block < job->table->blocks; block++) {
        const uint32_t* row_of = job->table->row_of + block * job->table->joints;
        size_t turned = 0;
        for (size_t i = 0; i < group->joint_count; i++) turned += row_of[group->joints[i]] != group->joints[i];
        Block* own = &job->blocks[block];
        bool morphed = group->morph_size > 0 && own->weights_changed;
        own->pending = turned > 0 || morphed;
        if (!own->pending) continue;
        own->turns_few = !morphed && FEW_JOINTS * turned <= group->joint_count;
        if (own->turns_few) continue; // To measure it costs little more than to bound it.
        own->bound = move_group_bound(group, job->table, block, own->largest_weight);
        widest = larger(widest, own->bound.gap);
    }
    return widest;
}

// The most that a metre of gap, and one of reach, can move a member, as a share of its largest move so far.
static MoveBound leverage_of(const Job* job) {
    MoveBound most = {0, 0};
    for (size_t i = 0; i < job->group.member_count; i++) {
        const Member* member = &job->group.members[i];
        for (size_t change = 0; change < job->changes.count; change++) {
            double size = 0, sum = 0;
            for (const Term* term = member->first_term; term < member->end_term; term++) {
                size += fabs(term->shares[change]);
                sum += term->shares[change];
            }
            if (size == 0) continue;
            double known = sqrt(job->states[i].squares[change]);
            if (known == 0) return (MoveBound){INFINITY, INFINITY};
            most = (MoveBound){larger(most.gap, size / known), larger(most.reach, fabs(sum) / known)};
        }
    }
    return most;
}

static void measure_unless_outdone(const Job* job, double least_gap) {
    MoveBound leverage = leverage_of(job);
    for (size_t block = 1; block < job->table->blocks; block++) {
        MoveBound bound = job->blocks[block].bound;
        bool outdone = (bound.gap * leverage.gap + bound.reach * leverage.reach) * MARGIN < 1;
        if (job->blocks[block].pending && bound.gap >= least_gap && !outdone) measure_block(job, block);
    }
}

static void measure_group(const Job* job) {
    start_states(job);
    list_followers(job);
    measure_block(job, 0);
    double widest = survey_blocks(job);
    for (size_t block = 1; block < job->table->blocks; block++) {
        if (job->blocks[block].pending && job->blocks[block].turns_few) measure_block(job, block);
    }
    measure_unless_outdone(job, widest * WIDE_GAP);
    measure_unless_outdone(job, 0);
}

static void survey_weights(Block* own, const RigPoseTable* table, size_t block) {
    const Four *weights = table_weights(table, block), *first = table_weights(table, 0);
    for (size_t i = 0; i < table->weights; i++) {
        own->largest_weight = larger(own->largest_weight, wide_largest(wide_nan_to_infinity(wide_abs(weights[i]))));
        own->weights_changed |= !wide_is_zero(weights[i] - first[i][0]);
    }
}

RigStatus rig_largest_moves(double* squares, int64_t* poses, const RigPoseTable* table, const RigMorphedPoints* morphed,
                            const uint32_t* slots, const double* shares, const uint32_t* order, double tie,
                            size_t changes, size_t points, size_t lanes) {
    Scratch scratch = {0};
    MoveGroup group = move_group_in(&scratch, table->joints, points, lanes);
    Job job = {
        .squares = squares,
        .poses = poses,
        .tie = tie,
        .table = table,
        .changes = {morphed, slots, shares, changes, lanes},
        .group = group,
        .blocks = scratch_zeros(&scratch, table->blocks, sizeof(Block)),
        .followers = scratch_take(&scratch, group.most_terms, sizeof(Follower)),
        .follower_starts = scratch_zeros(&scratch, table->joints + 1, sizeof(size_t)),
        .states = scratch_take(&scratch, group.most_members, sizeof(State)),
        .departures = scratch_zeros(&scratch, group.most_members, sizeof(Moves)),
        .is_touched = scratch_zeros(&scratch, group.most_members, sizeof(bool)),
        .touched = scratch_take(&scratch, group.most_members + 1, sizeof(uint32_t)),
    };
    if (scratch.failed) return scratch_finish(&scratch);
    for (size_t block = 0; block < table->blocks; block++) survey_weights(&job.blocks[block], table, block);
    for (size_t next = 0; next < points;) {
        next += move_group_fill(&job.group, &job.changes, order + next, points - next);
        if (job.group.member_count) measure_group(&job);
    }
    return scratch_finish(&scratch);
}
