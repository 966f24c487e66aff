"""Finds the triangles that mirror others, so that only one of each pair is stored, and orders the rest.

A match only chooses a prediction. A wrong one costs bytes, and never accuracy.
"""

import meshopt
import numpy as np

from ....formats.arrays import Bools, Ints
from ....formats.model import Geometry
from ....formats.writer.codecs.topology import HalfMesh
from ....native.compiler.equal_rows import first_equal_rows
from ....native.compiler.mirrors import IMAGE, SOURCE, find_twins, pair_triangles
from ..points import Points

_MOST_AROUND_A_POINT = 2_048  # The optimiser's time grows with the square of this.


class Symmetry:
    def __init__(self, geometry: Geometry, points: Points, keeps_order: Bools) -> None:
        """`keeps_order` marks the primitives whose triangles must stay as they are."""
        self._geometry, self._points, self._keeps_order = geometry, points, keeps_order
        firsts = points.firsts
        starts = firsts.searchsorted(geometry.primitives.vertex_offsets)
        twins, sides = find_twins(geometry.positions.take(firsts, 0), starts)
        self.twins: Ints = np.full(len(points.owners), -1)  # For the first vertex of each point; -1 for none.
        self.twins[firsts] = np.where(twins < 0, -1, firsts[twins])
        self._sides = np.zeros(len(points.owners))
        self._sides[firsts] = sides

    def half_mesh(self, vertices: Ints) -> HalfMesh:
        """`vertices` gives each vertex the one that it is welded to."""
        primitives, points = self._geometry.primitives, self._points
        owners = np.arange(len(primitives)).repeat(primitives.triangle_counts)
        triangles = self._geometry.triangles + primitives.vertex_offsets[owners, None]
        roles, images = pair_triangles(
            triangles,
            starts=primitives.triangle_offsets,
            keep_order=self._keeps_order,
            point_of=points.of_vertex,
            twins=self.twins,
            sides=self._sides,
        )
        coded = np.flatnonzero(roles != IMAGE)
        by_strips = coded[_strip_order(points.of_vertex.take(triangles.take(coded, 0)))]
        by_primitive = by_strips[owners[by_strips].argsort(kind="stable")]
        coded = np.where(self._keeps_order[owners[coded]], coded, by_primitive)
        mirrored = np.flatnonzero(roles[coded] == SOURCE)
        half, reflected = vertices.take(triangles.take(coded, 0)), vertices.take(images.take(coded[mirrored], 0))
        return HalfMesh(half, mirrored, reflected, points.of_vertex, points.owners)


def _strip_order(triangles: Ints) -> Ints:
    """The order that meshoptimizer gives the triangles. It keeps each one's corners, by which they are recognised."""
    if np.bincount(triangles.reshape(-1)).max() > _MOST_AROUND_A_POINT:
        return np.arange(len(triangles))
    renumbered, places, _ = meshopt.reorder_mesh(triangles.astype(np.uint32), True, True)
    names = first_equal_rows([np.concatenate([places.take(triangles), renumbered.reshape(-1, 3)])])
    before, after = names.reshape(2, -1)
    order = np.empty(len(triangles), np.intp)
    order[after.argsort(kind="stable")] = before.argsort(kind="stable")  # Equal triangles keep their order.
    return order
