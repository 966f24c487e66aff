"""Finds the triangles that mirror others, so that only one of each pair is stored, and orders the rest.

A match only chooses a prediction. A wrong one costs bytes, and never accuracy.
"""

import meshopt
import numpy as np

from ....formats.arrays import Bools, Floats, Ints
from ....formats.model import Geometry
from ....formats.writer.codecs.topology import HalfMesh
from ....native.compiler.equal_rows import first_equal_rows
from ..points import Points

_CELLS = (2**-17, 2**-13, 2**-10, 3 * 2**-11)  # Shares of a primitive's extent within which points are matched.
_MOST_AROUND_A_POINT = 2_048  # The optimiser's time grows with the square of this.
_FEWEST_IMAGES = 0.08  # The share of a primitive's triangles below which a mirror costs more than it saves.


class Symmetry:
    def __init__(self, geometry: Geometry, points: Points, keeps_order: Bools) -> None:
        """`keeps_order` marks the primitives whose triangles must stay as they are."""
        primitives, firsts = geometry.primitives, points.firsts
        self._points, self._keeps_order = points, keeps_order
        self._owners = np.arange(len(primitives)).repeat(primitives.triangle_counts)
        self._triangles = geometry.triangles + primitives.vertex_offsets[self._owners, None]
        twins, sides = _find_twins(geometry, points.owners[firsts], geometry.positions[firsts].astype(np.float64))
        self.twins: Ints = np.full(len(points.owners), -1)  # For the first vertex of each point; -1 for none.
        self.twins[firsts] = np.where(twins < 0, -1, firsts[twins])
        self._sides = np.zeros(len(points.owners))
        self._sides[firsts] = sides

    def half_mesh(self, vertices: Ints) -> HalfMesh:
        """`vertices` gives each vertex the one that it is welded to."""
        corners = self._points.of_vertex[self._triangles]
        partners = self._partners(corners)
        sides = self._sides[corners[:, 0]] + self._sides[corners[:, 1]] + self._sides[corners[:, 2]]
        numbered, others = np.arange(len(corners)), sides[partners]
        images = (partners >= 0) & ((sides < others) | ((sides == others) & (numbered > partners)))
        coded = np.flatnonzero(~images)
        coded = coded[_strip_order(corners[coded])]
        coded = coded[np.lexsort((coded * self._keeps_order[self._owners[coded]], self._owners[coded]))]
        mirrored = np.flatnonzero(partners[coded] >= 0)
        sources = coded[mirrored]
        slots = (self.twins[corners[sources]][:, :, None] == corners[partners[sources]][:, None]).argmax(axis=2)
        reflected = np.take_along_axis(self._triangles[partners[sources]], slots, axis=1)
        triangles = vertices[self._triangles[coded]]
        return HalfMesh(triangles, mirrored, vertices[reflected], self._points.of_vertex, self._points.owners)

    def _partners(self, corners: Ints) -> Ints:
        """Each triangle's mirror image, or -1."""
        reflected = self.twins[corners[:, ::-1]]
        found = _mutual_matches(_lowest_first(corners), _lowest_first(reflected))
        proper = (corners != np.roll(corners, 1, axis=1)).all(axis=1) & ~self._keeps_order[self._owners]
        paired = proper & (found >= 0) & (found != np.arange(len(found)))
        worthwhile = np.bincount(self._owners, paired) >= _FEWEST_IMAGES * np.bincount(self._owners)
        return np.where(paired & worthwhile[self._owners], found, -1)


def _find_twins(geometry: Geometry, owners: Ints, positions: Floats) -> tuple[Ints, Floats]:
    """Each point's twin or -1, and its signed distance from its primitive's best mirror plane."""
    starts = geometry.primitives.vertex_offsets[:-1]
    low, high = (pick.reduceat(geometry.positions, starts).astype(np.float64) for pick in (np.minimum, np.maximum))
    extents = np.maximum((high - low).max(axis=1), 1e-12)[owners, None]
    axes, centres, most = np.zeros(len(starts), np.intp), np.zeros_like(low), np.full(len(starts), -1.0)
    for origins in (np.zeros_like(low), (low + high) / 2):
        for axis in range(3):
            found = _twins_within((positions - origins[owners]) / extents / _CELLS[2], owners, np.eye(3)[axis])
            pairs = np.bincount(owners, (found >= 0) & (found != np.arange(len(found))))
            better = pairs > 1.05 * most
            axes[better], centres[better], most[better] = axis, origins[better], pairs[better]
    scaled, normals = (positions - centres[owners]) / extents, np.eye(3)[axes[owners]]
    twins = np.full(len(owners), -1)
    for cell in _CELLS:
        if (alone := np.flatnonzero(twins < 0)).size:
            found = _twins_within(scaled[alone] / cell, owners[alone], normals[alone])
            twins[alone] = np.where(found < 0, -1, alone[found])
    return twins, scaled[np.arange(len(owners)), axes[owners]]


def _twins_within(cells: Floats, owners: Ints, normals: Floats) -> Ints:
    whole = np.rint(np.clip(cells, -1e9, 1e9))
    here, there = (np.column_stack([owners, each]).astype(np.int32) for each in (whole, whole * (1 - 2 * normals)))
    return _mutual_matches(here, there)


def _mutual_matches(rows: Ints, reflections: Ints) -> Ints:
    """For each row the one that equals its reflection, if that one picks it too; else -1."""
    found = first_equal_rows([np.concatenate([rows, reflections])])[len(rows) :]
    found = np.where(found < len(rows), found, -1)
    return np.where((found >= 0) & (found[found] == np.arange(len(rows))), found, -1)


def _lowest_first(triangles: Ints) -> Ints:
    return np.take_along_axis(triangles, (triangles.argmin(axis=1)[:, None] + [0, 1, 2]) % 3, axis=1)


def _strip_order(triangles: Ints) -> Ints:
    """The order that meshoptimizer gives the triangles. It keeps each one's corners, by which they are recognised."""
    if np.bincount(triangles.reshape(-1)).max() > _MOST_AROUND_A_POINT:
        return np.arange(len(triangles))
    renumbered, places, _ = meshopt.reorder_mesh(triangles.astype(np.uint32), True, True)
    order = np.empty(len(triangles), np.intp)
    order[np.lexsort(renumbered.reshape(-1, 3).T)] = np.lexsort(places[triangles].T)
    return order
