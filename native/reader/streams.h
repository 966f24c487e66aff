// The streams of whole numbers that every compact codec is written in: "Numbers" in docs/codecs.md.
//
// A decoder takes the streams and 32 `cursors`: where in `numbers` each stream goes on. It is safe on any numbers. It
// returns what is wrong with them, in words that follow the section's name, and its outputs then mean nothing.
#ifndef RIG_STREAMS_H
#define RIG_STREAMS_H

#include "../common/heap.h"

enum { STREAM_COUNT = 32 };

#define OUT_OF_MEMORY "out of memory"

// A number is held in 32 bits. One from FIRST_LARGE on is held as that plus its place in `large`.
#define FIRST_LARGE 0x80000000U

typedef struct {
    const uint32_t* numbers;
    const int64_t* large;
    const int64_t* starts;
    size_t count;
    size_t large_count;
    const RigHeap* heap;
} RigStreams;

// Checks a payload's header, which may list `most` numbers. Writes the 33 offsets of its streams, and the most large
// numbers that it can have.
RIG_API RigFault rig_count_numbers(int64_t* starts, int64_t* most_large, const uint8_t* content, size_t size,
                                   size_t most);

// Writes the numbers of all streams, end to end. `count` is the last of those offsets.
RIG_API RigFault rig_unpack_numbers(uint32_t* numbers, int64_t* large, const uint8_t* content, size_t size,
                                    size_t count, size_t large_count);

#endif
