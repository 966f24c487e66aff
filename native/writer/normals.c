// Offsets are stereographic coordinates about a predicted pole, in the frame of Duff et al., "Building an Orthonormal
// Basis, Revisited" (JCGT 6:1, 2017).
#include "normals.h"

#include "tagged.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SETTINGS = 0, MIRRORED_STREAM = 3, STREAMS_OF_FLAT = 4, STREAMS_OF_SMOOTH = 12, MOST_HEIGHT_BITS = 7 };
enum { BY_AREA, BY_ANGLE, BY_MIRROR, PREDICTORS };
enum { FINER_STEPS = 10 }; // Together they halve the step.

static const double ANTIPODE = 4000; // The offset that stands for the direction opposite a pole, within 0.0005 radians.
static const double BYTE_ONE = 127;
static const double BYTE_ERROR = 0.007; // The most that rounding its components to bytes moves a unit vector.

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    Vector normal; // Twice as long as the area.
    double angle_weights[3];
    double height;
} Face;

typedef struct {
    Vector pole;
    int64_t steps[2];
} Prediction;

typedef struct {
    Vector wanted, decoded;
    Prediction by[PREDICTORS];
    double tallest;
    size_t corners;
} Group;

typedef struct {
    const int64_t *sources, *signs;
    size_t count;
} Mirrors;

typedef struct {
    int originals, images;
} Predictors;

static double dot(Vector p, Vector q) { return p.x * q.x + p.y * q.y + p.z * q.z; }
static Vector plus(Vector p, Vector q) { return (Vector){p.x + q.x, p.y + q.y, p.z + q.z}; }
static Vector minus(Vector p, Vector q) { return (Vector){p.x - q.x, p.y - q.y, p.z - q.z}; }
static Vector times(Vector p, double factor) { return (Vector){p.x * factor, p.y * factor, p.z * factor}; }
static Vector over(Vector p, double divisor) { return (Vector){p.x / divisor, p.y / divisor, p.z / divisor}; }
static double larger(double a, double b) { return a > b ? a : b; }
static Vector whole_vector(const int64_t* p) { return (Vector){(double)p[0], (double)p[1], (double)p[2]}; }

static Vector unit(Vector p) {
    double square = dot(p, p);
    return square > 0 ? over(p, sqrt(square)) : (Vector){0, 0, 1};
}

static Face face_of(const int64_t* corners, const int64_t* cells) {
    Vector edges[3];
    double squares[3], lengths[3];
    for (int k = 0; k < 3; k++) {
        edges[k] = minus(whole_vector(cells + 3 * corners[(k + 1) % 3]), whole_vector(cells + 3 * corners[k]));
        squares[k] = dot(edges[k], edges[k]);
        lengths[k] = sqrt(squares[k]);
    }
    Vector p = edges[0], q = edges[1];
    Face face = {.normal = {p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x}};
    double area = sqrt(dot(face.normal, face.normal));
    face.height = area / larger(larger(lengths[0], lengths[1]), larger(lengths[2], 1));
    for (int k = 0; k < 3; k++) {
        int before = (k + 2) % 3, after = (k + 1) % 3;
        double twice_cosine = (squares[k] + squares[before] - squares[after]) / larger(lengths[k] * lengths[before], 1);
        double chord = larger(2 - twice_cosine, 0);                        // Squared.
        double angle = sqrt(chord) * (1 + chord * (0.03 + chord * 0.014)); // Its arc, without trigonometry.
        face.angle_weights[k] = angle / larger(area, 1);
    }
    return face;
}

static void add_corner(Group* group, const Face* face, int corner) {
    group->by[BY_AREA].pole = plus(group->by[BY_AREA].pole, face->normal);
    group->by[BY_ANGLE].pole = plus(group->by[BY_ANGLE].pole, times(face->normal, face->angle_weights[corner]));
    group->tallest = larger(group->tallest, face->height);
    group->corners++;
}

