#include "channel_rules.h"

#include "accessor_table.h"

enum { ROTATION = 1, WEIGHTS = 3, PATHS = 4 };
enum { CUBIC = 2, CUBIC_PARTS = 3 };
enum { CLIP, PLACE, NODE, PATH, INPUT, OUTPUT, INTERPOLATION, MARKS, FACTS }; // Of a channel.

typedef struct {
    const int64_t *table, *target_counts;
    int64_t* last_clips;
    size_t accessors, nodes;
} Document;

static inline int64_t fact_of(const Document* document, int64_t accessor, size_t fact) {
    return document->table[fact * document->accessors + (size_t)accessor];
}

static int64_t sampler_marks(const Document* document, int64_t input, int64_t output) {
    bool sound = fact_of(document, input, ACCESSOR_SOUND) && fact_of(document, output, ACCESSOR_SOUND);
    bool strided = fact_of(document, input, ACCESSOR_STRIDED) || fact_of(document, output, ACCESSOR_STRIDED);
    bool plain = fact_of(document, input, ACCESSOR_WIDTHS) == 1 && fact_of(document, input, ACCESSOR_FORMATS) == FLOAT;
    return (sound ? 0 : CHANNEL_UNSOUND) | (plain ? 0 : CHANNEL_ODD_TIMES) | (strided ? CHANNEL_STRIDED : 0);
}

static int64_t target_marks(const Document* document, const int64_t* channel) {
    static const int64_t WIDTHS[PATHS] = {3, 4, 3, 1};
    int64_t node = channel[NODE], path = channel[PATH], marks = 0;
    if (node < 0 || path < 0 || path >= PATHS) return CHANNEL_FOREIGN;
    if ((size_t)node >= document->nodes) return CHANNEL_NO_NODE;
    uint64_t targets = path == WEIGHTS ? (uint64_t)document->target_counts[node] : 1;
    if (!targets) return CHANNEL_IDLE;

    int64_t format = fact_of(document, channel[OUTPUT], ACCESSOR_FORMATS);
    bool packed = format >= BYTE + NORMALIZED && format <= UNSIGNED_SHORT + NORMALIZED;
    bool allowed = format == FLOAT || (packed && (path == ROTATION || path == WEIGHTS));
    if (!allowed || fact_of(document, channel[OUTPUT], ACCESSOR_WIDTHS) != WIDTHS[path]) marks |= CHANNEL_ODD_VALUES;

    bool cubic = channel[INTERPOLATION] == CUBIC;
    uint64_t keys = (uint64_t)fact_of(document, channel[INPUT], ACCESSOR_COUNTS);
    uint64_t values = (uint64_t)fact_of(document, channel[OUTPUT], ACCESSOR_COUNTS);
    if (values != keys * targets * (cubic ? CUBIC_PARTS : 1)) marks |= CHANNEL_MISCOUNTED;
    if (cubic && keys == 1) marks |= CHANNEL_LONE;

    int64_t* last_clip = document->last_clips + node * PATHS + path;
    if (*last_clip == channel[CLIP]) marks |= CHANNEL_REPEATED;
    *last_clip = channel[CLIP];
    return marks;
}

int64_t rig_mark_channels(int64_t* rows, int64_t* last_clips, const int64_t* channel_offsets,
                          const int64_t* sampler_offsets, size_t clips, const int64_t* sampler_ids,
                          const int64_t* target_nodes, const int64_t* paths, size_t channels, const int64_t* inputs,
                          const int64_t* outputs, const int64_t* interpolations, const int64_t* table, size_t accessors,
                          const int64_t* target_counts, size_t nodes) {
    const Document document = {table, target_counts, last_clips, accessors, nodes};
    for (size_t i = 0; i < nodes * PATHS; i++) last_clips[i] = -1;
    int64_t all_marks = 0;
    for (size_t clip = 0; clip < clips; clip++) {
        for (int64_t i = channel_offsets[clip]; i < channel_offsets[clip + 1]; i++) {
            int64_t own[FACTS] = {(int64_t)clip, i - channel_offsets[clip], target_nodes[i], paths[i]};
            own[MARKS] = CHANNEL_NO_SAMPLER;
            if (sampler_ids[i] >= 0 && sampler_ids[i] < sampler_offsets[clip + 1] - sampler_offsets[clip]) {
                int64_t sampler = sampler_offsets[clip] + sampler_ids[i];
                own[INPUT] = inputs[sampler];
                own[OUTPUT] = outputs[sampler];
                own[INTERPOLATION] = interpolations[sampler];
                own[MARKS] = CHANNEL_NO_ACCESSOR;
                if ((uint64_t)own[INPUT] < accessors && (uint64_t)own[OUTPUT] < accessors)
                    own[MARKS] = sampler_marks(&document, own[INPUT], own[OUTPUT]) | target_marks(&document, own);
            }
            all_marks |= own[MARKS];
            for (size_t fact = 0; fact < FACTS; fact++) rows[fact * channels + (size_t)i] = own[fact];
        }
    }
    return all_marks;
}
