// Unpacks a section's numbers and chooses its decoder. The codecs of the small tables are here too.
#include "decoding.h"

#include "../../reader/joint_sets.h"
#include "../../reader/transforms.h"

enum { SPARE_NUMBERS = 1024 };                           // Room for the settings of a tiny section.
enum { CHANNELS, INTERPOLATIONS, TIMELINES };            // Streams of TRACKS.
enum { FIRST_TIMELINE, NEXT_TIMELINE, NAMED_TIMELINES }; // What a number of TIMELINES means.
enum { TIME_COUNT, TIME_GAPS, FIRST_KEYS, KEY_GAPS };    // Streams of TIMES.
enum { JOINT_COUNTS };                                   // The stream of BOXES.

static void decode_columns(Decoding* decoding) {
    uint32_t* rows = decoding->rows;
    int width = RIG_SECTIONS[decoding->id].row_bytes / (int)sizeof *rows;
    for (int column = 0; column < width; column++) {
        int64_t total = 0;
        for (size_t row = 0; row < decoding->count && !decoding->reader.fault; row++)
            rows[row * width + column] = (uint32_t)next_total(&decoding->reader, column, &total);
    }
}

static void decode_tracks(Decoding* decoding) {
    Reader* reader = &decoding->reader;
    TrackRow* tracks = decoding->rows;
    int64_t channel = 0, newest = 0, named = 0;
    for (size_t row = 0; row < decoding->count && !reader->fault; row++) {
        next_total(reader, CHANNELS, &channel);
        int64_t interpolation = next_number(reader, INTERPOLATIONS), told = next_number(reader, TIMELINES);
        int64_t timeline = 0;
        if (told == NEXT_TIMELINE) timeline = ++newest;
        if (told >= NAMED_TIMELINES) timeline = named = wrapping_sum(named, as_signed(told - NAMED_TIMELINES));
        tracks[row] =
            (TrackRow){(int32_t)(channel >> 2), (int32_t)(channel & 3), (int32_t)interpolation, (int32_t)timeline};
    }
}

static void decode_times(Decoding* decoding) {
    Reader* reader = &decoding->reader;
    int64_t distinct = next_number(reader, TIME_COUNT), gap = 0;
    if (!expect(reader, distinct <= numbers_left(reader, TIME_GAPS), RUNS_OUT)) return;
    uint32_t *table = scratch_take(&decoding->scratch, (size_t)distinct, sizeof *table), bits = 0;
    if (!is_sound(decoding)) return;
    for (int64_t i = 0; i < distinct; i++) table[i] = bits += (uint32_t)next_total(reader, TIME_GAPS, &gap);

    const int32_t* lengths = decoding->earlier[TLEN].data;
    float* time = decoding->rows;
    for (size_t timeline = 0; timeline < decoding->earlier[TLEN].rows; timeline++) {
        int64_t at = 0;
        for (int32_t key = 0; key < lengths[timeline]; key++) {
            at += key ? next_number(reader, KEY_GAPS) + 1 : next_number(reader, FIRST_KEYS);
            if (!expect(reader, at < distinct, "names a time that it does not have")) return;
            memcpy(time++, &table[at], sizeof *time);
        }
    }
}

static void decode_binds(Decoding* decoding) {
    const TransformRow* nodes = decoding->earlier[NTRS].data;
    const int32_t* joint_nodes = decoding->earlier[JOIN].data;
    TransformRow* own = scratch_take(&decoding->scratch, decoding->count, sizeof *own);
    if (!is_sound(decoding)) return;
    for (size_t joint = 0; joint < decoding->count; joint++) own[joint] = nodes[joint_nodes[joint]];
    Reader* reader = &decoding->reader;
    passes(decoding, rig_decode_binds(decoding->rows, reader->streams, reader->cursors, (float*)own, decoding->count));
}

