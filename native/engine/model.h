// A loaded model: the public view, and the tables that the player derives from it once.
#ifndef RIG_MODEL_H
#define RIG_MODEL_H

#include "../common/scratch.h"
#include "../reader/stored_nodes.h"
#include "include/rig.h"

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

// The limits that loading and posing share, as in formats/limits.py.
#define MAX_MAGNITUDE 1e6
#define SINGULAR_RATIO 1e-12

enum { SECTION_PADDING = 16 }; // Zero bytes after each section, so that any key can be read as four floats.

typedef struct {
    uint32_t child, parent;
} Link;

// Key times that some of a clip's tracks share.
typedef struct {
    const float* times;
    uint32_t count;
} Timeline;

// A track of a translation, a rotation or a scale, ready to play.
typedef struct {
    const float* values;
    uint32_t timeline; // Among its clip's.
    uint32_t target;   // In floats from the start of a pose's local transforms.
} Channel;

// How a track is played. Cubic and morph tracks are GENERAL, and their `target` is their place in the clip.
typedef enum { CONSTANT, STEPPED, STRAIGHT, TURNING, GENERAL, CHANNEL_KINDS } ChannelKind;

typedef struct {
    const Timeline* timelines;
    uint32_t timeline_count;
    const Channel* starts[CHANNEL_KINDS + 1]; // Its channels, kind by kind.
} Program;

// The box around some points, with an idle fourth lane.
typedef struct {
    float centre[4], half[4];
} Extent;

// Where a primitive's vertices are, before they are posed.
typedef struct {
    Extent whole;
    const Extent* targets;    // Around the deltas of each morph target.
    const uint16_t* joints;   // Those that it weighs,
    const Extent* influences; // and the vertices that weigh each.
    int32_t joint_count;
} Reach;

typedef struct {
    RigModel view; // First, so that a pointer to it is one to the whole.
    RigHeap heap;
    Scratch kept; // Every array.
    bool any_orientation;
    bool has_avx2;
    const Link* links; // Level by level, so that a product seldom waits for the one before it.
    size_t link_count;
    const TreePlace* places;
    const int32_t* joint_nodes;
    const RigMatrix* inverse_binds;
    const double* bind_volumes; // The determinant of each inverse bind,
    const double* rest_volumes; // and of each palette entry at rest.
    const Program* programs;    // For each clip.
    uint32_t most_timelines;    // In one clip.
    const Reach* reaches;       // For each primitive.
} Model;

static inline const Model* model_of(const RigModel* view) { return (const Model*)view; }

static inline bool is_index(int32_t index, int32_t count) { return index >= 0 && index < count; }

// Fills `error`, unless it is NULL. Returns false.
bool rig_set_error(RigError* error, const char* code, const char* format, ...) PRINTF_LIKE(3, 4);

// Each derives its tables from the view, and gives false if there is no memory. `timelines` has each track's, and
// `order` has each node after its parent.
bool rig_prepare_programs(Model* model, Scratch* scratch, const int32_t* timelines, size_t timeline_count);
bool rig_prepare_links(Model* model, Scratch* scratch, const int32_t* order);
bool rig_prepare_reaches(Model* model, Scratch* scratch);

#endif
