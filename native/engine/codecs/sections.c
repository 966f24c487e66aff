#include "sections.h"

#include <string.h>

const SectionKind RIG_SECTIONS[SECTION_COUNT] = {
    [META] = {"META", 1, CODEC_RAW},         [NODE] = {"NODE", 8, CODEC_COLUMNS},
    [NTRS] = {"NTRS", 40, CODEC_TRANSFORMS}, [NWGT] = {"NWGT", 4, CODEC_RAW},
    [ROOT] = {"ROOT", 4, CODEC_COLUMNS},     [PRIM] = {"PRIM", 28, CODEC_COLUMNS},
    [DRAW] = {"DRAW", 12, CODEC_COLUMNS},    [INDX] = {"INDX", 12, CODEC_MESH},
    [POSN] = {"POSN", 12, CODEC_GRID},       [NORM] = {"NORM", 12, CODEC_NORMALS},
    [TANG] = {"TANG", 16, CODEC_GRID},       [UV_0] = {"UV_0", 8, CODEC_GRID},
    [UV_1] = {"UV_1", 8, CODEC_GRID},        [COLR] = {"COLR", 16, CODEC_GRID},
    [JNTS] = {"JNTS", 8, CODEC_INFLUENCES},  [WGTS] = {"WGTS", 16, CODEC_INFLUENCES},
    [MPOS] = {"MPOS", 12, CODEC_MORPHS},     [MNRM] = {"MNRM", 12, CODEC_MORPHS},
    [MTAN] = {"MTAN", 12, CODEC_MORPHS},     [JOIN] = {"JOIN", 4, CODEC_COLUMNS},
    [IBMS] = {"IBMS", 48, CODEC_BINDS},      [IBOX] = {"IBOX", 24, CODEC_BOXES},
    [TRAK] = {"TRAK", 16, CODEC_TRACKS},     [TLEN] = {"TLEN", 4, CODEC_COLUMNS},
    [TIME] = {"TIME", 4, CODEC_TIMES},       [KTRA] = {"KTRA", 12, CODEC_CURVES},
    [KROT] = {"KROT", 16, CODEC_CURVES},     [KSCL] = {"KSCL", 12, CODEC_CURVES},
    [KWGT] = {"KWGT", 4, CODEC_CURVES},      [BNDS] = {"BNDS", 12, CODEC_RAW},
    [CVTX] = {"CVTX", 12, CODEC_RAW},        [CIDX] = {"CIDX", 12, CODEC_COLUMNS},
    [IMGS] = {"IMGS", 1, CODEC_RAW},
};

SectionId rig_section_named(const void* tag) {
    SectionId id = META;
    while (id < SECTION_COUNT && memcmp(tag, RIG_SECTIONS[id].tag, 4) != 0) id++;
    return id;
}
