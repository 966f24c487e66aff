#include "surface_gap.h"

#include <math.h>

static double inner(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static double volume(const double a[3], const double b[3], const double c[3]) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

// Squared, from the origin.
static double to_segment(const double from[3], const double to[3]) {
    double way[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    double length = inner(way, way), ahead = -inner(from, way);
    double share = ahead <= 0 ? 0 : ahead >= length ? 1 : ahead / length;
    double foot[3] = {from[0] + share * way[0], from[1] + share * way[1], from[2] + share * way[2]};
    return inner(foot, foot);
}

// Squared. Infinite if the triangle's box shows it to be above `known`.
static double to_triangle(const double spot[3], const double* positions, const int32_t corners[3], double known) {
    double a[3], b[3], c[3], ab[3], ac[3];
    for (int axis = 0; axis < 3; axis++) {
        a[axis] = positions[3 * (size_t)corners[0] + axis] - spot[axis];
        b[axis] = positions[3 * (size_t)corners[1] + axis] - spot[axis];
        c[axis] = positions[3 * (size_t)corners[2] + axis] - spot[axis];
        bool one_side = a[axis] * b[axis] > known && a[axis] * c[axis] > known;
        if (one_side && a[axis] * a[axis] > known && b[axis] * b[axis] > known && c[axis] * c[axis] > known) {
            return INFINITY;
        }
        ab[axis] = b[axis] - a[axis];
        ac[axis] = c[axis] - a[axis];
    }
    double normal[3] = {ab[1] * ac[2] - ab[2] * ac[1], ab[2] * ac[0] - ab[0] * ac[2], ab[0] * ac[1] - ab[1] * ac[0]};
    if (volume(normal, a, b) > 0 && volume(normal, b, c) > 0 && volume(normal, c, a) > 0) {
        return inner(normal, a) * inner(normal, a) / inner(normal, normal);
    }
    double first = to_segment(a, b), second = to_segment(b, c), third = to_segment(c, a);
    first = second < first ? second : first;
    return third < first ? third : first;
}

double rig_surface_gap(int32_t* guesses, const double* sources, const int32_t* spot_corners, const double* spot_shares,
                       const double* positions, const int32_t* corners, double least, size_t spots, size_t triangles) {
    double widest = least * least;
    for (size_t at = 0; at < spots; at++) {
        double spot[3] = {0, 0, 0}, nearest = INFINITY;
        for (size_t k = 3 * at; k < 3 * at + 3; k++) {
            const double* source = sources + 3 * (size_t)spot_corners[k];
            for (int axis = 0; axis < 3; axis++) spot[axis] += spot_shares[k] * source[axis];
        }
        // Its own guess, then what served the spot before, and then the triangles ever further from that.
        size_t before = (size_t)guesses[at ? at - 1 : 0];
        for (size_t turn = 0; turn <= triangles && nearest > widest; turn++) {
            size_t tried = turn % 2 ? before + turn / 2 : before + triangles - turn / 2;
            tried = turn == 0 ? (size_t)guesses[at] : tried < triangles ? tried : tried - triangles;
            double square = to_triangle(spot, positions, corners + 3 * tried, nearest);
            if (!(square < nearest)) continue;
            nearest = square;
            guesses[at] = (int32_t)tried;
        }
        widest = nearest > widest ? nearest : widest;
        if (widest == INFINITY) break;
    }
    return sqrt(widest);
}
