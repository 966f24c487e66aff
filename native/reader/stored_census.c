#include "stored_census.h"

enum { DRAWN_VERTICES, DRAWN_TRIANGLES, MORPHING, SKINNED, EXTENDED, PALETTE, LARGEST_SKIN, INFLUENCES, COUNTS };

void rig_count_stored(int64_t* counts, const RigStoredLayout* layout, const float* weights) {
    for (int i = 0; i < COUNTS; i++) counts[i] = 0;
    for (size_t draw = 0; draw < layout->draws; draw++) {
        size_t primitive = (size_t)layout->draw_primitives[draw];
        int64_t vertices = (int64_t)run_length(layout->vertex_offsets, primitive);
        counts[DRAWN_VERTICES] += vertices;
        counts[DRAWN_TRIANGLES] += (int64_t)run_length(layout->triangle_offsets, primitive);
        if (run_length(layout->morph_offsets, primitive)) counts[MORPHING] += vertices;
        if (layout->draw_skins[draw] >= 0)
            counts[PALETTE] += (int64_t)run_length(layout->skin_offsets, (size_t)layout->draw_skins[draw]);
    }
    for (size_t primitive = 0; primitive < layout->primitives; primitive++) {
        int64_t vertices = (int64_t)run_length(layout->vertex_offsets, primitive);
        if (layout->attributes[primitive] & HAS_INFLUENCES) counts[SKINNED] += vertices;
        if (layout->attributes[primitive] & (HAS_COLORS | HAS_UV1)) counts[EXTENDED] += vertices;
    }
    for (size_t skin = 0; skin < layout->skins; skin++) {
        int64_t joints = (int64_t)run_length(layout->skin_offsets, skin);
        if (joints > counts[LARGEST_SKIN]) counts[LARGEST_SKIN] = joints;
    }
    int most = 0;
    for (size_t vertex = 0; weights && vertex < layout->vertices; vertex++) {
        const float* own = weights + vertex * RIG_INFLUENCES;
        int live = (own[0] > 0) + (own[1] > 0) + (own[2] > 0) + (own[3] > 0);
        most = live > most ? live : most;
    }
    counts[INFLUENCES] = most;
}
