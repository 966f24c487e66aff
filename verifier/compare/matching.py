"""Finds which triangle of the artifact each triangle of the source became.

The compiler reorders, welds and splits vertices, and a tolerance moves them, so partners are found by likeness. A
match is only a guess: it decides what is measured against what, and a wrong one can never make an artifact pass.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from ...formats.arrays import Bools, Floats, Ints
from .sides import MORPHED, Side

# Each way to lay one triangle on another; the last three turn it over.
_ORDERS = np.array([[0, 1, 2], [1, 2, 0], [2, 0, 1], [0, 2, 1], [2, 1, 0], [1, 0, 2]])
_RADIUS = 8.0  # Features are in units of their own allowed error, so a true partner is well inside this.
_FLIP_COST = 3.0
_FIRST_CHOICES = 6
_MOTION_UNIT = 0.1  # Of a weight: what rounding may change, and little enough to tell coincident vertices apart.
_BLOCK = 8_192  # Triangles scored at once.


class Matches(NamedTuple):
    """Rows of partners. Corner k of the source's triangle is `corners[:, k]` in the artifact."""

    source: Ints  # (m,) triangle numbers.
    artifact: Ints  # (m,)
    corners: Ints  # (m, 3) vertices of the artifact's side.
    flipped: Bools  # (m,) Whether the two are wound opposite ways.

    def take(self, rows: Ints | Bools) -> "Matches":
        return Matches(self.source[rows], self.artifact[rows], self.corners[rows], self.flipped[rows])


