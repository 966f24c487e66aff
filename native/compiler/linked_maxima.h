#ifndef RIG_LINKED_MAXIMA_H
#define RIG_LINKED_MAXIMA_H

#include "../common/kernel.h"

// For each of `count` values, the largest of those that the `links` from `first` to `second` join it with, directly
// or not. `leaders` is room to work in.
RIG_API void rig_linked_maxima(double* maxima, int64_t* leaders, const double* values, const int64_t* first,
                               const int64_t* second, size_t count, size_t links);

#endif
