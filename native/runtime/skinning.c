#include "skinning.h"

enum { ENTRIES = 12 };

void rig_skin_points(double* posed, const double* table, const double* points, const int64_t* followed,
                     const float* influences, size_t poses, size_t matrices, size_t shapes, size_t count,
                     size_t lanes) {
    for (size_t pose = 0; pose < poses; pose++, table += ENTRIES * matrices) {
        const double* point = points + (pose < shapes ? 3 * count * pose : 0);
        for (size_t i = 0; i < count; i++, point += 3, posed += 3) {
            double blend[ENTRIES] = {0};
            for (size_t lane = i * lanes; lane < (i + 1) * lanes; lane++) {
                if (influences[lane] == 0) continue;
                const double* matrix = table + ENTRIES * followed[lane];
                for (int entry = 0; entry < ENTRIES; entry++) blend[entry] += influences[lane] * matrix[entry];
            }
            for (int row = 0; row < 3; row++) {
                const double* m = blend + 4 * row;
                posed[row] = m[0] * point[0] + m[1] * point[1] + m[2] * point[2] + m[3];
            }
        }
    }
}
