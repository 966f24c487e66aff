// A search from the seeds finds the round that reaches each group. The groups are then decoded in that order, each
// from the corners around it, so the time is linear whatever the triangles are.
#include "cells.h"

#include "reading.h"

enum { SETTINGS = 0, MIRROR_OFFSETS = 3, PLAIN_CELLS = 4, FELLOW_SEEDS = 5, FIRST_DOUBT = 6, DOUBT_BITS = 11 };
enum { WIDEST = 4, MOST_ROUNDS = 128, UNREACHED = MOST_ROUNDS + 1 };
static const uint32_t NONE = UINT32_MAX;

// A corner, as its group sees it.
typedef struct {
    uint32_t a, b; // The groups at the next two corners.
    uint32_t far;  // The group across the edge between them, or NONE.
    uint32_t triangle;
    uint32_t next; // The spoke of the next corner.
} Spoke;

typedef struct {
    uint32_t first_spoke;
    uint32_t round;
    uint32_t hub, beyond; // While the spokes of `hub` are walked: the third corner of its first edge to this group.
    int stream;
} Group;

typedef struct {
    Reader* reader;
    double* cells;
    size_t columns, count;
    Group* groups; // With one more, which ends the spokes.
    Spoke* spokes; // By group, and then in the order of their corners.
    uint32_t* queue;
} Spread;

static Spoke* spokes_of(const Spread* spread, size_t group) {
    return spread->spokes + spread->groups[group].first_spoke;
}

static void list_spokes(Spread* spread, const uint32_t* corners, const uint32_t* group_of, size_t triangles) {
    Group* groups = spread->groups;
    for (size_t corner = 0; corner < 3 * triangles; corner++) {
        uint32_t group = group_of[corners[corner]];
        if (!expect(spread->reader, group < spread->count, "has a coded triangle with a mirrored value")) return;
        groups[group].first_spoke++;
    }
    for (size_t group = 0; group < spread->count; group++) groups[group + 1].first_spoke += groups[group].first_spoke;
    for (uint32_t triangle = (uint32_t)triangles; triangle-- > 0;) { // Backwards, from the end of each group's run.
        uint32_t own[3], places[3];
        for (int k = 3; k-- > 0;) {
            own[k] = group_of[corners[3 * triangle + k]];
            places[k] = --groups[own[k]].first_spoke;
        }
        for (int k = 0; k < 3; k++)
            spread->spokes[places[k]] =
                (Spoke){own[(k + 1) % 3], own[(k + 2) % 3], NONE, triangle, places[(k + 1) % 3]};
    }
}

// A spoke of a hub has an edge out, to its `a`, and one in, from its `b`. The corner at `a` faces the edge in.
static void find_far_groups(Spread* spread) {
    for (uint32_t hub = 0; hub < spread->count; hub++) {
        const Spoke *first = spokes_of(spread, hub), *end = spokes_of(spread, hub + 1);
        for (const Spoke* spoke = end; spoke > first; spoke--) {
            spread->groups[spoke[-1].a].hub = hub + 1;
            spread->groups[spoke[-1].a].beyond = spoke[-1].b;
        }
        for (const Spoke* spoke = first; spoke < end; spoke++)
            if (spread->groups[spoke->b].hub == hub + 1)
                spread->spokes[spoke->next].far = spread->groups[spoke->b].beyond;
    }
}

static uint32_t home_of(const Spread* spread, size_t group) {
    return spokes_of(spread, group) < spokes_of(spread, group + 1) ? spokes_of(spread, group)->triangle : NONE;
}

// Lists the seeds in the queue, and returns their number.
static size_t find_seeds(Spread* spread, int64_t interval) {
    size_t seeds = 0;
    for (uint32_t group = 0, last_home = NONE; group < spread->count; group++) {
        const Spoke* first = spokes_of(spread, group);
        uint32_t home = home_of(spread, group);
        spread->groups[group].round = UNREACHED;
        if (home == NONE || (home % interval && home_of(spread, first->a) != home && home_of(spread, first->b) != home))
            continue;
        spread->groups[group].round = 0;
        spread->groups[group].stream = home == last_home ? FELLOW_SEEDS : PLAIN_CELLS;
        spread->queue[seeds++] = group;
        last_home = home;
    }
    return seeds;
}

static void find_rounds(Spread* spread, size_t queued, uint32_t rounds) {
    Group* groups = spread->groups;
    for (size_t at = 0; at < queued && groups[spread->queue[at]].round < rounds; at++) {
        uint32_t hub = spread->queue[at], round = groups[hub].round;
        for (const Spoke* spoke = spokes_of(spread, hub); spoke < spokes_of(spread, hub + 1); spoke++) {
            bool has_a = groups[spoke->a].round <= round, has_b = groups[spoke->b].round <= round;
            uint32_t third = has_a ? spoke->b : spoke->a;
            if (has_a == has_b || groups[third].round != UNREACHED) continue;
            groups[third].round = round + 1;
            spread->queue[queued++] = third;
        }
    }
}

static double distance(const Spread* spread, uint32_t p, uint32_t q) {
    double sum = 0;
    for (size_t column = 0; column < spread->columns; column++) {
        double gap = spread->cells[p * spread->columns + column] - spread->cells[q * spread->columns + column];
        sum += gap * gap;
    }
    return sum;
}

