#ifndef RIG_LINK_GAPS_H
#define RIG_LINK_GAPS_H

#include "../common/kernel.h"

// Pairs of a source's vertex and an artifact's. Each side has positions[vertices][3], slots[vertices][lanes] into its
// palette, weights[vertices][lanes], and deltas[targets][vertices][3], which is NULL if no target moves a vertex.
// movers[vertices][words] has a bit for each target, lowest first, which is set if it moves the vertex. `words` is
// at least targets / 64, rounded up.
typedef struct {
    size_t links;
    const int32_t* source_ends; // [links]: the vertex on each side.
    const int32_t* artifact_ends;
    const double* declared; // [links]: how far apart the two may be, before rounding. May be infinite.
    double tolerance;       // What is declared for a vertex that no repair has moved.
    size_t source_vertices;
    size_t source_lanes;
    size_t source_entries; // Of the palette.
    size_t source_targets;
    size_t source_words;
    const double* source_positions;
    const int32_t* source_slots;
    const double* source_weights;
    const float* source_deltas;
    const uint64_t* source_movers;
    size_t artifact_vertices;
    size_t artifact_lanes;
    size_t artifact_entries;
    size_t artifact_targets;
    size_t artifact_words;
    const double* artifact_positions;
    const int32_t* artifact_slots;
    const double* artifact_weights;
    const float* artifact_deltas;
    const uint64_t* artifact_movers;
} RigLinks;

// Morphs and skins both ends of every link in each of `poses` poses, and finds the widest gap of three kinds: of the
// links that have only the tolerance, of those with a larger finite allowance, and of those beyond their allowance.
//
// `squares[3]` gets each gap, squared, or 0 if there is none, and `places[3][2]` its link and pose. `wrong[links]` is
// set where a gap is beyond `declared` plus the pose's `slack[poses]`, and never cleared. A gap that is not finite
// counts as 1e100, or as none if the slack is at least that, since the source then overflows too.
// Palettes are [poses][entries][3][4], and morph weights [poses][targets].
RIG_API RigStatus rig_widest_link_gaps(double* squares, int64_t* places, bool* wrong, const RigLinks* linked,
                                       const double* source_palettes, const double* source_morphs,
                                       const double* artifact_palettes, const double* artifact_morphs,
                                       const double* slack, size_t poses);

#endif
