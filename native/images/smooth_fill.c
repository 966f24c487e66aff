#include "smooth_fill.h"

#include "../common/scratch.h"

// NOLINTNEXTLINE(misc-no-recursion): once for each halving of the image.
RigStatus rig_smooth_fill(uint8_t* pixels, const bool* mask, size_t height, size_t width) {
    if (height * width <= 1) return RIG_DONE;
    size_t half_height = (height + 1) / 2, half_width = (width + 1) / 2;
    Scratch scratch = {0};
    uint8_t* half = scratch_zeros(&scratch, half_height * half_width, 4);
    bool* known = scratch_take(&scratch, half_height * half_width, sizeof(bool));
    if (scratch.failed) return scratch_finish(&scratch);
    for (size_t y = 0; y < half_height; y++) {
        for (size_t x = 0; x < half_width; x++) {
            unsigned sums[4] = {0}, count = 0;
            for (size_t part = 0; part < 4; part++) {
                size_t row = 2 * y + part / 2, column = 2 * x + part % 2;
                if (row >= height || column >= width || !mask[row * width + column]) continue;
                for (size_t band = 0; band < 4; band++) sums[band] += pixels[(row * width + column) * 4 + band];
                count++;
            }
            known[y * half_width + x] = count > 0;
            for (size_t band = 0; band < 4 && count; band++)
                half[(y * half_width + x) * 4 + band] = (uint8_t)((sums[band] + count / 2) / count);
        }
    }
    scratch.failed = rig_smooth_fill(half, known, half_height, half_width) != RIG_DONE;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            if (!mask[y * width + x]) memcpy(pixels + (y * width + x) * 4, half + (y / 2 * half_width + x / 2) * 4, 4);
    return scratch_finish(&scratch);
}