// Sets a group's cells to the mean of its votes, and its stream by their doubt.
static void predict(Spread* spread, uint32_t group) {
    typedef struct {
        double edge, far, weight, doubt;
    } Vote;
    static const Vote BLIND = {0.5, 0, 1, 2}, BACKED = {1.75, 1.5, 2, 2}, DIAGONAL = {8, 8, 8, 1};
    const Group* groups = spread->groups;
    size_t columns = spread->columns;
    uint32_t round = groups[group].round;
    double votes[WIDEST] = {0}, weights = 0, doubt = INFINITY, *cells = spread->cells;
    for (const Spoke* spoke = spokes_of(spread, group); spoke < spokes_of(spread, group + 1); spoke++) {
        uint32_t a = spoke->a, b = spoke->b, c = spoke->far;
        if (groups[a].round >= round || groups[b].round >= round) continue;
        double base = distance(spread, a, b);
        Vote vote = BLIND;
        if (c == NONE || groups[c].round >= round)
            c = a;
        else
            vote = base > distance(spread, c, a) && base > distance(spread, b, c) ? DIAGONAL : BACKED;
        for (size_t i = 0; i < columns; i++)
            votes[i] +=
                (cells[a * columns + i] + cells[b * columns + i]) * vote.edge - cells[c * columns + i] * vote.far;
        weights += vote.weight;
        double own_doubt = sqrt(base) * vote.doubt;
        doubt = own_doubt < doubt ? own_doubt : doubt;
    }
    for (size_t i = 0; i < columns; i++) cells[group * columns + i] = floor(votes[i] / weights + 0.5);
    spread->groups[group].stream = FIRST_DOUBT + magnitude(doubt, DOUBT_BITS);
}

// The seeds and the groups that no round reaches are running totals. The others correct a prediction.
static void read_round(Spread* spread, const uint32_t* members, size_t count, uint32_t round) {
    bool predicted = round > 0 && round < UNREACHED;
    for (size_t i = 0; i < count && predicted; i++) predict(spread, members[i]);
    for (size_t column = 0; column < spread->columns; column++) {
        int64_t total = 0;
        for (size_t i = 0; i < count; i++) {
            double* cell = &spread->cells[members[i] * spread->columns + column];
            int stream = round == UNREACHED ? PLAIN_CELLS : spread->groups[members[i]].stream;
            *cell = predicted ? *cell + (double)next_signed(spread->reader, stream)
                              : (double)next_total(spread->reader, stream, &total);
        }
    }
}

static void read_rounds(Spread* spread) {
    size_t ends[UNREACHED + 2] = {0};
    for (size_t group = 0; group < spread->count; group++) ends[spread->groups[group].round + 1]++;
    for (int round = 0; round < UNREACHED; round++) ends[round + 1] += ends[round];
    for (uint32_t group = 0; group < spread->count; group++) spread->queue[ends[spread->groups[group].round]++] = group;
    size_t start = 0;
    for (uint32_t round = 0; round <= UNREACHED; start = ends[round++])
        read_round(spread, spread->queue + start, ends[round] - start, round);
}

static void read_spread(Spread* spread, const uint32_t* corners, const uint32_t* group_of, size_t triangles,
                        uint32_t rounds, int64_t interval) {
    const RigHeap* heap = spread->reader->streams->heap;
    spread->groups = heap_zeros(heap, spread->count + 1, sizeof(Group));
    spread->spokes = heap_take(heap, 3 * triangles + 1, sizeof(Spoke));
    spread->queue = heap_take(heap, spread->count + 1, sizeof(uint32_t));
    if (expect(spread->reader, spread->groups && spread->spokes && spread->queue, OUT_OF_MEMORY))
        list_spokes(spread, corners, group_of, triangles);
    if (!spread->reader->fault) {
        find_far_groups(spread);
        find_rounds(spread, find_seeds(spread, interval), rounds);
        read_rounds(spread);
    }
    heap_free(heap, spread->groups);
    heap_free(heap, spread->spokes);
    heap_free(heap, spread->queue);
}

RigFault rig_decode_cells(double* cells, double* signs, const RigStreams* streams, int64_t* cursors, size_t columns,
                          size_t coded_triangles, const uint32_t* corners, const uint32_t* group_of,
                          const uint32_t* owners, const uint32_t* sources, size_t triangles, size_t vertices,
                          size_t groups, size_t images, size_t primitives) {
    (void)vertices;
    if (columns > WIDEST || coded_triangles > triangles || triangles > INT32_MAX / 3 || images > groups ||
        groups > INT32_MAX)
        return "does not fit its mesh";
    Reader reader = {streams, cursors, NULL};
    bool mirrored = next_number(&reader, SETTINGS);
    int64_t rounds = next_number(&reader, SETTINGS), interval = next_number(&reader, SETTINGS);
    if (!expect(&reader, rounds <= MOST_ROUNDS && interval > 0, "has too many rounds or no seed interval"))
        return reader.fault;
    for (size_t column = 0; column < columns; column++)
        for (size_t owner = 0; owner < primitives; owner++)
            signs[owner * columns + column] = next_number(&reader, SETTINGS) ? -1 : 1;

    size_t count = mirrored ? groups - images : groups;
    // With no round, there is no seed either: every group is one that was not reached.
    Spread spread = {.reader = &reader, .cells = cells, .columns = columns, .count = count};
    read_spread(&spread, corners, group_of,
                !rounds    ? 0
                : mirrored ? coded_triangles
                           : triangles,
                (uint32_t)rounds, interval);
    for (size_t column = 0; column < columns && !reader.fault; column++) {
        int64_t offset = 0;
        for (size_t group = count; group < groups; group++) {
            double reflected =
                cells[sources[group - count] * columns + column] * signs[owners[group] * columns + column];
            cells[group * columns + column] = reflected + (double)next_total(&reader, MIRROR_OFFSETS, &offset);
        }
    }
    return reader.fault;
}