static void decode_boxes(Decoding* decoding) {
    static const char MISCOUNTED[] = "does not count the joints of the skins";
    Reader* reader = &decoding->reader;
    const Section* earlier = decoding->earlier;
    if (!expect(reader, earlier[DRAW].rows && earlier[WGTS].rows, "bounds joints that nothing weighs")) return;
    int64_t skins = numbers_left(reader, JOINT_COUNTS), joints = (int64_t)decoding->count, counted = 0;
    if (!expect(reader, skins > 0 && skins <= joints, MISCOUNTED)) return;
    size_t draws = earlier[DRAW].rows, runs = 0;
    int64_t* first_joints = scratch_take(&decoding->scratch, (size_t)skins, sizeof(int64_t));
    int64_t* first_vertices = scratch_zeros(&decoding->scratch, earlier[PRIM].rows + 1, sizeof(int64_t));
    int64_t* firsts = scratch_take(&decoding->scratch, draws, 3 * sizeof(int64_t));
    if (!is_sound(decoding)) return;
    int64_t *ends = firsts + draws, *bases = ends + draws;

    for (int64_t skin = 0; skin < skins && counted <= joints; skin++) {
        first_joints[skin] = counted;
        counted += next_number(reader, JOINT_COUNTS);
    }
    if (!expect(reader, counted == joints, MISCOUNTED)) return;
    const PrimitiveRow* primitives = earlier[PRIM].data;
    for (size_t i = 0; i < earlier[PRIM].rows; i++) first_vertices[i + 1] = first_vertices[i] + primitives[i].vertices;
    for (const DrawRow *draw = earlier[DRAW].data, *end = draw + draws; draw < end; draw++) {
        if (!expect(reader, draw->skin < skins, MISCOUNTED)) return;
        if (draw->skin < 0) continue;
        firsts[runs] = first_vertices[draw->primitive];
        ends[runs] = first_vertices[draw->primitive + 1];
        bases[runs++] = first_joints[draw->skin];
    }
    passes(decoding, rig_decode_boxes(decoding->rows, earlier[POSN].data, earlier[JNTS].data, earlier[WGTS].data,
                                      firsts, ends, bases, decoding->count, earlier[POSN].rows, runs));
}

static void decode_rows(Decoding* decoding, Codec codec) {
    Reader* reader = &decoding->reader;
    switch (codec) {
    case CODEC_COLUMNS:
        decode_columns(decoding);
        break;
    case CODEC_TRANSFORMS:
        passes(decoding, rig_decode_transforms(decoding->rows, reader->streams, reader->cursors, decoding->count));
        break;
    case CODEC_MESH:
        rig_compact_mesh(decoding);
        break;
    case CODEC_BINDS:
        decode_binds(decoding);
        break;
    case CODEC_BOXES:
        decode_boxes(decoding);
        break;
    case CODEC_TRACKS:
        decode_tracks(decoding);
        break;
    case CODEC_TIMES:
        decode_times(decoding);
        break;
    case CODEC_CURVES:
        rig_compact_curves(decoding);
        break;
    default:
        rig_compact_vertices(decoding, codec);
    }
}

// Fills `streams`, whose `starts` these are, and puts the cursors at the start of each.
static bool unpack(Decoding* decoding, RigStreams* streams, int64_t* starts, const uint8_t* content, size_t size) {
    size_t most = 2 * decoding->count * RIG_SECTIONS[decoding->id].row_bytes + SPARE_NUMBERS;
    int64_t large_count;
    if (!passes(decoding, rig_count_numbers(starts, &large_count, content, size, most))) return false;
    streams->count = (size_t)starts[STREAM_COUNT];
    streams->large_count = (size_t)large_count;
    uint32_t* numbers = scratch_take(&decoding->scratch, streams->count, sizeof *numbers);
    int64_t* large = scratch_take(&decoding->scratch, streams->large_count, sizeof *large);
    streams->numbers = numbers;
    streams->large = large;
    memcpy(decoding->reader.cursors, starts, STREAM_COUNT * sizeof *starts);
    return is_sound(decoding) &&
           passes(decoding, rig_unpack_numbers(numbers, large, content, size, streams->count, streams->large_count));
}

RigFault rig_compact_decode(void* rows, size_t count, Compact* compact, SectionId id, unsigned codec,
                            const uint8_t* content, size_t size) {
    if (codec < CODEC_COLUMNS || codec != RIG_SECTIONS[id].compact) return "cannot use this codec";
    if (id == WGTS && (size || !compact->point_weights)) return "does not go with JNTS";
    int64_t starts[STREAM_COUNT + 1] = {0}, cursors[STREAM_COUNT] = {0};
    RigStreams streams = {.starts = starts, .heap = compact->kept.heap};
    Decoding decoding = {.reader = {&streams, cursors, NULL},
                         .scratch = {.heap = compact->kept.heap},
                         .compact = compact,
                         .earlier = compact->sections,
                         .id = id,
                         .rows = rows,
                         .count = count};
    if (id == WGTS || unpack(&decoding, &streams, starts, content, size)) decode_rows(&decoding, (Codec)codec);
    expect(&decoding.reader, memcmp(cursors, starts + 1, sizeof cursors) == 0, "has numbers left over");
    scratch_finish(&decoding.scratch);
    return decoding.reader.fault;
}
