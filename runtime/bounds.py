"""Boxes that hold every vertex of a pose, without skinning a vertex.

A skinned vertex is a weighted mean of the places where its joints would each put it. So it lies within the box
around its joints' posed influence boxes. These are taken for each draw, which lets one be culled on its own.
"""

import numpy as np

from ..formats.arrays import Floats, Ints, offsets_of, run_indices
from ..formats.model import Model
from .skinning import first_matrices

FLOAT32_PADDING = 16 * 2.0**-24  # The rounding of a float32 skinning shader, relative to the terms that it sums.
_SLOTS = 2**16 + 1


class InfluenceBoxes:
    """Boxes for each draw and each matrix that moves it, in draw order and in the space of POSITION.

    There is one for each such pair. With `octants` there are up to eight, which follow a rounded shape more closely.
    """

    def __init__(self, model: Model, *, octants: bool = False) -> None:
        geometry, draws = model.geometry, model.draws
        # A primitive's boxes are found once, however often it is drawn. Slot 0 serves rigid draws; slot j + 1, joint j.
        owners = np.repeat(np.arange(len(geometry.primitives)), geometry.primitives.vertex_counts)
        vertices = np.flatnonzero(np.bincount(draws.primitives[draws.skins < 0], minlength=len(owners))[owners])
        keys: Ints = owners[vertices] * _SLOTS
        self.padding = FLOAT32_PADDING
        if geometry.joints is not None and geometry.weights is not None:
            weighted, lanes = np.nonzero(geometry.weights > 0)
            keys = np.concatenate([keys, owners[weighted] * _SLOTS + geometry.joints[weighted, lanes] + 1])
            vertices = np.concatenate([vertices, weighted])
            sums = geometry.weights.sum(axis=1, dtype=np.float64)
            self.padding += float(np.abs(sums[sums > 0] - 1).max(initial=0))
        keys, centres, halves = _boxes_by_key(keys, geometry.positions, vertices, octants)

        skinned, first_keys = draws.skins >= 0, draws.primitives.astype(np.int64) * _SLOTS
        starts = keys.searchsorted(first_keys + skinned)
        counts = keys.searchsorted(first_keys + np.where(skinned, _SLOTS, 1)) - starts
        boxes, self.draws = run_indices(starts, counts), np.repeat(np.arange(len(draws)), counts)
        self.matrices = first_matrices(model)[self.draws] + np.maximum(keys[boxes] % _SLOTS - 1, 0)
        self.draw_starts = offsets_of(counts)[:-1]
        self._centres = np.column_stack([centres[boxes], np.ones(len(boxes))])
        self._halves = np.column_stack([halves[boxes], np.zeros(len(boxes))])
        self.morphs = MorphReach(model) if model.geometry.morph_positions is not None else None
        self._padded_halves = self._padded(self._centres, self._halves)

    def morphed(self, morph_weights: Floats) -> tuple[Floats, Floats]:
        """Homogeneous centres and padded half sizes, as (poses, boxes, 4), or (boxes, 4) if no morph is at work."""
        if self.morphs is None or not morph_weights.any():
            return self._centres, self._padded_halves
        shifts, growths = self.morphs.boxes(morph_weights)
        centres = self._centres + shifts[:, self.draws]
        return centres, self._padded(centres, self._halves + growths[:, self.draws])

    def posed(self, table: Floats, morph_weights: Floats) -> tuple[Floats, Floats]:
        """The lowest and the highest corner of every box in world space, each (poses, boxes, 3)."""
        centres, halves = self.morphed(morph_weights)
        matrices = table.take(self.matrices, 1)
        middles, reaches = transformed(matrices, centres), transformed(np.abs(matrices), halves)
        return middles - reaches, middles + reaches

    def of_draws(self, table: Floats, morph_weights: Floats) -> Floats:
        """(poses, draws, 2, 3)."""
        low, high = self.posed(table, morph_weights)
        bounds = np.empty((len(table), len(self.draw_starts), 2, 3))
        np.minimum.reduceat(low, self.draw_starts, axis=1, out=bounds[:, :, 0])
        np.maximum.reduceat(high, self.draw_starts, axis=1, out=bounds[:, :, 1])
        return bounds

    def _padded(self, centres: Floats, halves: Floats) -> Floats:
        padded: Floats = halves + self.padding * (np.abs(centres) + halves)
        return padded


