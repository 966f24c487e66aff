// Packs streams of whole numbers into bytes, as "Numbers" in docs/codecs.md describes.
#ifndef RIG_NUMBERS_H
#define RIG_NUMBERS_H

#include "tagged.h"

// Writes the content of a payload for `count` tagged numbers, fewer than 2^28, in the packings that promise to
// compress best. `room` is at least 8 * count + 193. `ends` gets 40 offsets: those that are not 0 are where zstd blocks
// should end, and rise to the content's size.
RIG_API RigStatus rig_pack_numbers(uint8_t* content, int64_t* ends, const int64_t* numbers, size_t room, size_t count);

#endif
