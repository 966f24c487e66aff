// Parallelogram prediction (Touma and Gotsman, "Triangle Mesh Compression", 1998), from all known neighbours at once.
// The round that reaches a group depends on the triangles alone, so all rounds are found before any cell is looked at.
#include "grid.h"

#include "tagged.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 4, NEVER = 255, MOST_DOUBT_BITS = 11 };
enum { PLAIN_STREAM = 4, SAME_HOME_STREAM = 5, STREAMS_BY_DOUBT = 6 };

typedef struct {
    double votes[MOST_COLUMNS];
    double weight;
    double doubt;
} Ballot;

typedef struct {
    const int64_t* cells;
    const int64_t* corners;
    size_t groups, columns, triangles;
    uint8_t* rounds;   // In which each group becomes known: 0 for a seed, or NEVER.
    uint32_t* homes;   // Of each group, counted from 1.
    uint32_t* waiting; // Triangles with a group that is not yet known.
    uint32_t* edges;   // A hash table of corners, counted from 1, by the edge that they face.
    int edge_bits;
    Ballot* ballots;
} Grid;

static size_t after(size_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
static size_t before(size_t corner) { return corner % 3 == 0 ? corner + 2 : corner - 1; }

static void find_seeds(Grid* grid, size_t interval) {
    for (size_t group = 0; group < grid->groups; group++) grid->rounds[group] = NEVER;
    for (uint32_t triangle = 0; triangle < grid->triangles; triangle++) {
        const int64_t* own = grid->corners + 3 * (size_t)triangle;
        int at_home = 0;
        for (int k = 0; k < 3; k++) {
            if (!grid->homes[own[k]]) grid->homes[own[k]] = triangle + 1;
            at_home += grid->homes[own[k]] == triangle + 1;
        }
        if (at_home > 1 || (at_home && triangle % interval == 0))
            for (int k = 0; k < 3; k++)
                if (grid->homes[own[k]] == triangle + 1) grid->rounds[own[k]] = 0;
    }
}

static void find_rounds(Grid* grid, size_t rounds) {
    size_t waiting = grid->triangles;
    for (uint32_t triangle = 0; triangle < waiting; triangle++) grid->waiting[triangle] = triangle;
    bool reached = true;
    for (uint8_t round = 1; round <= rounds && reached; round++) {
        size_t kept = 0;
        reached = false;
        for (size_t i = 0; i < waiting; i++) {
            const int64_t* own = grid->corners + 3 * (size_t)grid->waiting[i];
            int known = 0;
            for (int k = 0; k < 3; k++) known += grid->rounds[own[k]] < round;
            grid->waiting[kept] = grid->waiting[i];
            kept += known < 2;
            if (known != 2) continue;
            for (int k = 0; k < 3; k++)
                if (grid->rounds[own[k]] > round) grid->rounds[own[k]] = round;
            reached = true;
        }
        waiting = kept;
    }
}

// The slot of the first corner that faces the edge from `a` to `b`, or the empty one where it belongs.
static uint32_t* edge_slot(const Grid* grid, int64_t a, int64_t b) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    size_t place = (size_t)((((uint64_t)a * golden_ratio) ^ (uint64_t)b) * golden_ratio >> (64 - grid->edge_bits));
    for (size_t step = 1; grid->edges[place]; step++) {
        size_t corner = grid->edges[place] - 1;
        if (grid->corners[after(corner)] == a && grid->corners[before(corner)] == b) break;
        place = (place + step) & (((size_t)1 << grid->edge_bits) - 1);
    }
    return &grid->edges[place];
}

static double squared_distance(const int64_t* p, const int64_t* q, size_t columns) {
    double sum = 0;
    for (size_t column = 0; column < columns; column++)
        sum += (double)(p[column] - q[column]) * (double)(p[column] - q[column]);
    return sum;
}

static void vote(Grid* grid, int64_t group, int64_t a, int64_t b) {
    size_t columns = grid->columns;
    const int64_t *start = grid->cells + a * columns, *end = grid->cells + b * columns, *far = start;
    double base = squared_distance(start, end, columns), overshoot = 0, weight = 1, doubt = 2 * sqrt(base);
    uint32_t across = *edge_slot(grid, b, a);
    if (across && grid->rounds[grid->corners[across - 1]] < grid->rounds[group]) {
        far = grid->cells + grid->corners[across - 1] * columns;
        // The longest edge of a triangle is often the diagonal of a quad, whose fourth corner is then well predicted.
        bool diagonal = base > squared_distance(start, far, columns) && base > squared_distance(end, far, columns);
        overshoot = diagonal ? 1 : 0.75;
        weight = diagonal ? 8 : 2;
        if (diagonal) doubt = sqrt(base);
    }
    Ballot* ballot = &grid->ballots[group];
    for (size_t column = 0; column < columns; column++) {
        double middle = (double)(start[column] + end[column]) / 2;
        ballot->votes[column] += (middle + (middle - (double)far[column]) * overshoot) * weight;
    }
    if (ballot->weight == 0 || doubt < ballot->doubt) ballot->doubt = doubt;
    ballot->weight += weight;
}

