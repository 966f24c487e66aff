// The range that each curve covers, its cubics' control points included.
#ifndef RIG_CURVE_RANGES_H
#define RIG_CURVE_RANGES_H

#include "../runtime/curves.h"

// For each curve: the furthest that it gets from its first value, for a rotation about in radians; the longest time
// between two keys; the lowest and the highest of each of its first three components; and for a rotation, whether a
// tiny change could send it another way between two keys.
RIG_API void rig_curve_ranges(double* spreads, double* longest_gaps, double* lows, double* highs, uint8_t* fragile,
                              const RigCurves* table);

#endif
