// A mesh that is being simplified, with a record of its collapses from which any of them can be taken back.
#ifndef RIG_REDUCTION_H
#define RIG_REDUCTION_H

#include "containers.h"
#include "eight.h"
#include "simplify.h"

enum { MOST_AROUND = 48 }; // Triangles around a point that are looked at. A point with more waits for its neighbours.

// Triangles keep their numbers for as long as they last. Corner 3 t + k is corner k of triangle t.
typedef struct {
    int32_t* corners; // Vertices.
    Lists fans;       // The corners at each point. Those of a triangle that has gone are at NONE.
} Triangles;

static inline const int32_t* points_of(const Triangles* set, int32_t triangle) {
    return set->fans.owner + 3 * triangle;
}

static inline bool has_point(const Triangles* set, int32_t triangle, int32_t point) {
    const int32_t* own = points_of(set, triangle);
    return own[0] == point || own[1] == point || own[2] == point;
}

static inline int32_t corner_after(int32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
static inline int32_t corner_before(int32_t corner) { return corner % 3 == 0 ? corner + 2 : corner - 1; }

// A triangle's corners in a collapse, and in the record what they were before it.
typedef struct {
    int32_t triangle;
    int32_t corners[3];
    int32_t step; // In the record: the step that had touched the triangle last.
} Change;

// A sample's home in a collapse, and in the record what it was before it.
typedef struct {
    int32_t sample, home;
} Move;

typedef struct {
    int32_t point, target;
    int32_t first_change, changes, first_move, moves;
} Step;

// A sample is a place on the full surface: the first vertex of each kin, and after the vertices the centre of each
// triangle. Its home is the remaining triangle that answers for it.
typedef struct {
    const RigPosedMesh* mesh;
    Scratch scratch;
    Triangles full, left;
    Lists samples;      // By home.
    int32_t* kin_of;    // As the mesh's, but sure to be what that promises.
    int32_t* next_kin;  // Leads from the first of a kin to all the others.
    int32_t* first_use; // For the first vertex of a kin, a triangle of the full mesh that has one of them.
    int32_t* last_step; // By triangle: the latest that has changed it or given it a sample.
    int32_t* ended_by;  // By point: the step that merged it into another.
    Places* leading;    // By point: where it is in the first block of poses.
    Pile steps, changes, moves;
} Reduction;

static inline int32_t primitive_of(const Reduction* reduction, int32_t triangle) {
    return reduction->mesh->primitive_of[reduction->mesh->corners[3 * triangle]];
}

static inline const Step* step_at(const Reduction* reduction, int32_t step) {
    return (const Step*)reduction->steps.items + step;
}

static inline const Change* changes_of(const Reduction* reduction, const Step* step) {
    return (const Change*)reduction->changes.items + step->first_change;
}

// False if memory runs out. The reduction must be finished either way.
bool reduction_start(Reduction* reduction, const RigPosedMesh* mesh);
RigStatus reduction_finish(Reduction* reduction);

// Morphs and skins a point in one block of poses.
Places posed_point(const RigPosedMesh* mesh, int32_t point, size_t block);

// Records and makes a step. A change whose first corner is NONE removes its triangle. Every triangle that gets a sample
// has a change. False if memory runs out.
bool reduction_step(Reduction* reduction, int32_t point, int32_t target, const Change* changes, size_t change_count,
                    const Move* moves, size_t move_count);

// A step that has to be taken back before this one can be, or NONE.
int32_t reduction_obstacle(const Reduction* reduction, int32_t step);

// Takes back a step that has no obstacle.
void reduction_undo(Reduction* reduction, int32_t step);

// Takes back the latest step, and leaves no record of it.
void reduction_cancel(Reduction* reduction);

#endif
