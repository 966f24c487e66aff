#ifndef RIG_EQUAL_ROWS_H
#define RIG_EQUAL_ROWS_H

#include "../common/kernel.h"

// For each of `rows` rows of `width` words, the first row that has the same words. `rows` is below 2^31.
RIG_API RigStatus rig_first_equal_rows(int64_t* firsts, const uint32_t* words, size_t rows, size_t width);

// The same for runs of any lengths, which lie inside `words`.
RIG_API RigStatus rig_first_equal_runs(int64_t* firsts, const uint32_t* words, const int64_t* starts,
                                       const int64_t* lengths, size_t runs);

#endif
