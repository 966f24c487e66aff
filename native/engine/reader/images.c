// Images, embedded or external. None is decoded, but an engine may size a texture by its record, so its header is read.
#include "loader.h"

#include "frames.h"

typedef struct {
    uint64_t width, height;
} Size;

static const Size NO_SIZE = {0, 0};

static uint64_t big_endian(const uint8_t* bytes, size_t count) {
    return __builtin_bswap64(little_endian(bytes, count)) >> (64 - 8 * count);
}

static Size png_size(const uint8_t* data, size_t size) {
    if (size < 24 || memcmp(data, "\x89PNG\r\n\x1a\n", 8) != 0 || memcmp(data + 12, "IHDR", 4) != 0) return NO_SIZE;
    return (Size){big_endian(data + 16, 4), big_endian(data + 20, 4)};
}

static Size jpeg_size(const uint8_t* data, size_t size) {
    enum { MOST_MARKERS = 65536 };
    if (size < 3 || memcmp(data, "\xff\xd8\xff", 3) != 0) return NO_SIZE;
    for (size_t at = 2, seen = 0; seen < MOST_MARKERS && at + 9 <= size; seen++) {
        uint8_t marker = data[at + 1];
        bool is_padding = data[at] != 0xFF || marker == 0xFF;
        bool is_frame = marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
        if (!is_padding && is_frame) return (Size){big_endian(data + at + 7, 2), big_endian(data + at + 5, 2)};
        at += is_padding ? 1 : 2 + (size_t)big_endian(data + at + 2, 2);
    }
    return NO_SIZE;
}

static Size webp_size(const uint8_t* data, size_t size) {
    enum { SIDE = 0x3FFF };
    if (size < 25 || memcmp(data, "RIFF", 4) != 0 || memcmp(data + 8, "WEBPVP8", 7) != 0) return NO_SIZE;
    uint64_t bits = little_endian(data + 21, 4);
    if (data[15] == 'L') return (Size){(bits & SIDE) + 1, (bits >> 14 & SIDE) + 1};
    if (size < 30) return NO_SIZE;
    if (data[15] == 'X') return (Size){little_endian(data + 24, 3) + 1, little_endian(data + 27, 3) + 1};
    return data[15] == ' ' ? (Size){little_endian(data + 26, 2) & SIDE, little_endian(data + 28, 2) & SIDE} : NO_SIZE;
}

static Size ktx2_size(const uint8_t* data, size_t size) {
    if (size < 28 || memcmp(data, "\xabKTX 20\xbb\r\n\x1a\n", 12) != 0) return NO_SIZE;
    return (Size){little_endian(data + 20, 4), little_endian(data + 24, 4)};
}

typedef struct {
    const char *mime_type, *suffix;
    Size (*size_of)(const uint8_t* data, size_t size);
} ImageType;

static const ImageType TYPES[] = {{"image/png", ".png", png_size},
                                  {"image/jpeg", ".jpg", jpeg_size},
                                  {"image/webp", ".webp", webp_size},
                                  {"image/ktx2", ".ktx2", ktx2_size}};

static const ImageType* type_named(RigText mime_type) {
    for (const ImageType* type = TYPES; type < TYPES + sizeof TYPES / sizeof *TYPES; type++)
        if (text_is(mime_type, type->mime_type)) return type;
    return NULL;
}

static bool matches(const RigImage* image, Sha256 empty, const void* bytes, size_t size) {
    if (size != image->size || !rig_sha256_matches(image->file_name, empty, bytes, size)) return false;
    Size own = type_named((RigText){image->mime_type, strlen(image->mime_type)})->size_of(bytes, size);
    return own.width == (uint64_t)image->width && own.height == (uint64_t)image->height;
}

bool rig_image_matches(const RigImage* image, const void* bytes, size_t size) {
    return matches(image, rig_sha256_start(), bytes, size);
}

static bool read_record(Loader* loader, RigImage* image, const Json* record) {
    const ImageType* type = type_named(json_string(record, "mime_type"));
    if (!REQUIRE(loader, type, "ARTIFACT_IMAGE", "an image is not PNG, JPEG, WebP or KTX2")) return false;
    *image = (RigImage){.name = json_string(record, "name"),
                        .extras = json_source(record, "extras"),
                        .mime_type = type->mime_type,
                        .width = json_count(record, "width", 0),
                        .height = json_count(record, "height", 0),
                        .size = (size_t)json_count(record, "byte_count", 0)};
    memcpy(image->file_name, rig_json_member(record, "sha256")->string.text, SHA256_HEX);
    memcpy(image->file_name + SHA256_HEX, type->suffix, strlen(type->suffix) + 1);
    int64_t pixels = (int64_t)image->width * image->height;
    return REQUIRE(loader, pixels > 0 && pixels <= MAX_IMAGE_PIXELS, OVER_LIMIT, "an image has no pixel, or too many");
}

bool rig_read_images(Loader* loader) {
    RigModel* view = &loader->model->view;
    RigImage *images = KEPT(loader, RigImage, view->image_count), *next = images;
    if (!has_memory(loader, images)) return false;
    view->images = images;
    int64_t total = 0;
    FOR_EACH(record, meta_list(loader, "images")) {
        if (!read_record(loader, next, record)) return false;
        total += (int64_t)next++->size;
    }
    if (!has_section(loader, IMGS)) return true;
    if (!rig_take(loader, IMGS, total)) return false;
    const uint8_t* data = rows_of(loader, IMGS);
    for (int32_t i = 0; i < view->image_count; data += images[i++].size) {
        images[i].data = data;
        if (!REQUIRE(loader, matches(&images[i], loader->empty_hash, data, images[i].size), "ARTIFACT_IMAGE",
                     "image %d does not have the hash, the type or the size that META gives it", i))
            return false;
    }
    return true;
}
