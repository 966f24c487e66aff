// The CURVES codec: lists a section's curves in the codec's order, for the kernel that decodes their keys.
#include "decoding.h"

#include "../../reader/curves.h"

enum { CUBIC = 2, CUBIC_ROWS = 3 };

typedef struct {
    int64_t* first_slots; // For each node, then the number of slots.
    int64_t* clocks;      // Each timeline's first key, then the number of keys.
    size_t slots;
    const TrackRow** tracks; // Those of this section, and then NULL.
    size_t* places;          // Where the next curve of each slot goes: the constant ones, then those that move.
} Listing;

typedef struct {
    int64_t *slots, *keys, *clocks, *first_rows, *strides;
    bool* cubic;
} Curves;

// A node has one slot; in KWGT, one for each morph target.
static bool count_slots(Decoding* decoding, Listing* listing) {
    const Section* earlier = decoding->earlier;
    size_t nodes = earlier[NODE].rows, timelines = earlier[TLEN].rows;
    int32_t* mesh_targets = scratch_zeros(&decoding->scratch, earlier[PRIM].rows, sizeof *mesh_targets);
    listing->first_slots = scratch_zeros(&decoding->scratch, nodes + 1, sizeof(int64_t));
    listing->clocks = scratch_zeros(&decoding->scratch, timelines + 1, sizeof(int64_t));
    if (!is_sound(decoding)) return false;
    const PrimitiveRow* primitives = earlier[PRIM].data;
    const NodeRow* links = earlier[NODE].data;
    const int32_t* lengths = earlier[TLEN].data;
    for (size_t i = 0; i < earlier[PRIM].rows; i++) mesh_targets[primitives[i].mesh] = primitives[i].targets;
    for (size_t node = 0; node < nodes; node++) {
        int32_t targets = links[node].mesh < 0 ? 0 : mesh_targets[links[node].mesh];
        listing->first_slots[node + 1] = listing->first_slots[node] + (decoding->id == KWGT ? targets : 1);
    }
    for (size_t i = 0; i < timelines; i++) listing->clocks[i + 1] = listing->clocks[i] + lengths[i];
    listing->slots = (size_t)listing->first_slots[nodes];
    listing->places = scratch_zeros(&decoding->scratch, 2 * listing->slots + 1, sizeof(size_t));
    return is_sound(decoding);
}

static bool pick_tracks(Decoding* decoding, Listing* listing) {
    const TrackRow* all = decoding->earlier[TRAK].data;
    size_t count = decoding->earlier[TRAK].rows, picked = 0;
    listing->tracks = scratch_take(&decoding->scratch, count + 1, sizeof(const TrackRow*));
    if (!is_sound(decoding)) return false;
    for (size_t i = 0; i < count; i++) {
        listing->tracks[picked] = &all[i];
        picked += all[i].path == (int)decoding->id - KTRA;
    }
    listing->tracks[picked] = NULL;
    return true;
}

// A counting sort, in two walks. Without `curves` it only counts, one place further on.
static void walk_curves(const Listing* listing, const Curves* curves) {
    int64_t row = 0;
    for (const TrackRow** next = listing->tracks; *next; next++) {
        const TrackRow* track = *next;
        int64_t first = listing->first_slots[track->node], width = listing->first_slots[track->node + 1] - first;
        int64_t clock = listing->clocks[track->timeline], keys = listing->clocks[track->timeline + 1] - clock;
        size_t* places = listing->places + (keys > 1 ? listing->slots : 0) + first;
        for (int64_t i = 0; i < width && !curves; i++) places[i + 1]++;
        for (int64_t i = 0; i < width && curves; i++) {
            size_t at = places[i]++;
            curves->slots[at] = first + i;
            curves->keys[at] = keys;
            curves->clocks[at] = clock;
            curves->first_rows[at] = row + i;
            curves->strides[at] = width;
            curves->cubic[at] = track->interpolation == CUBIC;
        }
        row += keys * width * (track->interpolation == CUBIC ? CUBIC_ROWS : 1);
    }
}

static const float* rest_values(Decoding* decoding, size_t width) {
    if (decoding->id == KWGT) return decoding->earlier[NWGT].data;
    const TransformRow* nodes = decoding->earlier[NTRS].data;
    float* rest = scratch_take(&decoding->scratch, decoding->earlier[NTRS].rows, width * sizeof *rest);
    for (size_t node = 0; rest && node < decoding->earlier[NTRS].rows; node++) {
        const TransformRow* own = &nodes[node];
        const float* value = decoding->id == KTRA   ? own->translation
                             : decoding->id == KROT ? own->rotation
                                                    : own->scale;
        memcpy(rest + node * width, value, width * sizeof *rest);
    }
    return rest;
}

void rig_compact_curves(Decoding* decoding) {
    Listing listing;
    if (!count_slots(decoding, &listing) || !pick_tracks(decoding, &listing)) return;
    walk_curves(&listing, NULL);
    for (size_t i = 0; i < 2 * listing.slots; i++) listing.places[i + 1] += listing.places[i];
    size_t count = listing.places[2 * listing.slots], width = RIG_SECTIONS[decoding->id].row_bytes / sizeof(float);
    int64_t* columns = scratch_take(&decoding->scratch, count, 5 * sizeof *columns);
    bool* cubic = scratch_take(&decoding->scratch, count, sizeof *cubic);
    const float* rest = rest_values(decoding, width);
    if (!is_sound(decoding)) return;
    Curves curves = {columns, columns + count, columns + 2 * count, columns + 3 * count, columns + 4 * count, cubic};
    walk_curves(&listing, &curves);
    const Section* times = &decoding->earlier[TIME];
    passes(decoding, rig_decode_curves(decoding->rows, decoding->reader.streams, decoding->reader.cursors, rest,
                                       times->data, curves.slots, curves.keys, curves.clocks, cubic, curves.first_rows,
                                       curves.strides, decoding->count, width, listing.slots, times->rows, count));
}
