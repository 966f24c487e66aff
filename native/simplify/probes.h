// The places at which the distance between the full surface and what is left of it is measured.
//
// Over one triangle of the other surface the distance is convex. So it peaks at a vertex, or where an edge passes from
// one such triangle to the next. Those places are the probes, with the centre of every triangle. They are found before
// posing, and then followed through the poses by gauge.h.
#ifndef RIG_PROBES_H
#define RIG_PROBES_H

#include "reduction.h"

// The place points[0] + u (points[1] - points[0]) + v (points[2] - points[0]).
typedef struct {
    int32_t points[3];
    float u, v;
} Spot;

typedef struct {
    Spot spot;
    Spot foot;       // A place on both of `near`, which bounds the distance cheaply.
    int32_t near[2]; // The nearest triangles of the other surface: the same one twice, or those on both sides.
    float low, high; // On an edge, the range of u that it stands for. Elsewhere both are 0.
    int32_t own;     // The triangle that the probe is on,
    bool is_on_full; // and which surface that is of.
    float square;    // From the gauge: the largest squared distance that had to be worked out,
    int32_t block;   // and its block of poses.
} Probe;

typedef struct {
    Reduction* reduction;
    Pile probes;
    float limit;
    int32_t* visits;   // By triangle of the full mesh: the last listing that took it up.
    int32_t* touched;  // By point: the last listing in which a triangle of it had changed.
    int32_t* measured; // By triangle: its last step when it was last measured in all poses.
    int32_t listing;
    int32_t step; // The one that is being listed; NONE for all that changed since they were measured.
} Prober;

// Test the reduction's scratch afterwards, and free the items of `probes` at the end.
void prober_start(Prober* prober, Reduction* reduction);

// Lists only the vertices that the latest step has given another home, which is where most steps fail that do.
void probe_moved_vertices(Prober* prober);

// Lists the probes that the latest step bears on.
void probe_step(Prober* prober);

// Lists the probes of the triangles that have changed since the last such call.
void probe_changes(Prober* prober);

// Makes every triangle count as changed.
void prober_forget(Prober* prober);

#endif
