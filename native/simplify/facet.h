// The distance from points to triangles, eight at a time.
#ifndef RIG_FACET_H
#define RIG_FACET_H

#include "eight.h"

// The triangle of the points a + u ab + v ac, with what every distance to it needs.
typedef struct {
    Places a, ab, ac;
    Places to_u, to_v; // Their products with a point's offset from `a` give u and v.
    Eight ab_ab, ab_ac, ac_ac, bc_bc;
    Eight over_ab, over_ac, over_bc;
} Facet;

static inline void facet_prepare(Facet* facet, const Places* a, const Places* b, const Places* c) {
    Places ab = places_minus(*b, *a), ac = places_minus(*c, *a), bc = places_minus(*c, *b);
    Places normal = places_cross(ab, ac);
    normal = places_times(normal, 1 / places_dot(normal, normal)); // NaN without area, and then no point is inside.
    facet->a = *a;
    facet->ab = ab;
    facet->ac = ac;
    facet->to_u = places_cross(ac, normal);
    facet->to_v = places_cross(normal, ab);
    facet->ab_ab = places_dot(ab, ab);
    facet->ab_ac = places_dot(ab, ac);
    facet->ac_ac = places_dot(ac, ac);
    facet->bc_bc = places_dot(bc, bc);
    facet->over_ab = 1 / facet->ab_ab;
    facet->over_ac = 1 / facet->ac_ac;
    facet->over_bc = 1 / facet->bc_bc;
}

typedef struct {
    Eight square; // Of the distance. It is that to a point of the triangle, so rounding never makes it much too small.
    Eight u, v;
} Foot;

static inline Foot facet_foot(const Facet* facet, const Places* point) {
    Places offset = places_minus(*point, facet->a);
    Eight zero = eight_of(0), along_ab = places_dot(offset, facet->ab), along_ac = places_dot(offset, facet->ac);
    Eight along_bc = along_ac - along_ab + facet->ab_ab - facet->ab_ac;
    // The nearest point of each edge, and its squared distance less that of `a`.
    Eight on_ab = eight_clamp(along_ab * facet->over_ab), on_ac = eight_clamp(along_ac * facet->over_ac);
    Eight on_bc = eight_clamp(along_bc * facet->over_bc);
    Eight to_ab = on_ab * (facet->ab_ab * on_ab - 2 * along_ab), to_ac = on_ac * (facet->ac_ac * on_ac - 2 * along_ac);
    Eight to_bc = facet->ab_ab - 2 * along_ab + on_bc * (facet->bc_bc * on_bc - 2 * along_bc);
    EightMask is_ab = eight_at_most(to_ab, to_ac), is_bc = eight_at_most(to_bc, eight_min(to_ab, to_ac));
    Eight u = eight_select(is_bc, 1 - on_bc, eight_select(is_ab, on_ab, zero));
    Eight v = eight_select(is_bc, on_bc, eight_select(is_ab, zero, on_ac));

    Eight inner_u = places_dot(offset, facet->to_u), inner_v = places_dot(offset, facet->to_v);
    EightMask inside = eight_at_most(zero, inner_u) & eight_at_most(zero, inner_v);
    inside &= eight_at_most(inner_u + inner_v, eight_of(1));
    u = eight_select(inside, inner_u, u);
    v = eight_select(inside, inner_v, v);
    Places gap = places_step(places_step(offset, facet->ab, -u), facet->ac, -v);
    return (Foot){places_dot(gap, gap), u, v};
}

#endif
