// Ties are taken in runs, and a run goes through all the poses while its points are in cache. Poses are taken four at a
// time, and only what differs from the four before is worked out again: a probe moves only the points under its joint.
// A run also skips the poses in which a bound keeps it below the largest gap so far.
#include "largest_gaps.h"

#include "../common/scratch.h"
#include "gap_bound.h"

enum { RUN_TIES = 512 };
// A bound must be below the largest gap by this share and these metres, so that rounding never makes them equal.
static const double MARGIN = 1.001, SLACK = 1e-8;

typedef struct {
    Four* weights;
    size_t active_weights; // None from here on is other than 0.
    // From the block before. In the first, everything has.
    bool weights_changed;
    bool* matrix_changed;
} Block;

// Distinct numbers, in the order in which they came.
typedef struct {
    uint32_t* items;
    bool* has;
    size_t count;
} Set;

typedef struct {
    const RigTiedPoints* tied;
    const RigMorphedPoints* morphed;
    const double* palettes;
    size_t poses;
    Block* blocks;
    Matrix* matrices;  // In the present block, for those of the present run.
    FourPoints* posed; // Likewise.
    double known;      // The largest gap so far.
    // The present run:
    const uint32_t *first_tie, *end_tie;
    Set points, slots;
    TieShape shape;
    bool is_morphed;
    bool is_stale; // Its points were not posed in the last block that moved them.
} Job;

static Set set_in(Scratch* scratch, size_t size) {
    return (Set){scratch_take(scratch, size, sizeof(uint32_t)), scratch_zeros(scratch, size, sizeof(bool)), 0};
}

static void set_add(Set* set, uint32_t item) {
    if (!set->has[item]) set->items[set->count++] = item;
    set->has[item] = true;
}

static void set_empty(Set* set) {
    while (set->count) set->has[set->items[--set->count]] = false;
}

// Reads a matrix in a block's poses, and tells whether it differs from the one that was there.
static bool load_matrix(const Job* job, size_t slot, size_t block) {
    size_t stride = job->tied->matrices * MATRIX_ENTRIES;
    Four* entries = (Four*)(job->matrices + slot);
    const double* first = job->palettes + block * WIDE * stride + slot * MATRIX_ENTRIES;
    return load_four(entries, entries, MATRIX_ENTRIES, first, stride, job->poses - block * WIDE);
}

static void survey_block(const Job* job, size_t block, const double* morph_weights, size_t weights) {
    Block* own = &job->blocks[block];
    for (size_t slot = 0; slot < job->tied->matrices; slot++) {
        own->matrix_changed[slot] = load_matrix(job, slot, block) || block == 0;
    }
    const Four* before = job->blocks[block ? block - 1 : 0].weights;
    const double* first = morph_weights + block * WIDE * weights;
    own->weights_changed = load_four(own->weights, before, weights, first, weights, job->poses - block * WIDE);
    own->active_weights = weights;
    while (own->active_weights && wide_is_zero(own->weights[own->active_weights - 1])) own->active_weights--;
}

static void start_run(Job* job, size_t first) {
    const RigTiedPoints* tied = job->tied;
    job->first_tie = tied->order + first;
    job->end_tie = tied->order + (first + RUN_TIES < tied->ties ? first + RUN_TIES : tied->ties);
    job->is_morphed = false;
    set_empty(&job->points);
    set_empty(&job->slots);
    for (const uint32_t* tie = job->first_tie; tie < job->end_tie; tie++) {
        set_add(&job->points, *tie);
        for (size_t i = 0; i < TIE_CORNERS; i++) set_add(&job->points, tied->corners[TIE_CORNERS * (size_t)*tie + i]);
    }
    for (size_t i = 0; i < job->points.count; i++) {
        size_t point = job->points.items[i];
        job->is_morphed |= has_morphs(job->morphed, point);
        for (size_t lane = 0; lane < RIG_INFLUENCES; lane++) {
            set_add(&job->slots, tied->slots[RIG_INFLUENCES * point + lane]);
        }
    }
    size_t count = (size_t)(job->end_tie - job->first_tie);
    job->shape = tie_shape(tied, job->morphed->positions, job->first_tie, count, job->points.items, job->points.count);
}

