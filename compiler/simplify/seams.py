"""Finds the borders that meet at rest but are not joined. They must stay, or each side would go its own way."""

from collections.abc import Sequence

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, offsets_of
from ...native.compiler.equal_rows import first_equal_rows
from ..vectors import dot
from .bodies import Body
from .poses import PoseTable

_CELL = 2e-5  # Of the model's size. Points within a quarter of this share a cell in one of the four grids.


def locked_points(bodies: Sequence[Body], poses: PoseTable, size: float) -> list[Bools]:
    """For each body."""
    borders = [_border_points(body) for body in bodies]
    places = np.concatenate([_at_rest(body, own, poses) for body, own in zip(bodies, borders, strict=True)])
    met = np.zeros(len(places), np.bool_)
    for shift in (0.1, 0.35, 0.6, 0.85):
        cells = first_equal_rows([np.floor(places / (_CELL * size) + shift) + 0])
        met |= np.bincount(cells)[cells] > 1
    locks = [np.zeros(len(body.positions), np.bool_) for body in bodies]
    for lock, own, start in zip(locks, borders, offsets_of([len(own) for own in borders]), strict=False):
        lock[own] = met[start : start + len(own)]
    return locks


def _border_points(body: Body) -> Ints:
    """Those on an edge with an odd number of triangles."""
    starts, count = body.point_of[body.corners].astype(np.int64), len(body.positions)
    ends = np.roll(starts, 1, axis=1)
    proper = (starts != ends).all(axis=1)
    edges, uses = np.unique((np.minimum(starts, ends) * count + np.maximum(starts, ends))[proper], return_counts=True)
    return np.unique(np.concatenate(np.divmod(edges[uses % 2 == 1], count)))


def _at_rest(body: Body, points: Ints, poses: PoseTable) -> Floats:
    matrices, morph_weights = poses.at_rest(body)
    places, deltas = np.column_stack([body.positions[points], np.ones(len(points))]), body.deltas.select(points)
    moved = np.arange(len(points)).repeat(np.diff(deltas.starts))
    np.add.at(places[:, :3], moved, deltas.moves * morph_weights[deltas.targets, None])
    by_lane = dot(matrices[body.slots[points]], places[:, None, None])
    return dot(by_lane.swapaxes(1, 2), body.weights[points, None])
