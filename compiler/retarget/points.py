"""A few points that stand for a model's surface, and move with its nodes as its vertices do."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.limits import INFLUENCES
from ...formats.model import Model
from ..vectors import dot
from .rotations import placed

_DIRECTIONS = np.array([each for each in product((-1.0, 0.0, 1.0), repeat=3) if any(each)])


class Points(NamedTuple):
    """Each is a weighted sum of places on nodes, the strongest first."""

    lanes: Ints  # (n, INFLUENCES) nodes.
    places: Floats  # (n, INFLUENCES, 3), each in its node's own space.
    weights: Floats  # (n, INFLUENCES)

    @property
    def nodes(self) -> Ints:
        """The one that each point follows most."""
        return self.lanes[:, 0]

    def where(self, chosen: Bools | Ints) -> "Points":
        return Points(self.lanes[chosen], self.places[chosen], self.weights[chosen])

    def posed(self, worlds: Floats) -> Floats:
        """(n, 3), from (nodes, 3, 4)."""
        return dot(placed(worlds[self.lanes], self.places).swapaxes(1, 2), self.weights[:, None])

    def heights(self, rises: Floats) -> Floats:
        """(poses, n), from (poses, nodes, 4): the row of each world matrix that gives a height."""
        heights: Floats = np.zeros((len(rises), len(self.lanes)))
        for lane in range(INFLUENCES):
            rows = np.flatnonzero(self.weights[:, lane])
            own = rises[:, self.lanes[rows, lane]]
            heights[:, rows] += (dot(own[..., :3], self.places[rows, lane]) + own[..., 3]) * self.weights[rows, lane]
        return heights


def on_nodes(nodes: Ints, places: Floats | None = None) -> Points:
    """Points that move with one node each; by default, their origins."""
    places = np.zeros((len(nodes), 3)) if places is None else places
    weights = np.tile(np.eye(INFLUENCES)[0], (len(nodes), 1))
    return Points(nodes[:, None].repeat(INFLUENCES, axis=1), places[:, None].repeat(INFLUENCES, axis=1), weights)


def together(parts: Sequence[Points]) -> Points:
    return Points(*map(np.concatenate, zip(on_nodes(np.zeros(0, np.int64)), *parts, strict=True)))


def outermost_vertices(model: Model) -> Points:
    """For each node, those that reach furthest in 26 directions. The model's skins need not have been checked."""
    points = together(list(_of_draws(model)))
    return points.where(_outermost(points.nodes, points.places[:, 0]))


def _of_draws(model: Model) -> Iterator[Points]:
    geometry, draws, skins = model.geometry, model.draws, model.skins
    for node, primitive, skin in zip(draws.nodes, draws.primitives.tolist(), draws.skins.tolist(), strict=True):
        span = geometry.primitives.vertices(primitive)
        positions = geometry.positions[span].astype(np.float64)
        if skin < 0 or geometry.joints is None or geometry.weights is None:
            chosen = _outermost(np.zeros(len(positions), np.int64), positions)
            yield on_nodes(np.full(len(chosen), node), positions[chosen])
            continue
        weights = np.nan_to_num(geometry.weights[span].astype(np.float64), posinf=0).clip(0)
        strongest = np.argsort(-weights, axis=1, kind="stable")[:, :INFLUENCES]
        slots = np.take_along_axis(geometry.joints[span], strongest, axis=1).astype(np.int64)
        rows = skins.offsets[skin] + slots.clip(0, skins.records[skin].joint_count - 1)
        weights = np.take_along_axis(weights, strongest, axis=1)
        places = placed(skins.inverse_binds[rows[:, 0]], positions)
        places[weights[:, 0] == 0] = np.nan
        chosen = _outermost(rows[:, 0], places)
        places = np.nan_to_num(placed(skins.inverse_binds[rows[chosen]], positions[chosen, None]), posinf=0, neginf=0)
        shares = weights[chosen] / dot(weights[chosen], np.ones(INFLUENCES))[:, None]
        yield Points(skins.joints[rows[chosen]], places, shares)


def _outermost(groups: Ints, places: Floats) -> Ints:
    """The rows of the finite places that are the first of their group in some direction."""
    order = np.argsort(groups, kind="stable")
    order = order[np.isfinite(places[order]).all(axis=1)]
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    counts, places, found = np.diff(starts, append=len(order)), places[order], np.zeros(len(order), np.bool_)
    for direction in _DIRECTIONS if len(order) else ():
        reach = dot(places, direction)
        rows = np.flatnonzero(reach == np.maximum.reduceat(reach, starts).repeat(counts))
        found[rows[rows.searchsorted(starts)]] = True
    return order[found]
