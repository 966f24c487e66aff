// The places at which the distance between the full surface and what is left of it is measured.
//
// Over one triangle of the other surface the distance is convex. So it peaks at a vertex, or where an edge passes from
// one such triangle to the next. Those places are the probes, with the centre of every triangle. They are found before
// posing, and then followed through the poses by gauge.h.
#ifndef RIG_PROBES_H
#define RIG_PROBES_H

#include "reduction.h"

typedef struct {
    int32_t from[3]; // Points. The probe is at from[0] + u (from[1] - from[0]) + v (from[2] - from[0]).
    float u, v;
    int32_t near[2]; // The nearest triangles of the other surface: the same one twice, or those on both sides.
    int32_t own;     // The triangle that the probe is on.
    bool is_on_full; // Which surface that is of.
    // For the gauge.
    float near_u, near_v; // A place on near[0], which bounds the distance cheaply.
    float square;         // The largest squared distance that had to be worked out,
    int32_t block;        // and its block of poses.
} Probe;

typedef struct {
    Reduction* reduction;
    Pile probes;
    float limit;
    int32_t* visits;   // By triangle of the full mesh: the last listing that took it up.
    int32_t* measured; // By triangle: its last step when it was last measured in all poses.
    int32_t listing;
    int32_t step; // The one that is being listed; NONE for all that changed since they were measured.
} Prober;

// Test the reduction's scratch afterwards, and free the items of `probes` at the end.
void prober_start(Prober* prober, Reduction* reduction);

// Lists the probes that the latest step bears on.
void probe_step(Prober* prober);

// Lists the probes of the triangles that have changed since the last such call.
void probe_changes(Prober* prober);

// Makes every triangle count as changed.
void prober_forget(Prober* prober);

#endif