def join(*parts: Matches) -> Matches:
    return Matches(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _scatter(numbers: Ints) -> Floats:
    """A fixed point in the unit cube for each number, far from those of its neighbours."""
    points: Floats = numbers[..., None] * np.array([0.8191725134, 0.6710436067, 0.5497004779]) % 1
    return points


def _geometry_features(side: Side, position_unit: float, extent: float) -> Floats:
    """Position, then digests of the joints and of the morphs that move the vertex."""
    nodes = np.zeros(1, np.int64) if side.joints is None else side.joints
    joints = np.einsum("vl,vlk->vk", side.weights, _scatter(nodes)[side.slots])
    morphs = np.zeros_like(side.positions)
    for target, (rows, deltas) in enumerate(side.moves(), 1):
        morphs[rows] += _scatter(np.array(target)) * deltas
    return np.hstack([side.positions / position_unit, joints / _MOTION_UNIT, morphs / (extent * _MOTION_UNIT**2)])


def _centres(features: Floats, triangles: Ints) -> Floats:
    centres = np.empty((len(triangles), features.shape[1]))
    for start in range(0, len(triangles), _BLOCK):
        first, second, third = features.take(triangles[start : start + _BLOCK].T, axis=0)
        centres[start : start + _BLOCK] = (first + second + third) / 3
    return centres


class _Search:
    """Nearest triangles under one weighting of the vertices' features. Side 0 is the source, and 1 the artifact."""

    def __init__(self, features: list[Floats], triangles: list[Ints], radius: float) -> None:
        varies = np.any([(values != features[0][0]).any(axis=0) for values in features], axis=0)
        varies[0] = True
        self._features = features if varies.all() else [values.compress(varies, axis=1) for values in features]
        self._triangles, self._radius = triangles, radius
        self._trees: dict[int, cKDTree] = {}

    def nearest(self, side: int, rows: Ints, count: int) -> tuple[Floats, Ints]:
        """Distances between centres, inf beyond the radius, and triangles of the other side: both (rows, count)."""
        if side not in self._trees:
            self._trees[side] = cKDTree(
                _centres(self._features[1 - side], self._triangles[1 - side]), balanced_tree=False
            )
        distances, found = np.empty((len(rows), count)), np.empty((len(rows), count), np.int64)
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            centres, ranks = _centres(self._features[side], self._triangles[side][rows[block]]), range(1, count + 1)
            distances[block], found[block] = self._trees[side].query(centres, ranks, distance_upper_bound=self._radius)
        return distances, found

    def lay(self, side: int, rows: Ints, others: Ints) -> tuple[Matches, Floats]:
        """Lay each triangle on its candidate the best way round. The cost sums its corners' squared distances."""
        source, artifact = (others, rows) if side else (rows, others)
        corners, costs = self._triangles[1][artifact], np.empty((len(rows), len(_ORDERS)))
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            gaps = (
                self._features[0][self._triangles[0][source[block]]][:, :, None]
                - self._features[1][corners[block]][:, None]
            )
            costs[block] = np.einsum("nabf,nabf->nab", gaps, gaps)[:, np.arange(3), _ORDERS].sum(axis=2)
        costs[:, 3:] += _FLIP_COST
        best = costs.argmin(axis=1)
        return Matches(source, artifact, np.take_along_axis(corners, _ORDERS[best], axis=1), best >= 3), costs.min(
            axis=1
        )

    def best(self, side: int, rows: Ints) -> tuple[Matches, Ints]:
        """The best partners, and the rows that have none inside the radius."""
        distances, found = self.nearest(side, rows, 1)
        near = np.isfinite(distances[:, 0])
        lonely, rows = rows[~near], rows[near]
        matches, costs = self.lay(side, rows, found[near, 0])
        unsure = np.flatnonzero(costs > 1e-3)
        distances, found = self.nearest(side, rows[unsure], _FIRST_CHOICES)
        for rank in range(_FIRST_CHOICES):
            hopeful = 3 * distances[:, rank] ** 2 < costs[unsure]  # Corners are no closer than their centres.
            places = unsure[hopeful]
            rivals, rival_costs = self.lay(side, rows[places], found[hopeful, rank])
            better = rival_costs < costs[places]
            for column, values in zip((*matches, costs), (*rivals, rival_costs), strict=True):
                column[places[better]] = values[better]
        return matches, lonely


class Matcher:
    def __init__(self, source: Side, artifact: Side, position_error: float, errors: Mapping[str, float]) -> None:
        """`position_error` and `errors` say how far a position and each other array may be from the source's."""
        self.sides = sides = (source, artifact)
        extent = float(np.ptp(source.positions, axis=0).max()) or 1.0
        position_unit = float(np.clip(position_error, 1e-5 * extent, 0.05 * extent))
        self._triangles = [side.triangles for side in sides]
        self._geometry = [_geometry_features(side, position_unit, extent) for side in sides]
        names = [name for name in errors if all(name in side.arrays for side in sides)]
        self._bounds = {name: source.uv_bounds.get(name, errors[name]) for name in names}
        self._looks = [
            np.nan_to_num(np.hstack([side.arrays[name] for name in names]), posinf=0, neginf=0) for side in sides
        ]
        self._units = np.concatenate([np.full(source.arrays[name].shape[1], errors[name]) for name in names])

    def _features(self, units: Floats | float) -> list[Floats]:
        return [np.hstack([shape, look / units]) for shape, look in zip(self._geometry, self._looks, strict=True)]

    def _search(self, units: Floats | float, radius: float) -> _Search:
        return _Search(self._features(units), self._triangles, radius)

    def _strict(self) -> _Search:
        return self._search(self._units, _RADIUS)

    def _lenient(self) -> _Search:
        """Led by position, so that a triangle with wrong normals or UVs is still paired, and its fault named."""
        return self._search(1.0, np.inf)

    @cached_property
    def has_area(self) -> Bools:
        """False for a source triangle with two corners that no pose can part. Nothing is lost with it."""
        features, (first, second, third) = self._geometry[0], self._triangles[0].T
        distinct = np.ones(len(first), bool)
        for start, end in ((first, second), (second, third), (third, first)):
            doubted = np.flatnonzero(features[start, 0] == features[end, 0])
            distinct[doubted] &= (features[start[doubted]] != features[end[doubted]]).any(axis=1)
        return distinct

    def _best(self, side: int, rows: Ints) -> Matches:
        matches, lonely = self._strict().best(side, rows)
        return join(matches, self._lenient().best(side, lonely)[0]) if len(lonely) else matches

    def match(self) -> Matches:
        """Give a partner to each source triangle that has area, and to each triangle of the artifact."""
        forward = self._best(0, np.flatnonzero(self.has_area))
        unclaimed = np.setdiff1d(np.arange(len(self._triangles[1])), forward.artifact)
        return join(forward, self._best(1, unclaimed)) if len(unclaimed) else forward

    def source_vertices(self) -> Ints:
        """For each vertex of the artifact, the likest of the source. Where none is like it, position leads."""
        found, lonely = np.zeros(len(self._looks[1]), np.int64), np.arange(len(self._looks[1]))
        for units, radius in ((self._units, _RADIUS), (1.0, np.inf)):
            if len(lonely):
                source, artifact = self._features(units)
                tree, ranks = cKDTree(source, balanced_tree=False), range(1, _FIRST_CHOICES + 1)
                distances, rivals = map(np.asarray, tree.query(artifact[lonely], ranks, distance_upper_bound=radius))
                near = np.isfinite(distances)
                found[lonely] = self._fittest(lonely, np.where(near, rivals, rivals[:, :1] * near[:, :1]))
                lonely = lonely[~near[:, 0]]
        return found

    def _fittest(self, vertices: Ints, rivals: Ints) -> Ints:
        """Of the rivals whose looks are within their bounds, the nearest in place and motion; else the first."""
        fitting = np.ones(rivals.shape, bool)
        for name, bound in self._bounds.items():
            gaps = np.nan_to_num(self.sides[0].arrays[name][rivals] - self.sides[1].arrays[name][vertices, None])
            fitting &= np.linalg.norm(gaps, 2 if name in MORPHED else np.inf, axis=2) <= bound
        apart = np.linalg.norm(self._geometry[0][rivals] - self._geometry[1][vertices, None], axis=2)
        eligible = fitting & (apart <= apart[:, :1] + _RADIUS / 4)
        fittest: Ints = rivals[np.arange(len(rivals)), np.where(eligible, apart, np.inf).argmin(axis=1)]
        return fittest

    def alternatives(self, doubted: Matches, count: int) -> Matches:
        """Other likely partners for both triangles of each row, each laid every way round that keeps its winding."""
        pairs = []
        for search in (self._strict(), self._lenient()):
            for side, rows in enumerate((np.unique(doubted.source), np.unique(doubted.artifact))):
                distances, found = search.nearest(side, rows, count)
                near = distances <= _RADIUS * 4
                pair = np.column_stack([np.repeat(rows, near.sum(axis=1)), found[near]])
                pairs.append(pair[:, ::-1] if side else pair)
        return self.laid_on(*np.unique(np.vstack(pairs), axis=0).T)

    def laid_on(self, source: Ints, artifact: Ints) -> Matches:
        """Each of these pairs of triangles, laid every way round that keeps its winding."""
        corners = self._triangles[1][artifact][:, _ORDERS[:3]].reshape(-1, 3)
        return Matches(np.repeat(source, 3), np.repeat(artifact, 3), corners, np.zeros(len(corners), bool))
