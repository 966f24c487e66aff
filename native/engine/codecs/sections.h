// The required sections and the codecs of docs/format.md.
#ifndef RIG_SECTIONS_H
#define RIG_SECTIONS_H

#include "../../common/kernel.h"

// In the order in which they are decoded and hashed.
// clang-format off
typedef enum {
    META, NODE, NTRS, NWGT, ROOT, PRIM, DRAW, INDX, POSN, NORM, TANG, UV_0, UV_1, COLR, JNTS, WGTS, MPOS, MNRM, MTAN,
    JOIN, IBMS, IBOX, TRAK, TLEN, TIME, KTRA, KROT, KSCL, KWGT, BNDS, CVTX, CIDX, IMGS, SECTION_COUNT
} SectionId;

typedef enum {
    CODEC_RAW, CODEC_ZSTD, CODEC_PLANES, CODEC_COLUMNS, CODEC_TRANSFORMS, CODEC_MESH, CODEC_GRID, CODEC_NORMALS,
    CODEC_INFLUENCES, CODEC_MORPHS, CODEC_BINDS, CODEC_BOXES, CODEC_TRACKS, CODEC_TIMES, CODEC_CURVES, CODEC_COUNT
} Codec;
// clang-format on

typedef struct {
    char tag[5];
    uint8_t row_bytes;
    uint8_t compact; // The one compact codec that it may use, or CODEC_RAW for none.
} SectionKind;

extern const SectionKind RIG_SECTIONS[SECTION_COUNT];

// The section with these four letters, or SECTION_COUNT.
SectionId rig_section_named(const void* tag);

// A decoded section. One that is absent has no rows, and NULL.
typedef struct {
    const void* data;
    size_t rows;
} Section;

typedef struct {
    int32_t parent, mesh;
} NodeRow;

typedef struct {
    float translation[3], rotation[4], scale[3];
} TransformRow;

typedef struct {
    int32_t mesh, material, attributes, vertices, triangles, targets, source;
} PrimitiveRow;

typedef struct {
    int32_t node, primitive, skin;
} DrawRow;

typedef struct {
    int32_t node, path, interpolation, timeline;
} TrackRow;

#endif
