// Follows probes through the poses, and finds how far each gets from the other surface.
#ifndef RIG_GAUGE_H
#define RIG_GAUGE_H

#include "probes.h"

typedef struct {
    const Reduction* reduction;
    Places* posed;   // By point,
    int32_t* blocks; // in this block of poses.
    int32_t*
        carriers; // By point: the one matrix that moves it, if that keeps all lengths from pose to pose; else NONE.
} Gauge;

// Test the reduction's scratch afterwards.
void gauge_start(Gauge* gauge, Reduction* reduction);

// The next two reorder the probes.

// Whether every probe is within `limit` in the first block of poses and in the listed ones.
bool gauge_passes(Gauge* gauge, Probe* probes, size_t count, const int32_t* blocks, size_t block_count, float limit);

// Measures in all poses. A probe that fails is left with a `square` above that of `limit`, and with its worst block.
// Returns the largest distance within the limit, or `least` if that is larger.
float gauge_measure(Gauge* gauge, Probe* probes, size_t count, float least, float limit);

#endif
