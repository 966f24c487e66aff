// Packs streams of whole numbers into bytes, as "Numbers" in docs/codecs.md describes.
#ifndef RIG_NUMBERS_H
#define RIG_NUMBERS_H

#include "tagged.h"

// Writes the content of a payload for `count` tagged numbers, fewer than 2^28, in the packings that promise to
// compress best. `room` is at least 8 * count + 193. `starts` gets 41 offsets: of the header, of each body and of each
// layer, then the content's size, as often as it takes.
RIG_API RigStatus rig_pack_numbers(uint8_t* content, int64_t* starts, const int64_t* numbers, size_t room,
                                   size_t count);

#endif
