#include "normals.h"

#include "reading.h"

enum { SETTINGS = 0, MIRROR_TURNS = 3, FIRST_HEIGHT = 4, HEIGHT_BITS = 7, MANY_CORNERS = 8 }; // Streams.

typedef struct {
    double cross[3];
    double weights[3]; // Of its corners.
    double height;
} Face;

typedef struct {
    double normal[3]; // At first the sum of its faces.
    double tallest;
    double turn[2];
    size_t corners;
} Group;

static double at_least(double value, double least) { return value > least ? value : least; }

static double square_of(const double* v) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }

static inline Pair both_at_least(Pair values, Pair least) {
    return (Pair){at_least(values[0], least[0]), at_least(values[1], least[1])};
}

static inline Pair squares_of(const Pair* v) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }

// Two side by side, since roots and divisions are most of the work. `p` has three positions for each.
static void measure_faces(Face* faces, const double* const* p, bool by_angle) {
    const Pair zero = {0, 0}, one = {1, 1};
    Pair e[3][3], s[3], l[3], longest = one, cross[3], weights[3] = {one, one, one};
    for (int k = 0; k < 3; k++) {
        for (int axis = 0, next = (k + 1) % 3; axis < 3; axis++)
            e[k][axis] = (Pair){p[next][axis], p[3 + next][axis]} - (Pair){p[k][axis], p[3 + k][axis]};
        s[k] = squares_of(e[k]);
        l[k] = roots_of(s[k]);
        longest = both_at_least(l[k], longest);
    }
    for (int axis = 0; axis < 3; axis++) {
        int second = (axis + 1) % 3, third = (axis + 2) % 3;
        cross[axis] = e[0][second] * e[1][third] - e[0][third] * e[1][second];
    }
    Pair area = roots_of(squares_of(cross)), height = area / longest;
    for (int k = 0; k < 3 && by_angle; k++) {
        int before = (k + 2) % 3, after = (k + 1) % 3;
        Pair h = both_at_least(2 - (s[k] + s[before] - s[after]) / both_at_least(l[k] * l[before], one), zero);
        weights[k] = roots_of(h) * (1 + h * (0.03 + h * 0.014)) / both_at_least(area, one);
    }
    for (int i = 0; i < 2; i++)
        faces[i] =
            (Face){{cross[0][i], cross[1][i], cross[2][i]}, {weights[0][i], weights[1][i], weights[2][i]}, height[i]};
}

static void add_faces(Group* groups, const Face* faces, const uint32_t* corners, const uint32_t* group_of,
                      size_t triangles) {
    for (int k = 0; k < 3; k++)
        for (size_t triangle = 0; triangle < triangles; triangle++) {
            const Face* face = &faces[triangle];
            Group* group = &groups[group_of[corners[3 * triangle + k]]];
            for (int axis = 0; axis < 3; axis++) group->normal[axis] += face->weights[k] * face->cross[axis];
            group->tallest = at_least(face->height, group->tallest);
            group->corners++;
        }
}

static void read_turns(Reader* reader, Group* groups, size_t count, size_t originals, double size) {
    for (int part = 0; part < 2; part++)
        for (size_t i = 0; i < count; i++) {
            int stream =
                FIRST_HEIGHT + magnitude(groups[i].tallest, HEIGHT_BITS) + (groups[i].corners > 2 ? MANY_CORNERS : 0);
            groups[i].turn[part] = (double)next_signed(reader, i < originals ? stream : MIRROR_TURNS) * size;
        }
}

// The inverse stereographic projection about the pole, in the frame of Duff et al. (JCGT 6:1, 2017).
static void turn(Group* group, const double* pole) {
    double x = pole[0], y = pole[1], z = pole[2], u = group->turn[0], v = group->turn[1];
    double s = z < 0 ? -1 : 1, a = -1 / (s + z), b = x * y * a, q = u * u + v * v;
    double first[3] = {1 + s * x * x * a, s * b, -s * x}, second[3] = {b, s + y * y * a, -y};
    for (int axis = 0; axis < 3; axis++)
        group->normal[axis] = (first[axis] * (2 * u) + second[axis] * (2 * v) + pole[axis] * (1 - q)) / (1 + q);
}

RigFault rig_decode_normals(float* normals, const RigStreams* streams, int64_t* cursors, const double* cells,
                            const double* signs, const uint32_t* point_of, size_t points, const uint32_t* corners,
                            const uint32_t* group_of, const uint32_t* owners, const uint32_t* sources, size_t triangles,
                            size_t vertices, size_t groups, size_t images, size_t primitives) {
    (void)points, (void)vertices, (void)primitives;
    if (images > groups) return "does not fit its mesh";
    Reader reader = {streams, cursors, NULL};
    float size;
    next_floats(&reader, SETTINGS, &size, 1);
    bool by_angle = next_number(&reader, SETTINGS);
    size_t originals = next_number(&reader, SETTINGS) ? groups - images : groups;
    Face* faces = heap_take(streams->heap, triangles + 1, sizeof(Face));
    Group* all = heap_zeros(streams->heap, groups + 1, sizeof(Group));
    if (expect(&reader, faces && all, OUT_OF_MEMORY)) {
        for (size_t triangle = 0; triangle < triangles; triangle += 2) { // An odd last one is measured twice.
            const double* positions[6];
            for (size_t k = 0; k < 6; k++) {
                size_t corner = 3 * triangle + (triangle + 1 < triangles ? k : k % 3);
                positions[k] = cells + 3 * (size_t)point_of[corners[corner]];
            }
            measure_faces(&faces[triangle], positions, by_angle);
        }
        add_faces(all, faces, corners, group_of, triangles);
        read_turns(&reader, all, groups, originals, size);
        for (size_t i = 0; i < groups; i++) {
            double pole[3] = {0, 0, 1}, length = sqrt(square_of(all[i].normal));
            for (size_t axis = 0; axis < 3; axis++)
                if (i >= originals)
                    pole[axis] = all[sources[i - originals]].normal[axis] * signs[3 * (size_t)owners[i] + axis];
                else if (length > 0)
                    pole[axis] = all[i].normal[axis] / length;
            turn(&all[i], pole);
            for (size_t axis = 0; axis < 3; axis++) normals[3 * i + axis] = stored(all[i].normal[axis]);
        }
    }
    heap_free(streams->heap, faces);
    heap_free(streams->heap, all);
    return reader.fault;
}