static void gather_votes(Grid* grid) {
    const int64_t* corners = grid->corners;
    for (size_t corner = 0; corner < 3 * grid->triangles; corner++) {
        uint32_t* slot = edge_slot(grid, corners[after(corner)], corners[before(corner)]);
        if (!*slot) *slot = (uint32_t)corner + 1;
    }
    for (size_t corner = 0; corner < 3 * grid->triangles; corner++) {
        int64_t a = corners[after(corner)], b = corners[before(corner)];
        uint8_t round = grid->rounds[corners[corner]];
        if (round != NEVER && grid->rounds[a] < round && grid->rounds[b] < round) vote(grid, corners[corner], a, b);
    }
}

// Round by round, and within a round column by column.
static void list_numbers(int64_t* numbers, const Grid* grid) {
    size_t sizes[NEVER + 1] = {0}, next[NEVER + 1], columns = grid->columns;
    for (size_t group = 0; group < grid->groups; group++) sizes[grid->rounds[group]]++;
    for (size_t round = 0, start = 0; round <= NEVER; start += sizes[round++] * columns) next[round] = start;

    const int64_t origin[MOST_COLUMNS] = {0}, *last_seed = origin, *last_left = origin;
    uint32_t last_home = 0;
    for (size_t group = 0; group < grid->groups; group++) {
        const int64_t* own = grid->cells + group * columns;
        const Ballot* ballot = &grid->ballots[group];
        uint8_t round = grid->rounds[group];
        int64_t mean[MOST_COLUMNS];
        const int64_t* guess = mean;
        int stream = PLAIN_STREAM;
        if (round == 0) {
            if (grid->homes[group] == last_home) stream = SAME_HOME_STREAM;
            guess = last_seed, last_seed = own, last_home = grid->homes[group];
        } else if (round == NEVER) {
            guess = last_left, last_left = own;
        } else {
            stream = STREAMS_BY_DOUBT + whole_bits(ballot->doubt, MOST_DOUBT_BITS);
            for (size_t i = 0; i < columns; i++) mean[i] = (int64_t)floor(ballot->votes[i] / ballot->weight + 0.5);
        }
        int64_t* place = numbers + next[round]++;
        for (size_t i = 0; i < columns; i++) place[i * sizes[round]] = tagged(stream, folded(own[i] - guess[i]));
    }
}

RigStatus rig_encode_spread(int64_t* numbers, const int64_t* cells, const int64_t* corners, size_t groups,
                            size_t columns, size_t triangles, size_t rounds, size_t interval) {
    Grid grid = {.cells = cells, .corners = corners, .groups = groups, .columns = columns, .triangles = triangles};
    grid.edge_bits = 1 + bit_length(3 * triangles);
    grid.rounds = malloc(groups + 1);
    grid.homes = calloc(groups + 1, sizeof(uint32_t));
    grid.waiting = malloc((triangles + 1) * sizeof(uint32_t));
    grid.edges = calloc((size_t)1 << grid.edge_bits, sizeof(uint32_t));
    grid.ballots = calloc(groups + 1, sizeof(Ballot));
    bool allocated = grid.rounds && grid.homes && grid.waiting && grid.edges && grid.ballots;
    if (allocated) {
        find_seeds(&grid, interval);
        find_rounds(&grid, rounds);
        gather_votes(&grid);
        list_numbers(numbers, &grid);
    }
    free(grid.rounds);
    free(grid.homes);
    free(grid.waiting);
    free(grid.edges);
    free(grid.ballots);
    return allocated ? RIG_DONE : RIG_NO_MEMORY;
}

void rig_mirror_changes(int64_t* changes, int64_t* signs, const int64_t* cells, const int64_t* sources,
                        const int64_t* owners, size_t groups, size_t columns, size_t images, size_t primitives) {
    const int64_t* mirrored = cells + (groups - images) * columns;
    for (size_t column = 0; column < columns; column++, changes += images, signs += primitives) {
        // At first, `signs` counts the bits that negating would save.
        for (size_t primitive = 0; primitive < primitives; primitive++) signs[primitive] = 0;
        int64_t last_difference = 0, last_sum = 0, last_offset = 0;
        for (size_t image = 0; image < images; image++) {
            int64_t own = mirrored[image * columns + column], source = cells[sources[image] * columns + column];
            signs[owners[image]] += bit_length(llabs(own - source - last_difference));
            signs[owners[image]] -= bit_length(llabs(own + source - last_sum));
            last_difference = own - source, last_sum = own + source;
        }
        for (size_t primitive = 0; primitive < primitives; primitive++)
            signs[primitive] = signs[primitive] > 0 ? -1 : 1;
        for (size_t image = 0; image < images; image++) {
            int64_t source = cells[sources[image] * columns + column];
            int64_t offset = mirrored[image * columns + column] - signs[owners[image]] * source;
            changes[image] = offset - last_offset;
            last_offset = offset;
        }
    }
}
