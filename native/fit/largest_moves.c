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

// A member in the table's first pose.
typedef struct {
    double point[3];
    double moves[MOST_CHANGES][3];
} Start;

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
    // For each member:
    Start* starts;
    Moves* departures; // From the start. They are zero between blocks.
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

static void raise_record(const Job* job, size_t record, Wide squares, size_t block) {
    for (size_t i = 0; i < WIDE; i++) {
        int64_t pose = job->table->numbers[block * WIDE + i];
        double known = job->squares[record];
        if (pose < 0 || squares[i] < known * (1 - job->tie)) continue;
        if (squares[i] * (1 - job->tie) > known || pose < job->poses[record]) job->poses[record] = pose;
        job->squares[record] = larger(known, squares[i]);
    }
}

UNROLLED void note_moves(const Job* job, size_t point, const Moves* moves, size_t block, size_t changes) {
    for (size_t change = 0; change < changes; change++) {
        size_t record = change * job->changes.morphed->points + point;
        Wide squares = squared_length(moves->of[change]);
        if (wide_all(wide_below(squares, wide_of(job->squares[record] * (1 - job->tie))))) continue;
        raise_record(job, record, wide_nan_to_infinity(squares), block);
    }
}

UNROLLED void measure_all(const Job* job, size_t block, size_t changes) {
    const RigPoseTable* table = job->table;
    const uint32_t* row_of = table->row_of + block * table->joints;
    size_t weights = job->blocks[block].largest_weight > 0 ? table->weights : 0;
    for (size_t i = 0; i < job->group.member_count; i++) {
        const Member* member = &job->group.members[i];
        FourPoints point = morphed_point(job->changes.morphed, member->point, table_weights(table, block), weights);
        Moves moves = {0};
        for (const Term* term = member->first_term; term < member->end_term; term++) {
            FourPoints carried = transformed(table_row(table, row_of[term->joint]), point);
            for (size_t change = 0; change < changes; change++)
                add_share(&moves.of[change], term->shares[change], carried);
        }
        note_moves(job, member->point, &moves, block, changes);
        if (block > 0) continue;
        store_first(job->starts[i].point, point);
        for (size_t change = 0; change < changes; change++) store_first(job->starts[i].moves[change], moves.of[change]);
    }
}

// Adds what a joint's leaving the first pose does to its members, and lists them. Returns the list's new length.
UNROLLED size_t add_departures(const Job* job, uint32_t joint, uint32_t row, size_t listed, size_t changes) {
    const FourMatrices *now = table_row(job->table, row), *first = table_row(job->table, joint);
    FourMatrices step;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 4; j++) step.at[i][j] = now->at[i][j] - first->at[i][j];
    }
    for (uint32_t next = job->group.last_terms[joint]; next; next = job->group.terms[next - 1].earlier) {
        const Term* term = &job->group.terms[next - 1];
        FourPoints carried = transformed(&step, spread(job->starts[term->member].point));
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
        if (row_of[joint] != joint) listed = add_departures(job, joint, row_of[joint], listed, changes);
    }
    for (size_t i = 0; i < listed; i++) {
        uint32_t member = job->touched[i];
        Moves moves;
        for (size_t change = 0; change < changes; change++) {
            moves.of[change] = spread(job->starts[member].moves[change]);
            add_share(&moves.of[change], 1, job->departures[member].of[change]);
            job->departures[member].of[change] = (FourPoints){0};
        }
        job->is_touched[member] = false;
        note_moves(job, job->group.members[member].point, &moves, block, changes);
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
        own->bound = move_group_bound(group, job->table, block, own->largest_weight);
        widest = larger(widest, own->bound.gap);
    }
    return widest;
}

// The most that a metre of gap, and one of reach, can move a member, as a share of its largest move so far.
static MoveBound leverage_of(const Job* job) {
    MoveBound most = {0, 0};
    for (const Member* member = job->group.members; member < job->group.members + job->group.member_count; member++) {
        for (size_t change = 0; change < job->changes.count; change++) {
            double size = 0, sum = 0;
            for (const Term* term = member->first_term; term < member->end_term; term++) {
                size += fabs(term->shares[change]);
                sum += term->shares[change];
            }
            if (size == 0) continue;
            double known = sqrt(job->squares[change * job->changes.morphed->points + member->point]);
            if (known == 0) return (MoveBound){INFINITY, INFINITY};
            most = (MoveBound){larger(most.gap, size / known), larger(most.reach, fabs(sum) / known)};
        }
    }
    return most;
}

static void measure_group(const Job* job) {
    measure_block(job, 0);
    double widest = survey_blocks(job);
    for (size_t block = 1; block < job->table->blocks; block++) {
        if (job->blocks[block].pending && job->blocks[block].bound.gap >= widest * WIDE_GAP) measure_block(job, block);
    }
    MoveBound leverage = leverage_of(job);
    for (size_t block = 1; block < job->table->blocks; block++) {
        MoveBound bound = job->blocks[block].bound;
        bool outdone = (bound.gap * leverage.gap + bound.reach * leverage.reach) * MARGIN < 1;
        if (job->blocks[block].pending && !outdone) measure_block(job, block);
    }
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
        .starts = scratch_take(&scratch, group.most_members, sizeof(Start)),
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