static void pose_point(const Job* job, const Block* block, size_t point) {
    const uint32_t* slots = job->tied->slots + RIG_INFLUENCES * point;
    bool changed = job->is_stale || (block->weights_changed && has_morphs(job->morphed, point));
    for (int lane = 0; lane < RIG_INFLUENCES; lane++) changed |= block->matrix_changed[slots[lane]];
    if (!changed) return;
    FourPoints unskinned = morphed_point(job->morphed, point, block->weights, block->active_weights);
    FourPoints skinned = {wide_of(0), wide_of(0), wide_of(0)};
    for (size_t lane = 0; lane < RIG_INFLUENCES; lane++) {
        double weight = job->tied->influences[RIG_INFLUENCES * point + lane];
        const FourMatrices* matrix = (const FourMatrices*)&job->matrices[slots[lane]];
        if (weight != 0) add_share(&skinned, weight, transformed(matrix, unskinned));
    }
    job->posed[point].x = skinned.x;
    job->posed[point].y = skinned.y;
    job->posed[point].z = skinned.z;
}

// Brings the run's matrices to a block, and tells whether any point may have moved.
static bool load_run(const Job* job, size_t block) {
    const Block* own = &job->blocks[block];
    bool changed = job->is_morphed && own->weights_changed;
    for (size_t i = 0; i < job->slots.count; i++) {
        if (!own->matrix_changed[job->slots.items[i]]) continue;
        load_matrix(job, job->slots.items[i], block);
        changed = true;
    }
    return changed;
}

static inline Wide squared_gaps(const Job* job, size_t tie, size_t place) {
    FourPoints gap = job->posed[tie];
    size_t first = TIE_CORNERS * tie + 3 * place;
    for (size_t at = first; at < first + 3; at++) {
        add_share(&gap, -job->tied->shares[at], job->posed[job->tied->corners[at]]);
    }
    return squared_length(gap);
}

static Wide largest_of_run(const Job* job) {
    Wide largest = {0};
    for (const uint32_t* tie = job->first_tie; tie < job->end_tie; tie++) {
        Wide second = squared_gaps(job, *tie, 1);
        if (wide_all(wide_at_most(second, largest))) continue; // The other place could only lower it.
        largest = wide_max(largest, wide_min(second, wide_nan_to_infinity(squared_gaps(job, *tie, 0))));
    }
    return largest;
}

// The run's largest squared gaps in the block that has been loaded, or 0 if they cannot be the largest of all.
static Wide measure_run(Job* job, const Block* block) {
    bool can_bound = !(job->is_morphed && block->active_weights);
    if (can_bound &&
        gap_bound(&job->shape, job->matrices, job->slots.items, job->slots.count) * MARGIN + SLACK < job->known) {
        job->is_stale = true;
        return wide_of(0);
    }
    for (size_t i = 0; i < job->points.count; i++) pose_point(job, block, job->points.items[i]);
    job->is_stale = false;
    Wide squares = largest_of_run(job);
    job->known = larger(job->known, sqrt(wide_largest(squares)));
    return squares;
}

RigStatus rig_largest_gaps(double* squares, double* posed, const RigTiedPoints* tied, const RigMorphedPoints* morphed,
                           const double* palettes, const double* morph_weights, double known, size_t poses,
                           size_t weights) {
    Scratch scratch = {0};
    size_t blocks = (poses + WIDE - 1) / WIDE;
    Job job = {
        .tied = tied,
        .morphed = morphed,
        .palettes = palettes,
        .poses = poses,
        .blocks = scratch_take(&scratch, blocks, sizeof(Block)),
        .matrices = scratch_zeros(&scratch, tied->matrices, sizeof(Matrix)),
        .posed = (FourPoints*)posed,
        .known = known,
    };
    job.points = set_in(&scratch, tied->points);
    job.slots = set_in(&scratch, tied->matrices);
    Four* all_weights = scratch_zeros(&scratch, blocks * weights, sizeof(Four));
    bool* all_changes = scratch_take(&scratch, blocks * tied->matrices, sizeof(bool));
    Wide* largest = scratch_zeros(&scratch, blocks, sizeof(Wide));
    if (scratch.failed) return scratch_finish(&scratch);
    for (size_t block = 0; block < blocks; block++) {
        job.blocks[block].weights = all_weights + block * weights;
        job.blocks[block].matrix_changed = all_changes + block * tied->matrices;
        survey_block(&job, block, morph_weights, weights);
    }
    for (size_t first = 0; first < tied->ties; first += RUN_TIES) {
        start_run(&job, first);
        Wide own = {0};
        for (size_t block = 0; block < blocks; block++) {
            if (load_run(&job, block)) own = measure_run(&job, &job.blocks[block]);
            largest[block] = wide_max(largest[block], own);
        }
    }
    for (size_t pose = 0; pose < poses; pose++) squares[pose] = largest[pose / WIDE][pose % WIDE];
    return scratch_finish(&scratch);
}
