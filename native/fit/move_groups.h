// Points that are measured together because they share their joints, and bounds on how far a pose can move them.
#ifndef RIG_MOVE_GROUPS_H
#define RIG_MOVE_GROUPS_H

#include "../common/scratch.h"
#include "../posing/morphed_points.h"
#include "pose_table.h"

enum { MOST_CHANGES = 3 };

// Changes of weights, as largest_moves.h describes them.
typedef struct {
    const RigMorphedPoints* morphed;
    const uint32_t* slots;
    const double* shares;
    size_t count, lanes;
} Changes;

// A joint of a member, with its share in each change.
typedef struct {
    double shares[MOST_CHANGES];
    uint32_t joint, member;
    uint32_t earlier; // The joint's term before this one, counted from 1; 0 if there is none.
} Term;

typedef struct {
    size_t point;
    const Term *first_term, *end_term;
} Member;

typedef struct {
    Member* members;
    Term* terms;
    uint32_t* joints;
    uint32_t* last_terms; // For each of the table's joints, as `Term.earlier`.
    size_t member_count, term_count, joint_count;
    size_t most_members, most_terms;
    double low[3], high[3];
    double morph_size; // The furthest that all targets at 1 could take a member along an axis.
} MoveGroup;

// With any one matrix R, a move is Σ share × (M - R) p + (Σ share) × R p. So it is at most
// Σ |share| × gap + |Σ share| × reach, where `gap` bounds |(M - R) p| and `reach` bounds |R p|.
typedef struct {
    double gap, reach;
} MoveBound;

MoveGroup move_group_in(Scratch* scratch, size_t joints, size_t points, size_t lanes);

// Makes the group of the first few of `count` points, and returns how many it took. One that no change touches is
// taken, but is no member.
size_t move_group_fill(MoveGroup* group, const Changes* changes, const uint32_t* points, size_t count);

// For a group with members, in a block whose morph weights are no larger than `largest_weight`.
MoveBound move_group_bound(const MoveGroup* group, const RigPoseTable* table, size_t block, double largest_weight);

#endif
