// Both searches describe each thing and its reflection by three whole numbers, and look for equal rows.
#include "mirrors.h"

#include "equal_rows.h"

#include <math.h>
#include <stdlib.h>

enum { ALONE, SOURCE, IMAGE };

// Shares of a primitive's extent within which points are matched, one after the other.
static const double CELLS[] = {0x1p-17, 0x1p-13, 0x1p-10, 0x3p-11};
static const double TRIAL_CELL = 0x1p-10;
static const double CLEARLY_MORE = 1.05;  // A later plane must pair this many times the points of an earlier one.
static const double FEWEST_IMAGES = 0.08; // The share of triangles below which a mirror costs more than it saves.

typedef struct {
    uint32_t* rows;   // Those of `count` things, then those of their reflections.
    int64_t* matches; // Twice as many as things.
    RigStatus status;
} Matcher;

typedef struct {
    double origin[3];
    double extent;
    int axis;
} Plane;

static Matcher new_matcher(size_t most) {
    Matcher matcher = {malloc((6 * most + 1) * sizeof(uint32_t)), malloc((2 * most + 1) * sizeof(int64_t)), RIG_DONE};
    if (!matcher.rows || !matcher.matches) matcher.status = RIG_NO_MEMORY;
    return matcher;
}

static RigStatus close_matcher(Matcher* matcher) {
    free(matcher->rows);
    free(matcher->matches);
    return matcher->status;
}

// Matches each row with the first that equals its reflection, if that one picks it too; else with -1. Returns how
// many are matched with another.
static size_t match(Matcher* matcher, size_t count) {
    if (matcher->status == RIG_DONE)
        matcher->status = rig_first_equal_rows(matcher->matches, matcher->rows, 2 * count, 3);
    const int64_t* picks = matcher->matches + count;
    size_t paired = 0;
    for (int64_t row = 0; row < (int64_t)count; row++) {
        bool mutual = matcher->status == RIG_DONE && picks[row] < (int64_t)count && picks[picks[row]] == row;
        matcher->matches[row] = mutual ? picks[row] : -1;
        paired += mutual && picks[row] != row;
    }
    return paired;
}

static double coordinate(const float* position, const Plane* plane, int axis) {
    return (position[axis] - plane->origin[axis]) / plane->extent;
}

static void describe_point(Matcher* matcher, size_t row, size_t count, const float* position, const Plane* plane,
                           double cell) {
    for (int axis = 0; axis < 3; axis++) {
        double cells = coordinate(position, plane, axis) / cell;
        int32_t whole = (int32_t)rint(fabs(cells) < 1e9 ? cells : cells < 0 ? -1e9 : 1e9);
        matcher->rows[3 * row + axis] = (uint32_t)whole;
        matcher->rows[3 * (count + row) + axis] = (uint32_t)(axis == plane->axis ? -whole : whole);
    }
}

// Tries each axis through the origin, and then through the middle of the bounds.
static Plane best_plane(Matcher* matcher, const float* positions, size_t count) {
    Plane plane = {.extent = 1e-12};
    double middle[3];
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (const float* value = positions + axis; value < positions + 3 * count; value += 3) {
            low = *value < low ? *value : low;
            high = *value > high ? *value : high;
        }
        middle[axis] = (low + high) / 2;
        plane.extent = fmax(plane.extent, high - low);
    }
    Plane best = plane;
    double to_beat = -1;
    for (int trial = 0; trial < 6 && to_beat < (double)count; trial++) {
        plane.axis = trial % 3;
        for (int axis = 0; axis < 3; axis++) plane.origin[axis] = trial < 3 ? 0 : middle[axis];
        for (size_t i = 0; i < count; i++) describe_point(matcher, i, count, positions + 3 * i, &plane, TRIAL_CELL);
        double paired = (double)match(matcher, count);
        if (paired > to_beat) best = plane, to_beat = CLEARLY_MORE * paired;
    }
    return best;
}