class MorphReach:
    """The box around each morph target's deltas, for each draw."""

    def __init__(self, model: Model) -> None:
        primitives, draws, deltas = model.geometry.primitives, model.draws, model.geometry.morph_positions
        assert deltas is not None
        centres, halves = _enclose(
            deltas, offsets_of(np.repeat(primitives.vertex_counts, primitives.target_counts))[:-1]
        )
        counts = primitives.target_counts[draws.primitives]
        targets = run_indices(offsets_of(primitives.target_counts)[draws.primitives], counts)
        self._centres, self._halves = (np.pad(part[targets], ((0, 0), (0, 1))) for part in (centres, halves))
        self._weights = run_indices(model.morph_weight_offsets[draws.nodes], counts)
        self._morphing = counts > 0
        self._starts = offsets_of(counts)[:-1][self._morphing]

    def boxes(self, morph_weights: Floats) -> tuple[Floats, Floats]:
        """The centre and half size of the box around each draw's summed deltas, each (poses, draws, 4)."""
        return self._sum(morph_weights, self._centres), self._sum(np.abs(morph_weights), self._halves)

    def furthest(self, changes: Floats) -> Floats:
        """(poses, draws, 4): the most that a vertex moves along each axis when weights change by up to `changes`."""
        return self._sum(changes, np.abs(self._centres) + self._halves)

    def _sum(self, weights: Floats, vectors: Floats) -> Floats:
        sums = np.zeros((len(weights), len(self._morphing), 4))
        sums[:, self._morphing] = np.add.reduceat(weights[:, self._weights, None] * vectors, self._starts, axis=1)
        return sums


def transformed(matrices: Floats, vectors: Floats) -> Floats:
    """(poses, boxes, 3), from (poses, boxes, 3, 4) matrices and homogeneous vectors that may lack the first axis."""
    if vectors.ndim == 3:
        return (matrices @ vectors[..., None])[..., 0]
    # Poses run fastest in memory, so that the product and the search for extremes both go along long rows.
    return (matrices.transpose(1, 2, 0, 3) @ vectors[:, None, :, None])[..., 0].transpose(2, 0, 1)


def around(low: Floats, high: Floats) -> Floats:
    """(poses, 2, 3): the box around (poses, n, 3) corners. Around nothing, it is the origin."""
    bounds = np.zeros((len(low), 2, 3))
    if low.shape[1]:
        bounds[:, 0], bounds[:, 1] = np.minimum.reduce(low, 1), np.maximum.reduce(high, 1)
    return bounds


def _boxes_by_key(keys: Ints, positions: Floats, vertices: Ints, octants: bool) -> tuple[Ints, Floats, Floats]:
    """Group vertices by key: the keys in rising order, and each group's centre and half size."""
    order = np.argsort(keys, kind="stable")
    keys, vertices = keys[order], vertices[order]
    starts, points = np.flatnonzero(np.diff(keys, prepend=-1)), positions[vertices]
    centres, halves = _enclose(points, starts)
    if not octants:
        return keys[starts], centres, halves
    above = points > np.repeat(centres.astype(np.float32), np.diff(starts, append=len(keys)), axis=0)
    keys, centres, halves = _boxes_by_key(keys * 8 + above @ np.array([1, 2, 4]), positions, vertices, False)
    return keys // 8, centres, halves


def _enclose(points: Floats, starts: Ints) -> tuple[Floats, Floats]:
    """The centre and half size of the box around each run of points."""
    low = np.minimum.reduceat(points, starts).astype(np.float64)
    high = np.maximum.reduceat(points, starts).astype(np.float64)
    return (low + high) / 2, (high - low) / 2
