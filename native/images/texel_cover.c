#include "texel_cover.h"

#include <math.h>
#include <string.h>

enum { CLAMP = 33071, MIRROR = 33648 };

static const double MOST_PERIODS = 64; // Images across. Beyond this, walking a triangle's rows would take too long.

typedef struct {
    double low, high;
} Span;

static void widen(Span* span, double value) {
    if (value < span->low) span->low = value;
    if (value > span->high) span->high = value;
}

static int64_t wrapped(int64_t at, int64_t size, int32_t mode) {
    if (at >= 0 && at < size) return at;
    if (mode == CLAMP) return at < 0 ? 0 : size - 1;
    int64_t period = mode == MIRROR ? 2 * size : size;
    int64_t place = (at % period + period) % period;
    return place < size ? place : period - 1 - place;
}

// How far across the triangle reaches between `top` and `top + 1`.
static Span span_in_row(const double* const corner[3], double top) {
    Span span = {INFINITY, -INFINITY};
    for (int edge = 0; edge < 3; edge++) {
        const double *from = corner[edge], *to = corner[(edge + 1) % 3];
        if (from[1] >= top && from[1] <= top + 1) widen(&span, from[0]);
        for (int side = 0; side < 2; side++) {
            double y = top + side;
            if ((from[1] < y) != (to[1] < y))
                widen(&span, from[0] + (to[0] - from[0]) * ((y - from[1]) / (to[1] - from[1])));
        }
    }
    return span;
}

static void cover_span(bool* row, Span span, int64_t width, int32_t mode) {
    int64_t first = (int64_t)floor(span.low), last = (int64_t)floor(span.high);
    if (mode == CLAMP) first = wrapped(first, width, mode), last = wrapped(last, width, mode);
    if (last - first >= (mode == MIRROR ? 2 * width : width)) first = 0, last = width - 1;
    while (first <= last) { // A run for each copy of the image that the span crosses.
        int64_t end = first + width - 1 - wrapped(first, width, 0);
        if (end > last) end = last;
        int64_t one = wrapped(first, width, mode), other = wrapped(end, width, mode);
        memset(row + (one < other ? one : other), true, (size_t)(end - first + 1));
        first = end + 1;
    }
}

void rig_cover_texels(bool* mask, const double* points, const uint32_t* corners, size_t height, size_t width,
                      size_t vertices, size_t triangles, int32_t wrap_x, int32_t wrap_y) {
    (void)vertices;
    for (size_t triangle = 0; triangle < triangles && height && width; triangle++) {
        const double* corner[3];
        Span rows = {INFINITY, -INFINITY};
        bool is_near = true;
        for (int at = 0; at < 3; at++) {
            corner[at] = points + (size_t)2 * corners[3 * triangle + at];
            is_near &= fabs(corner[at][0]) <= MOST_PERIODS * (double)width;
            is_near &= fabs(corner[at][1]) <= MOST_PERIODS * (double)height;
            widen(&rows, corner[at][1]);
        }
        if (!is_near) {
            memset(mask, true, height * width);
            return;
        }
        for (int64_t y = (int64_t)floor(rows.low); y <= (int64_t)floor(rows.high); y++) {
            Span span = span_in_row(corner, (double)y);
            if (span.low <= span.high)
                cover_span(mask + wrapped(y, (int64_t)height, wrap_y) * width, span, (int64_t)width, wrap_x);
        }
    }
}