RigStatus rig_find_twins(int64_t* twins, double* sides, const float* positions, const int64_t* starts, size_t points,
                         size_t primitives) {
    Matcher matcher = new_matcher(points);
    int64_t* alone = malloc((points + 1) * sizeof(int64_t));
    if (!alone) matcher.status = RIG_NO_MEMORY;
    for (size_t primitive = 0; primitive < primitives && matcher.status == RIG_DONE; primitive++) {
        int64_t first = starts[primitive], end = starts[primitive + 1];
        if (first == end) continue;
        Plane plane = best_plane(&matcher, positions + 3 * first, (size_t)(end - first));
        for (int64_t point = first; point < end; point++) {
            twins[point] = -1;
            sides[point] = coordinate(positions + 3 * point, &plane, plane.axis);
        }
        for (size_t pass = 0; pass < sizeof CELLS / sizeof *CELLS; pass++) {
            size_t count = 0;
            for (int64_t point = first; point < end; point++)
                if (twins[point] < 0) alone[count++] = point;
            for (size_t i = 0; i < count; i++)
                describe_point(&matcher, i, count, positions + 3 * alone[i], &plane, CELLS[pass]);
            match(&matcher, count);
            for (size_t i = 0; i < count; i++)
                if (matcher.matches[i] >= 0) twins[alone[i]] = alone[matcher.matches[i]];
        }
    }
    free(alone);
    return close_matcher(&matcher);
}

typedef struct {
    const int64_t* corners; // Of one primitive.
    const int64_t* point_of;
    const int64_t* twins;
    const double* sides;
} Surface;

static int64_t point_at(const Surface* surface, size_t triangle, int corner) {
    return surface->point_of[surface->corners[3 * triangle + corner]];
}

static void write_lowest_first(uint32_t* row, const int64_t* points) {
    int lowest = points[1] < points[0] ? 1 : 0;
    if (points[2] < points[lowest]) lowest = 2;
    for (int k = 0; k < 3; k++) row[k] = (uint32_t)points[(lowest + k) % 3];
}

// Leaves each triangle's partner, or -1, in the matcher. Returns how many have one.
static size_t match_triangles(Matcher* matcher, const Surface* surface, size_t count) {
    for (size_t triangle = 0; triangle < count; triangle++) {
        int64_t own[3], reflected[3];
        for (int k = 0; k < 3; k++) {
            own[k] = point_at(surface, triangle, k);
            reflected[2 - k] = surface->twins[own[k]];
        }
        write_lowest_first(matcher->rows + 3 * triangle, own);
        write_lowest_first(matcher->rows + 3 * (count + triangle), reflected);
    }
    match(matcher, count);
    size_t paired = 0;
    for (size_t triangle = 0; triangle < count; triangle++) {
        const uint32_t* own = matcher->rows + 3 * triangle;
        bool degenerate = own[0] == own[1] || own[1] == own[2] || own[2] == own[0];
        if (degenerate || matcher->matches[triangle] == (int64_t)triangle) matcher->matches[triangle] = -1;
        paired += matcher->matches[triangle] >= 0;
    }
    return paired;
}

static double side_of(const Surface* surface, size_t triangle) {
    double sum = 0;
    for (int k = 0; k < 3; k++) sum += surface->sides[point_at(surface, triangle, k)];
    return sum;
}

// The triangle on the positive side is the source, so that the sources hang together.
static uint8_t take_role(int64_t* image, const Surface* surface, size_t triangle, size_t partner) {
    double ours = side_of(surface, triangle), theirs = side_of(surface, partner);
    if (ours < theirs || (ours == theirs && triangle > partner)) return IMAGE;
    for (int k = 0; k < 3; k++)
        for (int other = 0; other < 3; other++)
            if (surface->twins[point_at(surface, triangle, k)] == point_at(surface, partner, other))
                image[k] = surface->corners[3 * partner + other];
    return SOURCE;
}

RigStatus rig_pair_triangles(uint8_t* roles, int64_t* images, const int64_t* corners, const int64_t* starts,
                             const bool* keep_order, const int64_t* point_of, const int64_t* twins, const double* sides,
                             size_t triangles, size_t primitives, size_t vertices) {
    (void)vertices;
    Matcher matcher = new_matcher(triangles);
    for (size_t primitive = 0; primitive < primitives && matcher.status == RIG_DONE; primitive++) {
        size_t first = (size_t)starts[primitive], count = (size_t)starts[primitive + 1] - first;
        Surface surface = {corners + 3 * first, point_of, twins, sides};
        bool pairs = !keep_order[primitive] &&
                     (double)match_triangles(&matcher, &surface, count) >= FEWEST_IMAGES * (double)count;
        for (size_t i = 0; i < count; i++) {
            int64_t partner = pairs ? matcher.matches[i] : -1;
            roles[first + i] = partner < 0 ? ALONE : take_role(images + 3 * (first + i), &surface, i, (size_t)partner);
        }
    }
    return close_matcher(&matcher);
}
