"""Boxes that hold every vertex of a pose, without skinning a vertex.

A skinned vertex is a weighted mean of the places where its joints would each put it. So it lies within the box
around its joints' posed influence boxes. These are taken for each draw, which lets one be culled on its own.
"""

import numpy as np

from ..formats.arrays import Floats, Ints, offsets_of, run_indices
from ..formats.model import Model
from .skinning import DrawnVertices

FLOAT32_PADDING = 16 * 2.0**-24  # The rounding of a float32 skinning shader, relative to the terms that it sums.


class InfluenceBoxes:
    """One box for each draw and each matrix that moves it, in draw order and in the space of POSITION."""

    def __init__(self, model: Model, drawn: DrawnVertices) -> None:
        vertices, lanes = np.nonzero(drawn.weights > 0)
        table_rows = len(model.skins.joints) + len(model.nodes)
        owners = np.repeat(np.arange(len(model.draws)), np.diff(drawn.offsets))
        keys = owners[vertices] * table_rows + drawn.matrices[vertices, lanes]
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        self.draws, self.matrices = np.divmod(keys[order[starts]], max(table_rows, 1))
        self._draw_starts = np.flatnonzero(np.diff(self.draws, prepend=-1))
        centres, halves = _enclose(model.geometry.positions[drawn.vertices[vertices[order]]], starts)
        self._centres = np.column_stack([centres, np.ones(len(starts))])
        self._halves = np.column_stack([halves, np.zeros(len(starts))])
        self.padding = FLOAT32_PADDING + float(np.abs(drawn.weights.sum(axis=1, dtype=np.float64) - 1).max(initial=0))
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
        middles = np.einsum("...ij,...j->...i", matrices, centres)
        reaches = np.einsum("...ij,...j->...i", np.abs(matrices), halves)
        return middles - reaches, middles + reaches

    def of_draws(self, table: Floats, morph_weights: Floats) -> Floats:
        """(poses, draws, 2, 3)."""
        low, high = self.posed(table, morph_weights)
        bounds = np.empty((len(table), len(self._draw_starts), 2, 3))
        np.minimum.reduceat(low, self._draw_starts, axis=1, out=bounds[:, :, 0])
        np.maximum.reduceat(high, self._draw_starts, axis=1, out=bounds[:, :, 1])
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


def around(low: Floats, high: Floats) -> Floats:
    """(poses, 2, 3): the box around (poses, n, 3) corners. Around nothing, it is the origin."""
    bounds = np.zeros((len(low), 2, 3))
    if low.shape[1]:
        np.minimum.reduce(low, axis=1, out=bounds[:, 0])
        np.maximum.reduce(high, axis=1, out=bounds[:, 1])
    return bounds


def _enclose(points: Floats, starts: Ints) -> tuple[Floats, Floats]:
    """The centre and half size of the box around each run of points."""
    low = np.minimum.reduceat(points, starts).astype(np.float64)
    high = np.maximum.reduceat(points, starts).astype(np.float64)
    return (low + high) / 2, (high - low) / 2
