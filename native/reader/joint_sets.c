#include "joint_sets.h"

#include "reading.h"

enum { COUNTS, SET_SIZES, TOTALS, FIRST_JOINTS, JOINT_GAPS, PARTNERS, COPIES, CHOICES, FIRST_SHARES, TOTAL_BITS = 9 };
enum { SAME_SET = 0, NEW_SET = 1, JOINTS = 1 << 16 };

static const char NO_SUCH_JOINT[] = "names a joint out of range";

typedef struct {
    uint16_t joints[RIG_INFLUENCES];
    int64_t size, total;
    size_t first, last; // Of the points that chose it, counted from 1.
} Set;

typedef struct {
    size_t next;   // The next point with its set, counted from 1.
    int64_t given; // Its shares so far.
    bool copied;
} Point;

static void read_sets(Reader* reader, Set* sets, size_t count) {
    int64_t first_joint = 0;
    for (Set* set = sets; set < sets + count; set++) {
        set->size = next_number(reader, SET_SIZES);
        set->total = next_number(reader, TOTALS);
        if (!expect(reader, set->size <= RIG_INFLUENCES && set->total > 0, "has a joint set that cannot be")) return;
        int64_t joint = next_total(reader, FIRST_JOINTS, &first_joint);
        for (int lane = 0; lane == 0 || lane < set->size; lane++) {
            if (lane) joint += next_number(reader, JOINT_GAPS) + 1;
            if (!expect(reader, joint >= 0 && joint < JOINTS, NO_SUCH_JOINT)) return;
            set->joints[lane] = (uint16_t)joint;
        }
    }
}

static void read_partners(Reader* reader, uint16_t* partners, int64_t count) {
    for (int64_t joint = 0; joint < count && !reader->fault; joint++) {
        int64_t partner = joint + next_signed(reader, PARTNERS);
        if (expect(reader, partner >= 0 && partner < JOINTS, NO_SUCH_JOINT) && joint < JOINTS)
            partners[joint] = (uint16_t)partner;
    }
}

static void read_choices(Reader* reader, Set* sets, size_t set_count, Point* points, size_t count, size_t originals) {
    int64_t named = 0, chosen = -1;
    for (size_t point = 0; point < count && !reader->fault; point++) {
        points[point].copied = point >= originals && !next_number(reader, COPIES);
        if (points[point].copied) continue;
        int64_t told = next_number(reader, CHOICES);
        if (told != SAME_SET) chosen = told == NEW_SET ? named++ : named - (told - 1);
        if (!expect(reader, chosen >= 0 && chosen < (int64_t)set_count, "names a joint set that it does not have"))
            return;
        Set* set = &sets[chosen];
        *(set->last ? &points[set->last - 1].next : &set->first) = point + 1;
        set->last = point + 1;
    }
}

static void read_lane(Reader* reader, uint16_t* joints, float* weights, const Set* set, Point* points, int lane) {
    int stream = FIRST_SHARES + magnitude((double)set->total / 4, TOTAL_BITS);
    int64_t share = 0;
    for (size_t at = set->first; at; at = points[at - 1].next) {
        int64_t left = set->total - points[at - 1].given;
        share = lane + 1 < set->size ? share + next_signed(reader, stream) : left;
        if (!expect(reader, share >= 0 && share <= left, "has a negative weight")) return;
        points[at - 1].given += share;
        joints[(at - 1) * RIG_INFLUENCES + lane] = share ? set->joints[lane] : 0;
        weights[(at - 1) * RIG_INFLUENCES + lane] = (float)((double)share / (double)set->total);
    }
}

static int32_t rank_of(uint16_t joint, float weight) { return weight > 0 ? joint : JOINTS; }

static void order_lanes(uint16_t* joints, float* weights) {
    for (int lane = 0; lane < RIG_INFLUENCES; lane++) {
        uint16_t joint = weights[lane] > 0 ? joints[lane] : 0;
        float weight = weights[lane];
        int at = lane;
        for (; at && rank_of(joints[at - 1], weights[at - 1]) > rank_of(joint, weight); at--) {
            joints[at] = joints[at - 1];
            weights[at] = weights[at - 1];
        }
        joints[at] = joint;
        weights[at] = weight;
    }
}

RigFault rig_decode_influences(uint16_t* joints, float* weights, const RigStreams* streams, int64_t* cursors,
                               const uint32_t* sources, size_t points, size_t images) {
    Reader reader = {streams, cursors, NULL};
    int64_t set_count = next_number(&reader, COUNTS), partner_count = next_number(&reader, COUNTS);
    expect(&reader, images <= points, "does not fit its mesh");
    expect(&reader, set_count >= 1 && set_count <= (int64_t)points, "has a wrong number of joint sets");
    if (reader.fault) return reader.fault;
    memset(joints, 0, points * RIG_INFLUENCES * sizeof(uint16_t));
    memset(weights, 0, points * RIG_INFLUENCES * sizeof(float));
    Set* sets = heap_zeros(streams->heap, (size_t)set_count, sizeof(Set));
    Point* states = heap_zeros(streams->heap, points + 1, sizeof(Point));
    uint16_t* partners = heap_take(streams->heap, JOINTS, sizeof(uint16_t));
    if (expect(&reader, sets && states && partners, OUT_OF_MEMORY)) {
        read_sets(&reader, sets, (size_t)set_count);
        read_partners(&reader, partners, partner_count);
        read_choices(&reader, sets, (size_t)set_count, states, points, points - images);
    }
    for (int lane = 0; lane < RIG_INFLUENCES; lane++)
        for (int64_t set = 0; set < set_count && !reader.fault; set++)
            if (lane < sets[set].size) read_lane(&reader, joints, weights, &sets[set], states, lane);
    for (size_t image = 0; image < images && !reader.fault; image++) {
        size_t point = points - images + image;
        for (size_t lane = 0; lane < RIG_INFLUENCES && states[point].copied; lane++) {
            size_t from = (size_t)sources[image] * RIG_INFLUENCES + lane, to = point * RIG_INFLUENCES + lane;
            if (expect(&reader, joints[from] < partner_count, "mirrors a joint that has no partner"))
                joints[to] = partners[joints[from]];
            weights[to] = weights[from];
        }
    }
    for (size_t point = 0; point < points; point++)
        order_lanes(joints + point * RIG_INFLUENCES, weights + point * RIG_INFLUENCES);
    heap_free(streams->heap, sets);
    heap_free(streams->heap, states);
    heap_free(streams->heap, partners);
    return reader.fault;
}

RigFault rig_decode_boxes(float* boxes, const float* positions, const uint16_t* joints, const float* weights,
                          const int64_t* firsts, const int64_t* ends, const int64_t* bases, size_t joint_count,
                          size_t vertices, size_t runs) {
    (void)vertices;
    for (size_t i = 0; i < 6 * joint_count; i++) boxes[i] = i % 6 < 3 ? INFINITY : -INFINITY;
    for (size_t run = 0; run < runs; run++)
        for (int64_t lane = firsts[run] * RIG_INFLUENCES; lane < ends[run] * RIG_INFLUENCES; lane++) {
            if (!(weights[lane] > 0)) continue;
            size_t joint = (size_t)bases[run] + joints[lane];
            if (joint >= joint_count) return "bounds a joint past the end";
            float *low = boxes + 6 * joint, *high = low + 3;
            for (int axis = 0; axis < 3; axis++) {
                float value = positions[3 * (lane / RIG_INFLUENCES) + axis] + 0.0F;
                low[axis] = value < low[axis] ? value : low[axis];
                high[axis] = value > high[axis] ? value : high[axis];
            }
        }
    return NULL;
}