static void frame_of(Vector* axes, Vector pole) {
    double side = pole.z < 0 ? -1 : 1, bend = -1 / (side + pole.z), twist = pole.x * pole.y * bend;
    axes[0] = (Vector){1 + side * pole.x * pole.x * bend, side * twist, -side * pole.x};
    axes[1] = (Vector){twist, side + pole.y * pole.y * bend, -pole.y};
}

// Finds the steps from the pole: none where the pole itself is near enough. Returns about their bits.
static int aim(Prediction* prediction, Vector wanted, double step, double error) {
    Vector miss = minus(prediction->pole, wanted), axes[2];
    prediction->steps[0] = prediction->steps[1] = 0;
    if (dot(miss, miss) < (0.99 * error) * (0.99 * error)) return 0;
    frame_of(axes, prediction->pole);
    double height = 1 + dot(prediction->pole, wanted), offsets[2] = {ANTIPODE, 0};
    int bits = 0;
    for (int i = 0; i < 2; i++) {
        if (height >= 2 / (ANTIPODE * ANTIPODE)) offsets[i] = dot(axes[i], wanted) / height;
        prediction->steps[i] = (int64_t)rint(offsets[i] / step);
        bits += bit_length(llabs(prediction->steps[i]));
    }
    return bits;
}

static Vector decode(const Prediction* prediction, double step) {
    Vector axes[2];
    frame_of(axes, prediction->pole);
    double u = (double)prediction->steps[0] * step, v = (double)prediction->steps[1] * step, square = u * u + v * v;
    return over(plus(plus(times(axes[0], 2 * u), times(axes[1], 2 * v)), times(prediction->pole, 1 - square)),
                1 + square);
}

static bool is_within(Vector normal, Vector wanted, double error) {
    Vector miss = minus(normal, wanted);
    return dot(miss, miss) <= error * error;
}

static double as_byte(double component) { return floor((float)component * BYTE_ONE + 0.5); }

// Whether it is near enough, both as it is stored and as a loader uploads it in three signed bytes.
static bool is_near(Vector normal, Vector wanted, double error) {
    if (!is_within(normal, wanted, error)) return false;
    return error < 2 * BYTE_ERROR ||
           is_within(unit((Vector){as_byte(normal.x), as_byte(normal.y), as_byte(normal.z)}), wanted, error);
}

