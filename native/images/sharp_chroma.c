#include "sharp_chroma.h"

#include <math.h>

#include "../common/scratch.h"

enum { CODED_STEPS = 4095 };

typedef float Colour __attribute__((vector_size(4 * sizeof(float)))); // Red, green, blue and a spare.

static const Colour LUMA = {0.299F, 0.587F, 0.114F, 0};       // Of BT.601, on coded values.
static const Colour BRIGHTNESS = {0.265F, 0.657F, 0.078F, 0}; // Of XYB, on light.
static const float CHROMA_GAIN = 0.45F;                       // More would cost more bytes than it gains.

typedef struct {
    uint8_t* pixels;
    const uint8_t* wanted;
    const float *light, *coded;
    Colour* chroma; // (half_height, half_width)
    size_t height, width, half_height, half_width;
} Image;

static inline float weighed(Colour colour, Colour weights) {
    Colour terms = colour * weights;
    return terms[0] + terms[1] + terms[2];
}

static inline Colour chroma_of(Colour colour) { return colour - weighed(colour, LUMA); }
static inline Colour colour_at(const uint8_t* texel) { return (Colour){texel[0], texel[1], texel[2], 0}; }
static inline size_t at_most(size_t value, size_t most) { return value < most ? value : most; }

static inline int byte_of(float level) {
    int rounded = (int)(level + 0.5F);
    return rounded < 0 ? 0 : rounded > 255 ? 255 : rounded;
}

static inline Colour light_of(const Image* image, Colour levels) {
    return (Colour){image->light[byte_of(levels[0])], image->light[byte_of(levels[1])],
                    image->light[byte_of(levels[2])], 0};
}

static inline float coded(const Image* image, float light) {
    return image->coded[at_most((size_t)(int)(sqrtf(light) * CODED_STEPS + 0.5F), CODED_STEPS)];
}

static inline Colour chroma_of_light(const Image* image, Colour light) {
    return chroma_of((Colour){coded(image, light[0]), coded(image, light[1]), coded(image, light[2]), 0});
}

// The first byte of one of a block's four texels. At an odd edge they repeat.
static inline size_t place_of(const Image* image, size_t y, size_t x, size_t part) {
    return 4 *
           (at_most(2 * y + part / 2, image->height - 1) * image->width + at_most(2 * x + part % 2, image->width - 1));
}

// As a decoder spreads it: 9, 3, 3 and 1 sixteenths of the nearest blocks.
static inline Colour spread_chroma(const Image* image, size_t y, size_t x, size_t part) {
    size_t other_y = part / 2 ? at_most(y + 1, image->half_height - 1) : y - (y > 0);
    size_t other_x = part % 2 ? at_most(x + 1, image->half_width - 1) : x - (x > 0);
    const Colour *own = image->chroma + y * image->half_width, *other = image->chroma + other_y * image->half_width;
    return own[x] * 0.5625F + (own[other_x] + other[x]) * 0.1875F + other[other_x] * 0.0625F;
}

// Luma is what the codec keeps of each texel, so what is clipped off one channel goes to the others.
static inline void store_keeping_luma(uint8_t* texel, Colour colour) {
    float luma = weighed(colour, LUMA);
    for (int attempt = 0; attempt < 3; attempt++) {
        for (int band = 0; band < 3; band++) texel[band] = (uint8_t)byte_of(colour[band]);
        float lost = luma - weighed(colour_at(texel), LUMA);
        if (fabsf(lost) <= 0.5F) return;
        colour = colour_at(texel) + lost;
    }
}

static void correct_block(const Image* image, size_t y, size_t x) {
    Colour brightened[4], wanted_sum = {0}, decoded_sum = {0};
    for (size_t part = 0; part < 4; part++) {
        size_t place = place_of(image, y, x, part);
        Colour given = colour_at(image->pixels + place);
        const uint8_t* texel = image->wanted + place;
        Colour wanted = {image->light[texel[0]], image->light[texel[1]], image->light[texel[2]], 0};
        Colour decoded = light_of(image, spread_chroma(image, y, x, part) + weighed(given, LUMA));
        brightened[part] =
            given + (coded(image, weighed(wanted, BRIGHTNESS)) - coded(image, weighed(decoded, BRIGHTNESS)));
        wanted_sum += wanted, decoded_sum += decoded;
    }
    Colour tint = chroma_of_light(image, wanted_sum * 0.25F) - chroma_of_light(image, decoded_sum * 0.25F);
    for (size_t part = 0; part < 4; part++)
        store_keeping_luma(image->pixels + place_of(image, y, x, part), brightened[part] + tint * CHROMA_GAIN);
}

RigStatus rig_sharpen_chroma(uint8_t* pixels, const uint8_t* wanted, const float* light, const float* coded,
                             size_t height, size_t width) {
    Scratch scratch = {0};
    Image image = {pixels, wanted, light, coded, NULL, height, width, (height + 1) / 2, (width + 1) / 2};
    image.chroma = scratch_take(&scratch, image.half_height * image.half_width, sizeof(Colour));
    if (scratch.failed) return scratch_finish(&scratch);
    for (size_t y = 0; y < image.half_height; y++) {
        for (size_t x = 0; x < image.half_width; x++) {
            Colour sum = {0};
            for (size_t part = 0; part < 4; part++) sum += colour_at(pixels + place_of(&image, y, x, part));
            image.chroma[y * image.half_width + x] = chroma_of(sum * 0.25F);
        }
    }
    for (size_t y = 0; y < image.half_height; y++)
        for (size_t x = 0; x < image.half_width; x++) correct_block(&image, y, x);
    return scratch_finish(&scratch);
}
