#include "shares.h"

#include <math.h>

void rig_sort_influences(uint16_t* sorted_joints, float* sorted_weights, const uint16_t* joints, const float* weights,
                         size_t vertices) {
    for (size_t first = 0; first < vertices * RIG_INFLUENCES; first += RIG_INFLUENCES) {
        size_t end = first;
        for (size_t lane = first; lane < first + RIG_INFLUENCES; lane++) {
            sorted_joints[lane] = 0, sorted_weights[lane] = 0;
            if (!(weights[lane] > 0)) continue;
            size_t place = end++;
            for (; place > first && sorted_joints[place - 1] > joints[lane]; place--)
                sorted_joints[place] = sorted_joints[place - 1], sorted_weights[place] = sorted_weights[place - 1];
            sorted_joints[place] = joints[lane], sorted_weights[place] = weights[lane];
        }
    }
}

// The method of largest remainders.
static void share_out(int64_t* shares, const float* weights, int64_t total, const int32_t* ties) {
    double sum = 0, remainders[RIG_INFLUENCES];
    for (int lane = 0; lane < RIG_INFLUENCES; lane++) {
        shares[lane] = 0;
        if (weights[lane] > 0) sum += weights[lane];
    }
    if (!(sum > 0 && sum < INFINITY)) return;
    double scale = (double)total / sum;
    int64_t missing = total;
    for (int lane = 0; lane < RIG_INFLUENCES; lane++) {
        double exact = weights[lane] * scale;
        if (weights[lane] > 0) shares[lane] = (int64_t)exact;
        remainders[lane] = weights[lane] > 0 ? exact - (double)shares[lane] : -1;
        missing -= shares[lane];
    }
    for (int turn = 0; turn < missing && turn < RIG_INFLUENCES; turn++) {
        int best = 0;
        for (int lane = 1; lane < RIG_INFLUENCES; lane++)
            if (remainders[lane] > remainders[best] ||
                (remainders[lane] == remainders[best] && ties[lane] < ties[best]))
                best = lane;
        shares[best]++;
        remainders[best] = -2;
    }
}

void rig_round_shares(int64_t* shares, float* rounded, const float* weights, const int64_t* totals, const int32_t* ties,
                      size_t vertices) {
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        size_t first = vertex * RIG_INFLUENCES;
        share_out(shares + first, weights + first, totals[vertex], ties + first);
        for (size_t lane = first; lane < first + RIG_INFLUENCES; lane++)
            rounded[lane] = (float)((double)shares[lane] / (double)totals[vertex]);
    }
}
