// Tiles: points of one draw that follow the same joints and lie close together, so that one bound serves them all.
#ifndef RIG_TILES_H
#define RIG_TILES_H

#include "../runtime/matrices.h"

// A patch is a run of points of a primitive, and a tile is a patch in one of the primitive's draws.
typedef struct {
    size_t nodes;
    size_t weights;
    size_t joints;
    size_t matrices; // The joints, then the nodes.
    size_t tiles;
    size_t patches;
    size_t points;
    const int32_t* joint_nodes;
    const int64_t* point_offsets; // Where each patch starts. None is empty, or has more than TILE_POINTS.
    const int64_t* tile_patches;
    const int64_t* tile_matrices; // Four for each.
    const uint8_t* tile_lanes;    // How many of those count; 0 for a rigid draw, which follows the first alone.
    const int64_t* tile_holders;  // The node that draws it.
    const int64_t* first_weights; // The place of that node's first morph weight.
    const int64_t* target_counts; // 0 if no morph target moves the tile.
    const int64_t* delta_strides; // For each patch: rows from a point's delta to that of the next target.
    const int64_t* first_deltas;  // For each point.
} RigTiles;

// One version of what places the points. Weighted lanes come first.
typedef struct {
    size_t joints;
    size_t points;
    size_t delta_rows;
    const float* inverse_binds;
    const float* positions;
    const float* influences; // The weights of the four lanes.
    const float* deltas;
} RigShape;

enum { TILE_POINTS = 64 };

// Cuts each run of `order` into patches by halving its box, and reorders it to match. Marks where patches start.
RIG_API void rig_cut_patches(uint8_t* starts, int64_t* order, const int64_t* run_offsets, const float* positions,
                             size_t points, size_t runs, size_t vertices);

// Whether no patch is empty or too large, and every morph weight and delta that a tile names exists.
RIG_API bool rig_tiles_are_sound(const RigTiles* tiling, const RigShape* shape);

typedef struct {
    double centre[3];
    double radius;
} Ball;

// Around the points of a patch.
Ball patch_ball(const RigTiles* tiling, const RigShape* shape, size_t patch);

static inline int64_t matrix_node(const RigTiles* tiling, int64_t matrix) {
    return matrix < (int64_t)tiling->joints ? tiling->joint_nodes[matrix] : matrix - (int64_t)tiling->joints;
}

// A palette entry, or a node's world matrix.
static inline void tile_matrix(Matrix* matrix, const RigTiles* tiling, const RigShape* shape, const Matrix* worlds,
                               int64_t index) {
    if (index < (int64_t)tiling->joints) {
        matrix_bind(matrix, &worlds[tiling->joint_nodes[index]], shape->inverse_binds + 12 * index);
    } else {
        *matrix = worlds[index - (int64_t)tiling->joints];
    }
}

static inline void shape_point(Wide point[3], const RigShape* shape, size_t index) {
    for (int i = 0; i < 3; i++) point[i] = wide_of(shape->positions[3 * index + i]);
}

// No point of the ball ends further from the origin than this, under a matrix that stretches by at most `stretch`.
static inline Wide ball_reach(const Ball* ball, const Matrix* matrix, Wide stretch) {
    Wide centre[3] = {wide_of(ball->centre[0]), wide_of(ball->centre[1]), wide_of(ball->centre[2])}, moved[3];
    matrix_apply(moved, matrix, centre);
    return wide_nan_to_infinity(wide_length(moved, 3) + stretch * ball->radius);
}

// Two matrices put no point of the ball further apart than this.
static inline Wide ball_parting(const Ball* ball, const Matrix* a, const Matrix* b) {
    Matrix apart;
    matrix_subtract(&apart, a, b);
    Wide squares = wide_squares(apart.at[0], 3) + wide_squares(apart.at[1], 3) + wide_squares(apart.at[2], 3);
    return ball_reach(ball, &apart, wide_sqrt(squares));
}

#endif
