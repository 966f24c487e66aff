"""Measures how far a rounded model's vertices and node origins are from the exact one's, pose by pose.

A posed point is linear in its joints' world matrices. So the points that follow the same joints form a tile, whose
errors in a whole batch of poses are one matrix product.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ...formats.model import Model
from .instants import Posed
from .points import NO_JOINT, Points, targets_of

_TILE_SIZES = np.array([4, 12, 32])
_BLOCK = 60_000  # Numbers in the temporaries of one product, which keeps them in cache.
_CHUNK = 1 << 17  # Drawn points in one meter.


class Sample(NamedTuple):
    """Drawn points."""

    draws: Ints
    vertices: Ints


class _Tiles(NamedTuple):
    nodes: Ints  # (tiles, lanes)
    terms: Floats  # (tiles, points, lanes × 8): in each joint's frame, the weighted rounded point and its error.


class _Morphed(NamedTuple):
    """The points of one draw that its targets move."""

    weights: slice  # Of a pose's morph weights.
    nodes: Ints  # (points, lanes)
    frames: list[Floats]  # For the exact and the rounded model: (points, lanes, 4, 4) weighted inverse binds.
    shapes: list[Floats]  # Likewise (1 + targets, points × 3).


def samples_of(model: Model, points: Points, most: int | None = None) -> Iterator[Sample]:
    """Every drawn point, in chunks; or about `most` of them, spread evenly, with one of each set of joints."""
    firsts, drawn = points.firsts, model.draws.primitives
    every = np.bincount(points.owners[firsts], minlength=len(model.geometry.primitives))[drawn].sum()
    if most is not None and every > most:
        examples = np.unique(points.owners[firsts] * len(points.sets) + points.chosen[firsts], return_index=True)[1]
        firsts = np.union1d(firsts[:: -(-every // most)], firsts[examples])
    offsets = offsets_of(np.bincount(points.owners[firsts], minlength=len(model.geometry.primitives)))
    ends = offsets_of(np.diff(offsets)[drawn])
    for start in range(0, max(int(ends[-1]), 1), _CHUNK):
        places = np.arange(start, min(start + _CHUNK, ends[-1]))
        draws = ends.searchsorted(places, "right") - 1
        yield Sample(draws, firsts[offsets[drawn[draws]] + places - ends[draws]])


class Meter:
    """Its rows are tiles, then the origin of each node, then the morphed points."""

    def __init__(self, exact: Model, rounded: Model, points: Points, sample: Sample, *, morphs: bool = True) -> None:
        self._models, self._points = (exact, rounded), points
        moves = _is_morphed(exact)[sample.vertices] & morphs
        self._tiles: list[_Tiles] = []
        nodes, vertices = [], []
        for draws, members in self._tile_members(Sample(sample.draws[~moves], sample.vertices[~moves])):
            self._tiles.append(self._tile(draws, members))
            nodes.append(self._tiles[-1].nodes[:, np.arange(4) % self._tiles[-1].nodes.shape[1]])
            vertices.append(members[:, 0])
        self.tile_vertices: Ints = np.concatenate([np.zeros(0, np.intp), *vertices])  # One point of each tile.
        nodes.append(np.arange(len(exact.nodes))[:, None].repeat(4, axis=1))
        nodes = [np.column_stack([each, each[:, 0]]) for each in nodes]
        self._morphed = []
        for draw in np.unique(sample.draws[moves]).tolist():
            self._morphed.append(self._morph(draw, sample.vertices[moves & (sample.draws == draw)]))
            joints = self._morphed[-1].nodes
            holder = np.full(len(joints), exact.draws.nodes[draw])
            nodes.append(np.column_stack([joints[:, np.arange(4) % joints.shape[1]], holder]))
        self.nodes: Ints = np.concatenate(nodes)  # (rows, 5): the nodes whose tracks move each row.

    def errors(self, exact: Posed, rounded: Posed, middles: Bools | None = None) -> Floats:
        """(rows, poses) distances. At a middle, a bound that the panel's parabola keeps between the two ends."""
        poses = len(exact.worlds)
        pair = np.empty((exact.worlds.shape[1], 2, 4, 3, poses))
        pair[:, 1] = exact.worlds[:, :, :3].transpose(1, 3, 2, 0)
        pair[:, 0] = rounded.worlds[:, :, :3].transpose(1, 3, 2, 0) - pair[:, 1]
        _to_control_points(pair, middles)
        table, squares = pair.reshape(len(pair), 8, 3 * poses), []
        for nodes, terms in self._tiles:
            step = max(1, _BLOCK // (3 * poses * sum(terms.shape[1:])))
            for start in range(0, len(nodes), step):
                matrices = table.take(nodes[start : start + step], 0).reshape(-1, terms.shape[2], 3 * poses)
                gaps = (terms[start : start + step] @ matrices).reshape(len(matrices), -1, 3, poses)
                squares.append(np.einsum("tnap,tnap->tnp", gaps, gaps).max(axis=1))
        squares.append(np.square(pair[:, 0, 3]).sum(axis=1))
        for morphed in self._morphed:
            step = max(1, _BLOCK // (12 * poses))
            for start in range(0, len(morphed.nodes), step):
                part = slice(start, start + step)
                gaps = _morphed_points(morphed, 1, rounded, part) - _morphed_points(morphed, 0, exact, part)
                _to_control_points(gaps, middles)
                squares.append(np.square(gaps).sum(axis=1))
        distances = np.sqrt(np.concatenate(squares))
        return np.where(np.isnan(distances), np.inf, distances)

    def _tile_members(self, sample: Sample) -> Iterator[tuple[Ints, Ints]]:
        """For each shape of tile: a draw for each tile, and (tiles, points) vertices, the last one repeated to fill."""
        draws, points = self._models[0].draws, self._points
        skins = draws.skins[sample.draws].astype(np.int64)
        kinds = np.where(skins < 0, -1 - sample.draws, skins * len(points.sets) + points.chosen[sample.vertices])
        order = np.argsort(kinds, kind="stable")
        _, starts, counts = np.unique(kinds[order], return_index=True, return_counts=True)
        sizes = _TILE_SIZES[np.minimum((2 * _TILE_SIZES).searchsorted(counts), len(_TILE_SIZES) - 1)]
        lanes = (points.sets[points.chosen[sample.vertices[order[starts]]]] < NO_JOINT).sum(axis=1)
        shapes = sizes * 8 + np.where(skins[order[starts]] < 0, 1, lanes)
        for shape in np.unique(shapes).tolist():
            groups, size = np.flatnonzero(shapes == shape), shape // 8
            tiles = -(-counts[groups] // size)
            firsts = starts[groups].repeat(tiles) + size * run_indices(np.zeros_like(tiles), tiles)
            places = np.minimum(firsts[:, None] + np.arange(size), (starts + counts - 1)[groups].repeat(tiles)[:, None])
            yield sample.draws[order[firsts]], sample.vertices[order[places]]

    def _tile(self, draws: Ints, members: Ints) -> _Tiles:
        terms = []
        for model in self._models:
            nodes, binds, weights = _influences(model, self._points, draws, members)
            homogeneous = np.ones((*members.shape, 4))
            homogeneous[..., :3] = model.geometry.positions[members]
            terms.append(
                (homogeneous[:, None] @ binds.transpose(0, 1, 3, 2)).transpose(0, 2, 1, 3) * weights[..., None]
            )
        return _Tiles(nodes, np.concatenate([terms[1], terms[1] - terms[0]], axis=3).reshape(*members.shape, -1))

    def _morph(self, draw: int, vertices: Ints) -> _Morphed:
        frames: list[Floats] = []
        shapes: list[Floats] = []
        for model in self._models:
            geometry, primitive = model.geometry, int(model.draws.primitives[draw])
            nodes, binds, weights = _influences(model, self._points, np.full(len(vertices), draw), vertices[:, None])
            frames.append(binds * weights[:, 0, :, None, None])
            assert geometry.morph_positions is not None
            deltas = targets_of(geometry, geometry.morph_positions, primitive)
            deltas = deltas[:, vertices - geometry.primitives.vertex_offsets[primitive]]
            shapes.append(np.concatenate([geometry.positions[None, vertices], deltas], dtype=np.float64))
        node = model.draws.nodes[draw]
        return _Morphed(slice(*model.morph_weight_offsets[node : node + 2].tolist()), nodes, frames, shapes)


def square(matrices: Floats) -> Floats:
    """Affine (..., 3, 4) matrices as float64 (..., 4, 4)."""
    full = np.zeros((*matrices.shape[:-2], 4, 4))
    full[..., :3, :] = matrices
    full[..., 3, 3] = 1
    return full


def _is_morphed(model: Model) -> Bools:
    geometry, primitives = model.geometry, model.geometry.primitives
    moves = np.zeros(len(geometry.positions), np.bool_)
    if geometry.morph_positions is not None:
        for primitive in np.flatnonzero(primitives.target_counts).tolist():
            deltas = targets_of(geometry, geometry.morph_positions, primitive)
            moves[primitives.vertices(primitive)] = deltas.any(axis=(0, 2))
    return moves


def _influences(model: Model, points: Points, draws: Ints, members: Ints) -> tuple[Ints, Floats, Floats]:
    """Nodes (rows, lanes), their inverse binds (rows, lanes, 4, 4), and the members' weights (rows, points, lanes)."""
    skins = model.draws.skins[draws]
    sets = points.sets[points.chosen[members[:, 0]]]
    lanes = int(np.where(skins < 0, 1, (sets < NO_JOINT).sum(axis=1)).max())
    nodes = model.draws.nodes[draws, None].repeat(lanes, axis=1)
    binds, weights = np.tile(np.eye(4), (len(draws), lanes, 1, 1)), np.ones((*members.shape, lanes))
    if model.geometry.weights is not None and (skinned := np.flatnonzero(skins >= 0)).size:
        sets = sets[skinned, :lanes]
        joints = model.skins.offsets[skins[skinned], None] + np.where(sets < NO_JOINT, sets, sets[:, :1])
        nodes[skinned], binds[skinned] = model.skins.joints[joints], square(model.skins.inverse_binds[joints])
        weights[skinned] = model.geometry.weights[members[skinned], :lanes]
    return nodes, binds, weights


def _morphed_points(morphed: _Morphed, side: int, posed: Posed, part: slice) -> Floats:
    """(points, 3, poses)."""
    shapes, frames, nodes = morphed.shapes[side][:, part], morphed.frames[side][part], morphed.nodes[part]
    points = np.ones((len(nodes), 4, len(posed.worlds)))
    points[:, :3] = shapes[1:].transpose(1, 2, 0) @ posed.morph_weights[:, morphed.weights].T + shapes[0, :, :, None]
    used, places = np.unique(nodes, return_inverse=True)
    worlds = np.ascontiguousarray(posed.worlds[:, used, :3].transpose(1, 2, 3, 0))
    moved: Floats = np.einsum("nlabp,nlbp->nap", worlds[places.reshape(nodes.shape)], frames @ points[:, None])
    return moved


def _to_control_points(values: Floats, middles: Bools | None) -> None:
    """Replace each middle, along the last axis, by the Bézier control point of its panel's parabola."""
    if middles is not None and middles.any():
        inner = values[..., 1:-1]
        inner += (inner - (values[..., :-2] + values[..., 2:]) / 2) * middles[1:-1]