// Decodes the group, from the first cell at or around its steps that is near enough. False if there is none.
static bool settle(Group* group, int by, double step, double error) {
    static const int AROUND[9][2] = {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    for (int cell = 0; cell < 9; cell++) {
        Prediction moved = group->by[by];
        for (int i = 0; i < 2; i++) moved.steps[i] += AROUND[cell][i];
        group->decoded = decode(&moved, step);
        if (is_near(group->decoded, group->wanted, error)) {
            group->by[by] = moved;
            return true;
        }
    }
    group->decoded = decode(&group->by[by], step);
    return false;
}

// Aims every group with the two predictors from the faces, and returns the cheaper one.
static int predict_from_faces(Group* groups, size_t count, double step, double error) {
    int64_t bits[2] = {0};
    for (Group* group = groups; group < groups + count; group++)
        for (int by = BY_AREA; by <= BY_ANGLE; by++) bits[by] += aim(&group->by[by], group->wanted, step, error);
    return bits[BY_ANGLE] < bits[BY_AREA] ? BY_ANGLE : BY_AREA;
}

// The bits that predicting an image from its source saves.
static int try_mirror(Group* image, Vector source, const int64_t* signs, int rival, double step, double error) {
    Vector sign = whole_vector(signs);
    image->by[BY_MIRROR].pole = (Vector){source.x * sign.x, source.y * sign.y, source.z * sign.z};
    const int64_t* steps = image->by[rival].steps;
    return bit_length(llabs(steps[0])) + bit_length(llabs(steps[1])) -
           aim(&image->by[BY_MIRROR], image->wanted, step, error);
}

// Chooses the predictors and each group's steps. False if `step` is too coarse for some group.
static bool round_groups(Predictors* chosen, Group* all, size_t groups, Mirrors mirrors, double step, double error) {
    size_t originals = groups - mirrors.count;
    chosen->originals = predict_from_faces(all, groups, step, error);
    bool are_near = true;
    for (size_t i = 0; i < originals; i++) are_near &= settle(&all[i], chosen->originals, step, error);
    int64_t saved = 0;
    for (size_t i = 0; i < mirrors.count; i++) {
        Vector source = all[mirrors.sources[i]].decoded;
        saved += try_mirror(&all[originals + i], source, mirrors.signs + 3 * i, chosen->originals, step, error);
    }
    chosen->images = saved > 0 ? BY_MIRROR : chosen->originals;
    for (size_t i = originals; i < groups; i++) are_near &= settle(&all[i], chosen->images, step, error);
    return are_near;
}

static int stream_of(const Group* group) {
    return (group->corners > 2 ? STREAMS_OF_SMOOTH : STREAMS_OF_FLAT) + whole_bits(group->tallest, MOST_HEIGHT_BITS);
}

RigStatus rig_encode_normals(float* decoded, int64_t* numbers, const float* normals, const int64_t* corners,
                             const int64_t* cells, const int64_t* group_of, const int64_t* sources,
                             const int64_t* signs, double error, size_t groups, size_t triangles, size_t vertices,
                             size_t images, size_t room) {
    (void)vertices, (void)room;
    Face* faces = malloc((triangles + 1) * sizeof(Face));
    Group* all = calloc(groups + 1, sizeof(Group));
    if (!faces || !all) {
        free(faces);
        free(all);
        return RIG_NO_MEMORY;
    }
    for (size_t i = 0; i < groups; i++)
        all[i].wanted = unit((Vector){normals[3 * i], normals[3 * i + 1], normals[3 * i + 2]});
    for (size_t i = 0; i < triangles; i++) faces[i] = face_of(corners + 3 * i, cells);
    for (int corner = 0; corner < 3; corner++)
        for (size_t i = 0; i < triangles; i++) add_corner(&all[group_of[corners[3 * i + corner]]], &faces[i], corner);

    for (size_t i = 0; i < groups; i++)
        for (int by = BY_AREA; by <= BY_ANGLE; by++) all[i].by[by].pole = unit(all[i].by[by].pole);

    // An offset turns a normal by at most twice its length, and rounding is off by half a diagonal at most. So the
    // first step would do without the bytes, and half of it does with them.
    float step = (float)(error * 0.7);
    Predictors by;
    Mirrors mirrors = {sources, signs, images};
    for (int left = FINER_STEPS; !round_groups(&by, all, groups, mirrors, step, error) && left > 0; left--)
        step *= 0.93f;

    uint32_t step_bits;
    memcpy(&step_bits, &step, sizeof step_bits);
    *numbers++ = tagged(SETTINGS, step_bits);
    *numbers++ = tagged(SETTINGS, by.originals == BY_ANGLE);
    *numbers++ = tagged(SETTINGS, by.images == BY_MIRROR);
    for (size_t i = 0; i < groups; i++) {
        bool mirrored = by.images == BY_MIRROR && i >= groups - images;
        const Prediction* chosen = &all[i].by[mirrored ? BY_MIRROR : by.originals];
        Vector normal = all[i].decoded;
        int stream = mirrored ? MIRRORED_STREAM : stream_of(&all[i]);
        numbers[i] = tagged(stream, folded(chosen->steps[0]));
        numbers[groups + i] = tagged(stream, folded(chosen->steps[1]));
        decoded[3 * i] = (float)(normal.x + 0.0);
        decoded[3 * i + 1] = (float)(normal.y + 0.0);
        decoded[3 * i + 2] = (float)(normal.z + 0.0);
    }
    free(faces);
    free(all);
    return RIG_DONE;
}
