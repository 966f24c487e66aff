#include "skeleton.h"

#include "offsets.h"
#include "tagged.h"

#include <string.h>

enum { PATHS = 3, TRANSFORM = 10, BIND = 12, LONGEST_CHAIN = 64 };
enum { TRANSFORM_CODES = 0, RAW_FLOATS = 1, OFFSETS_BY_PATH = 2 };
enum { LINKS = 0, BIND_CODES = 1, WHOLE_BINDS = 2, BIND_CHANGES = 3 };

static const size_t PATH_START[PATHS + 1] = {0, 3, 7, TRANSFORM};
static const double IDENTITY[TRANSFORM] = {0, 0, 0, 0, 0, 0, 1, 1, 1, 1};

// False if the value takes too many steps.
static bool round_part(float* decoded, int64_t* steps, const float* exact, const double* identity, size_t width,
                       double step) {
    double wanted[QUATERNION] = {0}, offsets[QUATERNION] = {0}, value[QUATERNION];
    for (size_t i = 0; i < width; i++) wanted[i] = exact[i];
    offsets_to(offsets, identity, wanted, width);
    for (int axis = 0; axis < 3; axis++) {
        double whole = rint(offsets[axis] / step);
        if (!(fabs(whole) < LARGEST_STEPS)) return false;
        steps[axis] = (int64_t)whole;
        offsets[axis] = whole * step;
    }
    apply_offsets(value, identity, offsets, width);
    for (size_t i = 0; i < width; i++) decoded[i] = (float)(value[i] + 0.0);
    return true;
}

size_t rig_encode_transforms(float* decoded, int64_t* numbers, const float* transforms, const int64_t* codes,
                             size_t nodes) {
    size_t count = 0;
    memcpy(decoded, transforms, nodes * TRANSFORM * sizeof(float));
    for (int path = 0; path < PATHS; path++) {
        size_t start = PATH_START[path], width = PATH_START[path + 1] - start;
        int64_t code_before = 0;
        for (size_t node = 0; node < nodes; node++) {
            size_t at = node * TRANSFORM + start;
            int64_t code = codes[node * PATHS + path], steps[3];
            if (code && round_part(decoded + at, steps, transforms + at, IDENTITY + start, width, step_of(code))) {
                for (int axis = 0; axis < 3; axis++)
                    numbers[count++] = tagged(OFFSETS_BY_PATH + path, folded(steps[axis]));
                bool any_step_serves = !steps[0] && !steps[1] && !steps[2];
                if (any_step_serves && code_before) code = code_before;
            } else {
                uint32_t bits[QUATERNION];
                memcpy(bits, transforms + at, width * sizeof(float));
                for (size_t i = 0; i < width; i++) numbers[count++] = tagged(RAW_FLOATS, bits[i]);
                code = 0;
            }
            numbers[count++] = tagged(TRANSFORM_CODES, folded(code - code_before));
            code_before = code;
        }
    }
    return count;
}

// The parent's bind, with the joint's rest transform undone.
static void predict_bind(double* guess, const double* parent, const float* transform) {
    const float *translation = transform, *scale = transform + 7;
    double v[3] = {transform[3], transform[4], transform[5]}, w = transform[6], back[3][3];
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        back[i][i] = 1 - 2 * (v[j] * v[j] + v[k] * v[k]);
        back[i][j] = 2 * (v[i] * v[j] + w * v[k]);
        back[j][i] = 2 * (v[i] * v[j] - w * v[k]);
    }
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) {
            double sum = 0;
            for (int k = 0; k < 3; k++)
                sum += back[row][k] / scale[row] * (parent[4 * k + column] - (column == 3 ? translation[k] : 0.0));
            guess[4 * row + column] = sum;
        }
}

typedef struct {
    double guess[BIND];
    double steps[BIND];
    int bits;
    bool fits;
} BindTrial;

static void try_guess(BindTrial* trial, const float* bind, const double* step) {
    trial->fits = true;
    for (int i = 0; i < BIND; i++) {
        trial->steps[i] = rint((bind[i] - trial->guess[i]) / step[i % 4]);
        trial->bits += whole_bits(fabs(trial->steps[i]), 62);
        trial->fits &= fabs(trial->steps[i]) < LARGEST_STEPS;
    }
}

bool rig_encode_binds(double* decoded, int64_t* numbers, int64_t* depths, const float* binds, const int64_t* parents,
                      const float* transforms, const int64_t* codes, size_t joints) {
    for (size_t part = 0; part < 2; part++)
        for (size_t joint = 0; joint < joints; joint++)
            *numbers++ =
                tagged(BIND_CODES, folded(codes[2 * joint + part] - (joint ? codes[2 * joint - 2 + part] : 0)));
    for (size_t joint = 0; joint < joints; joint++) {
        double linear = step_of(codes[2 * joint]), step[4] = {linear, linear, linear, step_of(codes[2 * joint + 1])};
        BindTrial whole = {0}, change = {0};
        try_guess(&whole, binds + joint * BIND, step);
        int64_t parent = parents[joint];
        if (parent >= 0 && parent < (int64_t)joint && depths[parent] < LONGEST_CHAIN) {
            predict_bind(change.guess, decoded + parent * BIND, transforms + joint * TRANSFORM);
            try_guess(&change, binds + joint * BIND, step);
        }
        bool linked = change.fits && change.bits < whole.bits;
        const BindTrial* best = linked ? &change : &whole;
        if (!best->fits) return false;
        depths[joint] = linked ? depths[parent] + 1 : 0;
        *numbers++ = tagged(LINKS, linked ? (int64_t)joint - parent : 0);
        for (int i = 0; i < BIND; i++) {
            decoded[joint * BIND + i] = best->steps[i] * step[i % 4] + best->guess[i];
            *numbers++ = tagged(linked ? BIND_CHANGES : WHOLE_BINDS, folded((int64_t)best->steps[i]));
        }
    }
    return true;
}
