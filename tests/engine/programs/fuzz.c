// libFuzzer's target: loads an input, and uses all that it holds. An input has one of two forms.
//
// - It starts as an artifact does. It gets a true size and checksum, and tries the container and zstd.
// - Otherwise it is a byte that picks the format, and then sections between DIVIDERs, each a tag, a codec byte, a
// decoded
//   size for the compact codecs, and the content as it is after zstd. An artifact is built around them, so that a
//   change may also lengthen a section.
//
// The linker wraps the checks of the content id, of the other hashes and of the census. They still run, but a mismatch
// is let through, since no fuzzer could meet them and nothing later depends on them.
#define _GNU_SOURCE
#include "exercise.h"

#include "../../../native/engine/reader/loader.h"

enum { HEADER = 112, SECTION_HEAD = 9, LARGEST_INPUT = 100000, FRAME_HEAD = 12 };
static const char MAGIC[] = "\x89RIG\r\n\x1a\n", DIVIDER[] = "\xf5|\xf5|";

bool __real_rig_check_content_id(Loader* loader);
bool __real_rig_check_census(Loader* loader);
bool __real_rig_sha256_matches(const char* hex, Sha256 empty, const void* bytes, size_t size);

bool __wrap_rig_check_content_id(Loader* loader) {
    return __real_rig_check_content_id(loader) || strcmp(loader->error->code, "ARTIFACT_CONTENT_ID") == 0;
}

bool __wrap_rig_check_census(Loader* loader) {
    __real_rig_check_census(loader);
    return true;
}

bool __wrap_rig_sha256_matches(const char* hex, Sha256 empty, const void* bytes, size_t size) {
    __real_rig_sha256_matches(hex, empty, bytes, size);
    return true;
}

// With a codec, the content goes into a zstd frame of one raw block.
static size_t write_payload(uint8_t* payload, unsigned codec, const uint8_t* content, uint32_t size) {
    size_t head = codec && size ? FRAME_HEAD : 0;
    uint32_t block = size << 3 | 1;
    memcpy(payload, "\x28\xb5\x2f\xfd\xa0", head ? 5 : 0);
    memcpy(payload + 5, &size, head ? 4 : 0);
    memcpy(payload + 9, &block, head ? 3 : 0);
    memcpy(payload + head, content, size);
    return head + size;
}

// `file` is zeros. Returns its length.
static size_t build(uint8_t* file, const uint8_t* input, size_t size) {
    static const char NAMES[3][16] = {"glb-rigid.1", "glb-skinned.1", "glb-wide.1"};
    Entry entries[MAX_SECTIONS];
    const uint8_t *contents[MAX_SECTIONS], *end = input + size;
    uint32_t count = 0, number = 5 + input[0] % 3;
    for (const uint8_t *at = input + 1, *stop = at; stop < end && count < MAX_SECTIONS; at = stop + strlen(DIVIDER)) {
        stop = memmem(at, (size_t)(end - at), DIVIDER, strlen(DIVIDER));
        stop = stop ? stop : end;
        if (stop - at < SECTION_HEAD) continue;
        Entry entry = {.codec = at[4], .stored_bytes = (uint32_t)(stop - at - SECTION_HEAD)};
        memcpy(entry.tag, at, 4);
        memcpy(&entry.decoded_bytes, at + 5, 4);
        if (entry.codec <= CODEC_PLANES) entry.decoded_bytes = entry.stored_bytes;
        contents[count] = at + SECTION_HEAD;
        entries[count++] = entry;
    }
    uint64_t length = HEADER + count * sizeof(Entry), decoded = 0;
    for (uint32_t i = 0; i < count; i++) {
        entries[i].offset = (uint32_t)length;
        entries[i].stored_bytes = write_payload(file + length, entries[i].codec, contents[i], entries[i].stored_bytes);
        length += (entries[i].stored_bytes + 3) / 4 * 4;
        decoded += entries[i].decoded_bytes;
    }
    memcpy(file, MAGIC, 8);
    memcpy(file + 40, NAMES[number - 5], 16);
    memcpy(file + 56, &number, 4);
    memcpy(file + 60, &count, 4);
    memcpy(file + 72, &decoded, 8);
    memcpy(file + HEADER, entries, count * sizeof(Entry));
    return length;
}

static void seal(uint8_t* file, uint64_t size) {
    static Sha256 empty;
    if (!empty.compress) empty = rig_sha256_start();
    Sha256 hash = empty;
    memcpy(file + 64, &size, 8);
    rig_sha256_add(&hash, file, 8);
    rig_sha256_add(&hash, file + 40, size - 40);
    rig_sha256_finish(file + 8, &hash);
}

int LLVMFuzzerTestOneInput(const uint8_t* input, size_t size) {
    if (!size || size > LARGEST_INPUT) return 0;
    uint8_t* roomy = calloc(HEADER + size + MAX_SECTIONS * (sizeof(Entry) + FRAME_HEAD + 4), 1);
    if (input[0] == (uint8_t)MAGIC[0]) {
        memcpy(roomy, input, size);
    } else {
        size = build(roomy, input, size);
    }
    uint8_t* file = realloc(roomy, size); // So that a read past its end is seen.
    if (size >= HEADER) seal(file, size);

    Ledger ledger = {.bytes_left = 32 << 20};
    RigHost host = counted_host(&ledger);
    RigError error = {0};
    const RigModel* model = rig_load(file, size, &host, &error);
    free(file);
    INSIST(model || (error.code && *error.message));
    RigPose *pose = model ? rig_pose_create(model) : NULL, *other = pose ? rig_pose_create(model) : NULL;
    if (other) exercise(pose, other);
    rig_pose_free(other);
    rig_pose_free(pose);
    rig_free(model);
    INSIST(ledger.held == 0);
    return 0;
}
