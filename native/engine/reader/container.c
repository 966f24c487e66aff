// The header and the section table, checked before anything is decoded.
#include "loader.h"

enum { ALIGNMENT = 4, REQUIRED = 1 };

typedef struct {
    uint8_t magic[8], checksum[SHA256_BYTES];
    char format_name[16];
    uint32_t format_number, section_count;
    uint64_t file_bytes, decoded_bytes;
    uint8_t content_id[SHA256_BYTES];
} Header;

_Static_assert(sizeof(Header) == 112 && sizeof(Entry) == 20, "Both are copied from the file as they are.");

static const char MAGIC[] = "\x89RIG\r\n\x1a\n";
static const Format FORMATS[] = {
    {"glb-rigid.1", 5, 0, 0, 0, 0, false},
    {"glb-skinned.1", 6, 16, 64, 256, 4096, false},
    {"glb-wide.1", 7, 256, 1024, 16384, 65536, true},
};

// A name from the file, made fit for a message.
typedef struct {
    char text[17];
} Shown;

static Shown shown(const char* name, size_t size) {
    Shown safe = {{0}};
    while (size && !name[size - 1]) size--;
    for (size_t i = 0; i < size; i++) safe.text[i] = name[i] >= ' ' && name[i] <= '~' ? name[i] : '?';
    return safe;
}

static bool starts_with(const uint8_t* file, size_t size, const char* start) {
    return size >= strlen(start) && memcmp(file, start, strlen(start)) == 0;
}

static bool check_magic(Loader* loader, const uint8_t* file, size_t size) {
    if (!REQUIRE(loader, size, "ARTIFACT_TRUNCATED", "the file is empty")) return false;
    const char* reason = "the file does not start as an artifact does";
    if (starts_with(file, size, "glTF")) reason = "this is a GLB file, not an artifact: compile it first";
    if (starts_with(file, size, "{")) reason = "this is JSON, not an artifact: if it is a .gltf file, compile it first";
    if (starts_with(file, size, "version https://git-lfs"))
        reason = "this is a Git LFS pointer, not the artifact: run `git lfs pull`";
    size_t compared = size < strlen(MAGIC) ? size : strlen(MAGIC);
    return REQUIRE(loader, memcmp(file, MAGIC, compared) == 0, "ARTIFACT_MAGIC", "%s", reason) &&
           REQUIRE(loader, size >= sizeof(Header), "ARTIFACT_TRUNCATED", "the file ends in its header");
}

static bool check_checksum(Loader* loader, const Header* header, size_t size) {
    if (!REQUIRE(loader, size >= header->file_bytes, "ARTIFACT_TRUNCATED", "the file was cut short") ||
        !REQUIRE(loader, size == header->file_bytes, MALFORMED, "something was appended to the file"))
        return false;
    Sha256 hash = loader->empty_hash;
    uint8_t digest[SHA256_BYTES];
    size_t resumed = offsetof(Header, format_name);
    rig_sha256_add(&hash, loader->file, offsetof(Header, checksum));
    rig_sha256_add(&hash, loader->file + resumed, size - resumed);
    rig_sha256_finish(digest, &hash);
    return REQUIRE(loader, memcmp(digest, header->checksum, sizeof digest) == 0, "ARTIFACT_CHECKSUM",
                   "the checksum does not match: the file is damaged");
}

static bool find_format(Loader* loader, const Header* header) {
    for (const Format* format = FORMATS; format < FORMATS + sizeof FORMATS / sizeof *FORMATS; format++) {
        bool named = memcmp(format->name, header->format_name, sizeof format->name) == 0;
        if (named && format->number == header->format_number) loader->format = format;
    }
    Shown name = shown(header->format_name, sizeof header->format_name);
    return REQUIRE(loader, loader->format, "ARTIFACT_FORMAT_UNKNOWN",
                   "format '%s' (number %u) is unknown to this reader", name.text, header->format_number);
}

// `end` is where the payloads so far end.
static bool add_entry(Loader* loader, Entry entry, uint64_t* end, size_t size) {
    Shown tag = shown(entry.tag, sizeof entry.tag);
    bool usable = rig_section_named(entry.tag) != SECTION_COUNT || !(entry.flags & REQUIRED);
    uint64_t payload_end = (uint64_t)entry.offset + entry.stored_bytes;
    uint64_t padded = payload_end + -entry.stored_bytes % ALIGNMENT;
    bool placed = entry.offset == *end && padded <= size;
    for (uint64_t at = payload_end; placed && at < padded; at++) placed = !loader->file[at];
    if (!REQUIRE(loader, usable, "ARTIFACT_SECTION_UNKNOWN", "section '%s' is required and unknown to this reader",
                 tag.text) ||
        !REQUIRE(loader, !rig_entry_named(loader, entry.tag) && entry.flags <= REQUIRED, MALFORMED,
                 "section '%s' is listed twice or has unknown flags", tag.text) ||
        !REQUIRE(loader, placed, MALFORMED, "section '%s' is not where it should be, or not zero-padded", tag.text))
        return false;
    loader->entries[loader->entry_count++] = entry;
    *end = padded;
    return true;
}

static bool read_table(Loader* loader, const Header* header, size_t size) {
    uint64_t end = sizeof(Header) + (uint64_t)header->section_count * sizeof(Entry), decoded_bytes = 0;
    if (!REQUIRE(loader, header->decoded_bytes <= MAX_DECODED_BYTES, OVER_LIMIT, "the sections decode to over 1 GiB") ||
        !REQUIRE(loader, header->section_count <= MAX_SECTIONS && end <= size, MALFORMED,
                 "a table of %u sections does not fit", header->section_count))
        return false;
    for (uint32_t i = 0; i < header->section_count; i++) {
        Entry entry;
        memcpy(&entry, loader->file + sizeof(Header) + i * sizeof entry, sizeof entry);
        if (!add_entry(loader, entry, &end, size)) return false;
        decoded_bytes += entry.decoded_bytes;
    }
    return REQUIRE(loader, end == size, MALFORMED, "there are bytes after the last section") &&
           REQUIRE(loader, decoded_bytes == header->decoded_bytes, MALFORMED, "the decoded sizes do not add up");
}

bool rig_open_container(Loader* loader, const uint8_t* file, size_t size) {
    if (!check_magic(loader, file, size)) return false;
    Header header;
    memcpy(&header, file, sizeof header);
    loader->file = file;
    if (!check_checksum(loader, &header, size) || !find_format(loader, &header)) return false;
    memcpy(loader->content_id, header.content_id, sizeof header.content_id);
    rig_sha256_hex(loader->model->view.content_id, header.content_id);
    loader->model->view.format = loader->format->name;
    loader->model->any_orientation = loader->format->any_orientation;
    return read_table(loader, &header, size);
}

const Entry* rig_entry_named(const Loader* loader, const char* tag) {
    for (const Entry* entry = loader->entries; entry < loader->entries + loader->entry_count; entry++)
        if (memcmp(entry->tag, tag, sizeof entry->tag) == 0) return entry;
    return NULL;
}
