// Hands out decoded sections, each only once its size is known to be the one that earlier tables call for.
#include "loader.h"

#include "frames.h"

enum { SPARE_CONTENT = 1024 }; // Room for the headers of a tiny compact section.

// The size that the section's frame declares, or 0 once it is refused.
static size_t declared_size(Loader* loader, const Entry* entry, uint64_t least, uint64_t most) {
    uint64_t size = frame_content_size(loader->file + entry->offset, entry->stored_bytes);
    bool fits = size >= least && size <= most;
    if (!REQUIRE(loader, fits, MALFORMED, "section %.4s is not one zstd frame of the right size", entry->tag)) return 0;
    return has_memory(loader, size == (size_t)size) ? (size_t)size : 0;
}

static bool inflate(Loader* loader, void* plain, size_t size, const Entry* entry) {
    const RigHost* host = loader->host;
    if (!loader->inflate_workspace)
        loader->inflate_workspace = scratch_zeros(&loader->scratch, host->inflate_workspace, 1);
    const uint8_t* frame = loader->file + entry->offset;
    return has_memory(loader, plain) &&
           REQUIRE(loader, host->inflate, "ARTIFACT_CODEC_UNKNOWN", "section %.4s needs zstd, which the host lacks",
                   entry->tag) &&
           REQUIRE(loader,
                   host->inflate(host->user, plain, size, frame, entry->stored_bytes, loader->inflate_workspace),
                   MALFORMED, "section %.4s does not decompress", entry->tag);
}

// A row is a whole number of words.
static void join_planes(uint32_t* words, const uint8_t* planes, size_t rows, size_t width) {
    for (size_t column = 0; column < width; column++) {
        const uint8_t *a = planes + 4 * column * rows, *b = a + rows, *c = b + rows, *d = c + rows;
        for (size_t row = 0; row < rows; row++)
            words[row * width + column] = a[row] | b[row] << 8 | c[row] << 16 | (uint32_t)d[row] << 24;
    }
}

// With `planes`, the frame is decompressed aside and put back into rows.
static bool inflate_rows(Loader* loader, void* rows, const Entry* entry, size_t row_bytes, bool planes) {
    size_t size = entry->decoded_bytes;
    if (!planes) return inflate(loader, rows, size, entry);
    uint8_t* aside = heap_take(&loader->model->heap, size, 1);
    bool done = inflate(loader, aside, size, entry);
    if (done) join_planes(rows, aside, size / row_bytes, row_bytes / 4);
    heap_free(&loader->model->heap, aside);
    return done;
}

static void* new_rows(Loader* loader, size_t size) {
    char* rows = scratch_take(&loader->model->kept, size + SECTION_PADDING, 1);
    if (!has_memory(loader, rows)) return NULL;
    memset(rows + size, 0, SECTION_PADDING);
    return rows;
}

static void* decode_plain(Loader* loader, const Entry* entry, size_t row_bytes) {
    size_t size = entry->decoded_bytes;
    bool raw = entry->codec == CODEC_RAW;
    if (!REQUIRE(loader, !raw || entry->stored_bytes == size, MALFORMED,
                 "section %.4s is stored raw with two different sizes", entry->tag) ||
        (!raw && !declared_size(loader, entry, size, size)))
        return NULL;
    void* rows = new_rows(loader, size);
    if (!rows) return NULL;
    if (raw) return memcpy(rows, loader->file + entry->offset, size);
    return inflate_rows(loader, rows, entry, row_bytes, entry->codec == CODEC_PLANES && row_bytes > 1) ? rows : NULL;
}

static void* decode_content(Loader* loader, const Entry* entry, SectionId id, const uint8_t* content, size_t size) {
    void* rows = new_rows(loader, entry->decoded_bytes);
    if (!rows) return NULL;
    size_t count = entry->decoded_bytes / RIG_SECTIONS[id].row_bytes;
    RigFault fault = rig_compact_decode(rows, count, &loader->compact, id, entry->codec, content, size);
    if (!fault) return rows;
    if (has_memory(loader, strcmp(fault, OUT_OF_MEMORY) != 0))
        rig_set_error(loader->error, MALFORMED, "section %.4s %s", entry->tag, fault);
    return NULL;
}

