// The optional section RMOT: a count of keys for each clip, and then the keys.
#include "loader.h"

#include "../../reader/stored_values.h"

enum { KEY_WORDS = sizeof(RigRootKey) / sizeof(float) };

static bool check_path(Loader* loader, const RigClip* clip) {
    const RigRootKey *first = clip->root_keys, *last = first + clip->root_key_count - 1;
    bool rising = true;
    for (const RigRootKey* key = first; key < last; key++) rising &= key[1].seconds > key[0].seconds;
    return REQUIRE(loader, first->seconds == 0 && first->x == 0 && first->z == 0 && first->turn == 0, MALFORMED,
                   "root motion does not start with a key of zeros") &&
           REQUIRE(loader, rising, MALFORMED, "the key times of root motion do not rise") &&
           REQUIRE(loader, last->seconds <= clip->duration, MALFORMED, "root motion outlasts its clip's duration");
}

bool rig_read_root_motion(Loader* loader) {
    Section section;
    if (!rig_take_optional(loader, &section, "RMOT", CODEC_ZSTD, MAX_DECODED_BYTES)) return false;
    if (!section.rows) return true;
    size_t clips = (size_t)loader->model->view.clip_count;
    if (!REQUIRE(loader, section.rows >= clips, MALFORMED, "section RMOT lacks the key count of a clip")) return false;
    const uint32_t* counts = section.data;
    uint64_t total = 0;
    for (size_t clip = 0; clip < clips; clip++) total += counts[clip];
    const void* keys = counts + clips;
    if (!REQUIRE(loader, section.rows == clips + KEY_WORDS * total, MALFORMED,
                 "section RMOT has another number of keys") ||
        !REQUIRE(loader, all_finite(keys, section.rows - clips), NOT_FINITE, "a key of root motion is not finite"))
        return false;
    const RigRootKey* next = keys;
    for (size_t clip = 0; clip < clips; next += counts[clip++]) {
        if (!counts[clip]) continue;
        loader->clips[clip].root_keys = next;
        loader->clips[clip].root_key_count = (int32_t)counts[clip];
        if (!check_path(loader, &loader->clips[clip])) return false;
    }
    return true;
}
