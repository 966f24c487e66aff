"""Points: the vertices of a primitive that no pose can part. Whatever moves a vertex is rounded once for its point."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Array, Ints
from ...formats.limits import INFLUENCES
from ...formats.model import Geometry
from ...native.compiler.equal_rows import first_equal_rows
from ...native.compiler.shares import sort_influences

NO_JOINT = 1 << 16  # Sorts after every joint.


class Points(NamedTuple):
    owners: Ints  # Each vertex's primitive.
    of_vertex: Ints  # The first vertex of its point, which names the point.
    places: Ints  # The first vertex, in any primitive, with its position.
    sets: Ints  # (s, 4): the distinct lists of weighted joints, in rising order and then NO_JOINT.
    chosen: Ints  # Each vertex's set.

    @property
    def firsts(self) -> Ints:
        return np.flatnonzero(self.of_vertex == np.arange(len(self.of_vertex)))


def with_sorted_lanes(geometry: Geometry) -> Geometry:
    if geometry.joints is None or geometry.weights is None:
        return geometry
    joints, weights = sort_influences(geometry.joints, geometry.weights)
    return replace(geometry, joints=joints, weights=weights)


def find_points(geometry: Geometry) -> Points:
    """The lanes must be sorted."""
    owners = np.arange(len(geometry.primitives)).repeat(geometry.primitives.vertex_counts)
    if not len(owners):
        return Points(owners, owners, owners, np.zeros((0, INFLUENCES), np.int64), owners)
    places, lanes = first_equal_rows([geometry.positions + np.float32(0)]), _lanes(geometry)
    same_lanes = first_equal_rows([lanes])
    starts_a_set = same_lanes == np.arange(len(lanes))
    chosen = (starts_a_set.cumsum() - 1)[same_lanes]
    traits: list[Array] = [each.astype(np.int32) for each in (owners, places, chosen)]
    if geometry.morph_positions is not None:
        traits.append(morph_names(geometry, geometry.morph_positions))
    if geometry.weights is not None:
        traits.append(geometry.weights)
    return Points(owners, first_equal_rows(traits), places, lanes[starts_a_set].astype(np.int64), chosen)


def morph_names(geometry: Geometry, deltas: Array | None) -> Ints:
    """A number for each vertex, shared by those of its primitive that have the same deltas."""
    primitives, names = geometry.primitives, np.zeros(len(geometry.positions), np.int64)
    if deltas is not None:
        for primitive in np.flatnonzero(primitives.target_counts).tolist():
            rows = targets_of(geometry, deltas, primitive).transpose(1, 0, 2)
            names[primitives.vertices(primitive)] = first_equal_rows([rows])
    return names


def targets_of(geometry: Geometry, deltas: Array, primitive: int) -> Array:
    """(targets, vertices, 3)."""
    primitives = geometry.primitives
    return deltas[primitives.morphs(primitive)].reshape(-1, primitives.vertex_counts[primitive], 3)


def _lanes(geometry: Geometry) -> Ints:
    if geometry.joints is None or geometry.weights is None:
        return np.full((len(geometry.positions), INFLUENCES), NO_JOINT, np.int32)
    return np.where(geometry.weights > 0, geometry.joints.astype(np.int32), NO_JOINT)
