// What the files of this folder share while one section is decoded.
#ifndef RIG_DECODING_H
#define RIG_DECODING_H

#include "../../reader/reading.h"
#include "compact.h"

typedef struct {
    Reader reader;
    Scratch scratch; // Freed when the section is done.
    Compact* compact;
    const Section* earlier;
    SectionId id;
    void* rows;
    size_t count;
} Decoding;

// Whether there is no fault so far, and every array that was asked for is there.
static inline bool is_sound(Decoding* decoding) {
    expect(&decoding->reader, !decoding->scratch.failed && !decoding->compact->kept.failed, OUT_OF_MEMORY);
    return !decoding->reader.fault;
}

// Takes a kernel's result.
static inline bool passes(Decoding* decoding, RigFault fault) { return expect(&decoding->reader, !fault, fault); }

// Each leaves its fault in the reader.
void rig_compact_mesh(Decoding* decoding);
void rig_compact_vertices(Decoding* decoding, Codec codec);
void rig_compact_curves(Decoding* decoding);

#endif
