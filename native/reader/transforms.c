#include "transforms.h"

#include "reading.h"

enum { TRANSLATION = 0, ROTATION = 3, SCALE = 7, TRANSFORM = 10, BIND = 12, MOST_LINKS = 64 };
enum { STEP_CODES = 0, EXACT_VALUES = 1, FIRST_OFFSETS = 2 };      // Streams of TRANSFORMS.
enum { LINKS = 0, BIND_STEP_CODES = 1, UNLINKED = 2, LINKED = 3 }; // Streams of BINDS.

RigFault rig_decode_transforms(float* rows, const RigStreams* streams, int64_t* cursors, size_t nodes) {
    static const size_t columns[] = {TRANSLATION, ROTATION, SCALE, TRANSFORM};
    static const double identities[3][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    Reader reader = {streams, cursors, NULL};
    for (int path = 0; path < 3; path++) {
        size_t width = columns[path + 1] - columns[path];
        int64_t code = 0;
        for (size_t node = 0; node < nodes; node++) {
            float* part = rows + node * TRANSFORM + columns[path];
            if (!next_total(&reader, STEP_CODES, &code)) {
                next_floats(&reader, EXACT_VALUES, part, width);
                continue;
            }
            double step = step_for(&reader, code);
            Pair offsets[3], value[4]; // Only the first of each pair is used.
            for (int axis = 0; axis < 3; axis++)
                offsets[axis] = (Pair){(double)next_signed(&reader, FIRST_OFFSETS + path) * step};
            for (int i = 0; i < 4; i++) value[i] = (Pair){identities[path][i]};
            correct(value, offsets, width);
            for (size_t i = 0; i < width; i++) part[i] = stored(value[i][0]);
        }
    }
    return reader.fault;
}

typedef struct {
    double matrix[3][4];
    double linear_step, shift_step;
    int links; // In the chain that ends here.
} Bind;

static void add_prediction(Bind* bind, const Bind* parent, const float* transform) {
    double x = transform[ROTATION], y = transform[ROTATION + 1], z = transform[ROTATION + 2],
           w = transform[ROTATION + 3];
    double undo[3][3] = {{1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
                         {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)},
                         {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)}};
    Bind above = *parent;
    for (int r = 0; r < 3; r++) {
        above.matrix[r][3] -= transform[TRANSLATION + r];
        for (int k = 0; k < 3; k++) undo[r][k] /= transform[SCALE + r];
    }
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++)
            bind->matrix[r][c] +=
                undo[r][0] * above.matrix[0][c] + undo[r][1] * above.matrix[1][c] + undo[r][2] * above.matrix[2][c];
    bind->links = parent->links + 1;
}

RigFault rig_decode_binds(float* rows, const RigStreams* streams, int64_t* cursors, const float* transforms,
                          size_t joints) {
    Reader reader = {streams, cursors, NULL};
    Bind* binds = heap_zeros(streams->heap, joints + 1, sizeof(Bind));
    if (!binds) return OUT_OF_MEMORY;
    int64_t linear = 0, shift = 0;
    for (size_t j = 0; j < joints; j++)
        binds[j].linear_step = step_for(&reader, next_total(&reader, BIND_STEP_CODES, &linear));
    for (size_t j = 0; j < joints; j++)
        binds[j].shift_step = step_for(&reader, next_total(&reader, BIND_STEP_CODES, &shift));
    for (size_t j = 0; j < joints; j++) {
        Bind* bind = &binds[j];
        int64_t link = next_number(&reader, LINKS);
        if (!expect(&reader, link <= (int64_t)j, "predicts from a joint before the first")) break;
        for (int r = 0; r < 3; r++)
            for (int c = 0; c < 4; c++)
                bind->matrix[r][c] = (double)next_signed(&reader, link ? LINKED : UNLINKED) *
                                     (c < 3 ? bind->linear_step : bind->shift_step);
        if (link) add_prediction(bind, bind - link, transforms + j * TRANSFORM);
        expect(&reader, bind->links <= MOST_LINKS, "has too long a chain of predictions");
        for (int i = 0; i < BIND; i++) rows[j * BIND + i] = stored(bind->matrix[i / 4][i % 4]);
    }
    heap_free(streams->heap, binds);
    return reader.fault;
}