static void* decode_compact(Loader* loader, const Entry* entry, SectionId id) {
    if (!REQUIRE(loader, entry->codec < CODEC_COUNT, "ARTIFACT_CODEC_UNKNOWN",
                 "section %.4s uses codec %d, unknown to this reader", entry->tag, entry->codec) ||
        !REQUIRE(loader, entry->codec != CODEC_MESH || loader->host->decode_indices, "ARTIFACT_CODEC_UNKNOWN",
                 "section %.4s needs meshoptimizer's index decoder, which the host lacks", entry->tag))
        return NULL;
    if (id == WGTS) return decode_content(loader, entry, id, NULL, entry->stored_bytes);
    size_t size = declared_size(loader, entry, 1, 8 * (uint64_t)entry->decoded_bytes + SPARE_CONTENT);
    if (!size) return NULL;
    uint8_t* content = heap_take(&loader->model->heap, size, 1);
    void* rows = inflate(loader, content, size, entry) ? decode_content(loader, entry, id, content, size) : NULL;
    heap_free(&loader->model->heap, content);
    return rows;
}

bool rig_take(Loader* loader, SectionId id, int64_t rows) {
    const SectionKind* kind = &RIG_SECTIONS[id];
    const Entry* entry = rig_entry_named(loader, kind->tag);
    if (!entry) return REQUIRE(loader, !rows, MALFORMED, "section %s is missing", kind->tag);
    bool fits = rows > 0 && rows <= MAX_DECODED_BYTES && entry->decoded_bytes == rows * kind->row_bytes;
    if (!REQUIRE(loader, fits, MALFORMED, "section %s has %u bytes where %.0f are called for", kind->tag,
                 entry->decoded_bytes, (double)rows * kind->row_bytes))
        return false;
    bool plain = entry->codec <= CODEC_PLANES;
    const void* data = plain ? decode_plain(loader, entry, kind->row_bytes) : decode_compact(loader, entry, id);
    loader->compact.sections[id] = (Section){data, (size_t)rows};
    return data != NULL;
}

bool rig_take_at_most(Loader* loader, SectionId id, int64_t most) {
    const Entry* entry = rig_entry_named(loader, RIG_SECTIONS[id].tag);
    uint32_t rows = entry ? entry->decoded_bytes / RIG_SECTIONS[id].row_bytes : 0;
    return REQUIRE(loader, rows <= most, OVER_LIMIT, "section %s has %u rows; at most %.0f are possible",
                   RIG_SECTIONS[id].tag, rows, (double)most) &&
           rig_take(loader, id, rows);
}

bool rig_take_optional(Loader* loader, Section* words, const char* tag, Codec last_codec, int64_t most_words) {
    *words = (Section){NULL, 0};
    RigText hash = json_string(meta_list(loader, "optional_sections"), tag);
    const Entry* entry = rig_entry_named(loader, tag);
    if (!hash.text || !entry || entry->codec > last_codec) return true;
    uint32_t size = entry->decoded_bytes;
    bool fits = size > 0 && size % 4 == 0 && size / 4 <= most_words;
    if (!REQUIRE(loader, fits, MALFORMED, "section %s cannot have %u bytes", tag, size)) return false;
    *words = (Section){decode_plain(loader, entry, 4), size / 4};
    return words->data && REQUIRE(loader, rig_sha256_matches(hash.text, loader->empty_hash, words->data, size),
                                  "ARTIFACT_CONTENT_ID", "section '%s' does not have the hash that META gives it", tag);
}

const int32_t* rig_columns_of(Loader* loader, SectionId id) {
    size_t count = count_of(loader, id), width = RIG_SECTIONS[id].row_bytes / sizeof(int32_t);
    const int32_t* rows = rows_of(loader, id);
    int32_t* columns = SCRATCH(loader, int32_t, count * width);
    if (!has_memory(loader, columns)) return NULL;
    for (size_t column = 0; column < width; column++)
        for (size_t row = 0; row < count; row++) columns[column * count + row] = rows[row * width + column];
    return columns;
}

bool rig_check_content_id(Loader* loader) {
    Sha256 hash = loader->empty_hash;
    rig_sha256_add(&hash, loader->format->name, sizeof loader->format->name);
    for (SectionId id = META; id < SECTION_COUNT; id++) {
        const SectionKind* kind = &RIG_SECTIONS[id];
        uint32_t size = (uint32_t)(count_of(loader, id) * kind->row_bytes);
        if (!REQUIRE(loader, size || !has_section(loader, id), MALFORMED,
                     "section %s is present, and nothing calls for it", kind->tag))
            return false;
        if (!size || id == IMGS) continue;
        rig_sha256_add(&hash, kind->tag, 4);
        rig_sha256_add(&hash, &size, sizeof size);
        rig_sha256_add(&hash, rows_of(loader, id), size);
    }
    uint8_t digest[SHA256_BYTES];
    rig_sha256_finish(digest, &hash);
    return REQUIRE(loader, memcmp(digest, loader->content_id, sizeof digest) == 0, "ARTIFACT_CONTENT_ID",
                   "the content id is false");
}
