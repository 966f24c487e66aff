// If q[a] is where joint a alone would carry a vertex, and x is a change of weights that sums to zero, the vertex moves
// by |Σ x[a] q[a]|² = -½ Σ x[a] x[b] |q[a] - q[b]|². So the squared error over all poses depends only on the *spread*
// |q[a] - q[b]|² of each pair of joints, summed over the poses. Every four are tried, each by Cramer's rule.
#include "best_four.h"

#include "pair_forms.h"

#include "../common/scratch.h"

enum { MOST_CHOICE = 8 };

// Four vertices side by side.
typedef struct {
    Wide among[MOST_CHOICE][MOST_CHOICE]; // The spreads of the lanes that may be chosen.
    Wide pulls[MOST_CHOICE];              // Each one's spread from where the source's weights carry the vertex.
    Wide choices;                         // How many of them there are.
} Problem;

typedef struct {
    Wide lanes[RIG_INFLUENCES];
    Wide shares[RIG_INFLUENCES];
    Wide error; // Up to a constant.
} Fit;

static void add_spreads(double* spreads, const double* position, const uint32_t* pair_of, const double* forms,
                        size_t count) {
    double products[FORM_ENTRIES];
    int entry = 0;
    for (int i = 0; i < 4; i++) {
        for (int j = i; j < 4; j++) products[entry++] = position[i] * position[j] * (i == j ? 1 : 2);
    }
    for (size_t at = 0; at < count; at++) {
        const double* form = forms + (size_t)pair_of[at] * FORM_ENTRIES;
        double spread = 0;
        for (entry = 0; entry < FORM_ENTRIES; entry++) spread += form[entry] * products[entry];
        spreads[at] += spread;
    }
}

// Makes a vertex the problem's `at`th. `spreads` is (choice, lanes).
static void enter(Problem* problem, size_t at, const double* spreads, const double* weights, size_t choice,
                  size_t lanes, double ridge) {
    double largest = 0;
    for (size_t i = 0; i < choice * lanes; i++) largest = larger(spreads[i], largest);
    if (largest == 0) largest = 1;
    for (size_t a = 0; a < choice; a++) {
        double pull = 0;
        for (size_t b = 0; b < lanes; b++) {
            double spread = spreads[a * lanes + b] / largest + (a == b ? 0 : ridge);
            pull += spread * weights[b];
            if (b < choice) problem->among[a][b][at] = spread;
        }
        problem->pulls[a][at] = pull;
    }
    problem->choices[at] = (double)choice;
}

static Wide dot(const Wide a[3], const Wide b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static void cross(Wide product[3], const Wide a[3], const Wide b[3]) {
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

// The first weight is 1 less the others, which leaves a 3 × 3 system.
static void solve(Wide shares[RIG_INFLUENCES], const Problem* problem, const size_t lanes[RIG_INFLUENCES]) {
    const Wide* edges = problem->among[lanes[0]];
    const size_t* others = lanes + 1;
    Wide gram[3][3], wanted[3], minors[3][3];
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            gram[i][j] = (edges[others[i]] + edges[others[j]] - problem->among[others[i]][others[j]]) / 2;
        }
        wanted[i] = (edges[others[i]] + problem->pulls[lanes[0]] - problem->pulls[others[i]]) / 2;
    }
    for (int i = 0; i < 3; i++) cross(minors[i], gram[(i + 1) % 3], gram[(i + 2) % 3]);
    Wide volume = dot(minors[0], gram[0]);
    volume = wide_select(wide_below(wide_of(0), volume), volume, wide_of(1));
    for (int i = 0; i < 3; i++) shares[i + 1] = dot(minors[i], wanted) / volume;
    shares[0] = 1 - shares[1] - shares[2] - shares[3];
}

// Takes the fit on some rising lanes wherever it is better.
static void try_lanes(Fit* best, const Problem* problem, const size_t lanes[RIG_INFLUENCES]) {
    Wide shares[RIG_INFLUENCES], sum = {0}, pulled = {0}, spread = {0};
    solve(shares, problem, lanes);
    for (int i = 0; i < RIG_INFLUENCES; i++) {
        shares[i] = wide_max(shares[i], wide_of(0));
        sum += shares[i];
    }
    for (int i = 0; i < RIG_INFLUENCES; i++) shares[i] /= sum;
    for (int i = 0; i < RIG_INFLUENCES; i++) {
        Wide own = {0};
        for (int j = 0; j < RIG_INFLUENCES; j++) own += problem->among[lanes[i]][lanes[j]] * shares[j];
        spread += shares[i] * own;
        pulled += shares[i] * problem->pulls[lanes[i]];
    }
    Wide error = pulled - spread / 2;
    WideMask allowed = wide_below(wide_of((double)lanes[RIG_INFLUENCES - 1]), problem->choices);
    WideMask better = allowed & wide_below(error, best->error);
    best->error = wide_select(better, error, best->error);
    for (int i = 0; i < RIG_INFLUENCES; i++) {
        best->lanes[i] = wide_select(better, wide_of((double)lanes[i]), best->lanes[i]);
        best->shares[i] = wide_select(better, shares[i], best->shares[i]);
    }
}

// Of equal fits, the one with the stronger lanes. If none has an error that is a number, the strongest lane alone.
static Fit best_fit(const Problem* problem) {
    Fit best = {.shares = {wide_of(1)}, .error = wide_of(INFINITY)};
    size_t choice = (size_t)wide_largest(problem->choices);
    for (size_t a = 0; a < choice; a++) {
        for (size_t b = a + 1; b < choice; b++) {
            for (size_t c = b + 1; c < choice; c++) {
                for (size_t d = c + 1; d < choice; d++) try_lanes(&best, problem, (size_t[]){a, b, c, d});
            }
        }
    }
    return best;
}

RigStatus rig_best_four(double* fitted, const double* weights, const int64_t* starts, const double* positions,
                        const uint32_t* pair_of, const double* forms, double ridge, size_t vertices, size_t points,
                        size_t choice, size_t lanes, size_t pairs) {
    (void)points, (void)pairs;
    Scratch scratch = {0};
    double* spreads = scratch_take(&scratch, choice * lanes, sizeof(double));
    memset(fitted, 0, vertices * lanes * sizeof(double));
    for (size_t first = 0; !scratch.failed && first < vertices; first += WIDE) {
        size_t count = vertices - first < WIDE ? vertices - first : WIDE;
        Problem problem = {0};
        for (size_t at = 0; at < count; at++) {
            const double* own = weights + (first + at) * lanes;
            size_t own_choice = RIG_INFLUENCES;
            while (own_choice < choice && own[own_choice] > 0) own_choice++;
            memset(spreads, 0, choice * lanes * sizeof(double));
            for (size_t point = (size_t)starts[first + at]; point < (size_t)starts[first + at + 1]; point++) {
                add_spreads(spreads, positions + 4 * point, pair_of + point * choice * lanes, forms,
                            own_choice * lanes);
            }
            enter(&problem, at, spreads, own, own_choice, lanes, ridge);
        }
        Fit best = best_fit(&problem);
        for (size_t at = 0; at < count; at++) {
            double* own = fitted + (first + at) * lanes;
            for (int i = 0; i < RIG_INFLUENCES; i++) own[(size_t)best.lanes[i][at]] += best.shares[i][at];
        }
    }
    return scratch_finish(&scratch);
}
