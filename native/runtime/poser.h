// Poses a skeleton, four instants at a time: curves to local transforms, and those to world matrices.
#ifndef RIG_POSER_H
#define RIG_POSER_H

#include "../common/scratch.h"
#include "curves.h"
#include "matrices.h"

enum { RIG_PROBE_TURNS = 6 }; // 45° about +X, -X, +Y, -Y, +Z and -Z.
// Which rotations get unit length: all; only cubic ones; or those and the blends of near keys.
enum { RIG_NORMALISE_ALL, RIG_NORMALISE_CUBIC, RIG_NORMALISE_NEAR };

typedef struct {
    size_t nodes;
    size_t weights;
    const int32_t* parents;
    const int32_t* order; // From rig_tree_order.
    const double* rest_translations;
    const double* rest_rotations;
    const double* rest_scales;
    const double* rest_weights;
    const int64_t* targets;      // Which of its mesh's morph targets each weight is for.
    const int64_t* probe_groups; // For each node, the group that it is turned with, or -1.
    size_t turn_count;           // Probes that turn joints. Probe `turn_count + n` sets morph target n to 1.
    bool slerp;
    uint8_t normalising;
} RigSkeleton;

// Each is a clip at a time. With a clip of -1 it is a probe, or with a probe of -1 too the rest pose.
typedef struct {
    size_t clips;
    size_t poses;
    const int64_t* instant_clips;
    const double* seconds;
    const int64_t* probes;
} RigInstants;

// Local transforms and morph weights, pose after pose.
RIG_API RigStatus rig_sample_locals(double* translations, double* rotations, double* scales, double* morph_weights,
                                    const RigSkeleton* skeleton, const RigCurves* table, const RigInstants* instants);

// 4 × 4 world matrices and morph weights.
RIG_API RigStatus rig_sample_worlds(double* worlds, double* morph_weights, const RigSkeleton* skeleton,
                                    const RigCurves* table, const RigInstants* instants);

// 4 × 4 world matrices from local transforms whose rotations have unit length.
RIG_API RigStatus rig_compose_worlds(double* worlds, const RigSkeleton* skeleton, const double* translations,
                                     const double* rotations, const double* scales, size_t poses);

// How far each node's translation, rotation and scale, and each morph weight, get within `reach` seconds of each
// instant. See curve_drift.
RIG_API void rig_sample_drifts(double* node_drifts, double* weight_drifts, const RigCurves* table,
                               const RigInstants* instants, const double* reach);

// Up to four instants in a row that share their clip. The last one repeats to fill the group.
typedef struct {
    Wide seconds;
    int64_t probes[WIDE];
    int64_t clip;
    size_t start;
    size_t count;
} Group;

typedef struct {
    const RigSkeleton* skeleton;
    const RigCurves* table;
    Transform* locals;
    Wide* weights;
    Matrix* worlds;
    int64_t held_clip; // The clip whose constant curves `locals` and `weights` hold, or -1.
} Poser;

// The group from `start` on, of at most `most` instants. Its count is 0 at the end.
void group_at(Group* group, const RigInstants* instants, size_t start, size_t most);

Poser poser_in(Scratch* scratch, const RigSkeleton* skeleton, const RigCurves* table);

// Fills `locals` and `weights`.
void poser_sample(Poser* poser, const Group* group);

// Fills `worlds` from `locals`.
void poser_compose(Poser* poser);

// Each writes the rows of the group's instants.
void poser_store_locals(double* translations, double* rotations, double* scales, const Poser* poser,
                        const Group* group);
void poser_store_weights(double* morph_weights, const Poser* poser, const Group* group);
void poser_store_worlds(double* worlds, const Poser* poser, const Group* group);

#endif
