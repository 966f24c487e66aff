// Two insertion sorts: a vertex has few lanes.
#include "merged_lanes.h"

typedef struct {
    int64_t* joints;
    double* weights;
    size_t count;
} Lanes;

static void insert_by_joint(Lanes* lanes, int64_t joint, double weight) {
    size_t at = lanes->count++;
    for (; at > 0; at--) {
        if (lanes->joints[at - 1] < joint || (lanes->joints[at - 1] == joint && lanes->weights[at - 1] <= weight))
            break;
        lanes->joints[at] = lanes->joints[at - 1];
        lanes->weights[at] = lanes->weights[at - 1];
    }
    lanes->joints[at] = joint;
    lanes->weights[at] = weight;
}

static void insert_by_weight(Lanes* lanes, int64_t joint, double weight) {
    size_t at = lanes->count++;
    for (; at > 0 && lanes->weights[at - 1] < weight; at--) {
        lanes->joints[at] = lanes->joints[at - 1];
        lanes->weights[at] = lanes->weights[at - 1];
    }
    lanes->joints[at] = joint;
    lanes->weights[at] = weight;
}

void rig_merged_lanes(int64_t* merged_joints, double* merged_weights, const int64_t* joints, const double* weights,
                      size_t vertices, size_t lanes) {
    for (size_t first = 0; first < vertices * lanes; first += lanes) {
        Lanes listed = {merged_joints + first, merged_weights + first, 0};
        for (size_t at = first; at < first + lanes; at++) {
            if (weights[at] > 0) insert_by_joint(&listed, joints[at], weights[at]);
        }
        Lanes merged = {listed.joints, listed.weights, 0}; // In place: it never passes the lanes that have been read.
        for (size_t at = 0; at < listed.count;) {
            int64_t joint = listed.joints[at];
            double sum = 0;
            for (; at < listed.count && listed.joints[at] == joint; at++) sum += listed.weights[at];
            insert_by_weight(&merged, joint, sum);
        }
        for (size_t at = merged.count; at < lanes; at++) {
            merged.joints[at] = 0;
            merged.weights[at] = 0;
        }
    }
}
