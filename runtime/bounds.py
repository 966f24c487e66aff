"""Boxes that hold every vertex of a pose, without skinning a vertex.

A skinned vertex is a weighted mean of the places where its joints would each put it. So it lies within the box
around its joints' posed influence boxes. These are taken for each draw, which lets one be culled on its own.
"""

from typing import NamedTuple

import numpy as np

from ..formats.arrays import Floats, Ints, offsets_of, run_indices
from ..formats.model import Model
from ..native.runtime.boxes import Boxes, pose_boxes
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
        self._morphs = _morph_boxes(model)
        self.shapes = Boxes(
            matrices=len(model.skins.joints) + len(model.nodes),
            weights=len(model.nodes.morph_weights),
            box_offsets=offsets_of(counts),
            box_matrices=self.matrices,
            box_shapes=np.stack([centres[boxes], halves[boxes]], axis=1),
            morph_offsets=self._morphs.offsets,
            morph_slots=self._morphs.slots,
            morph_shapes=self._morphs.shapes,
            padding=self.padding,
        )

    def posed(self, table: Floats, morph_weights: Floats) -> tuple[Floats, Floats]:
        """The lowest and the highest corner of every box in world space, each (poses, boxes, 3)."""
        corners = pose_boxes(shapes=self.shapes, table=table, morph_weights=morph_weights)
        return corners[:, :, 0], corners[:, :, 1]

    def of_draws(self, table: Floats, morph_weights: Floats) -> Floats:
        """(poses, draws, 2, 3)."""
        low, high = self.posed(table, morph_weights)
        bounds = np.empty((len(table), len(self.draw_starts), 2, 3))
        np.minimum.reduceat(low, self.draw_starts, axis=1, out=bounds[:, :, 0])
        np.maximum.reduceat(high, self.draw_starts, axis=1, out=bounds[:, :, 1])
        return bounds

    def morph_travel(self, changes: Floats) -> Floats:
        """(poses, boxes, 3): the most that a vertex moves along each axis when weights change by up to `changes`."""
        offsets, slots, shapes = self._morphs
        morphing, furthest = offsets[1:] > offsets[:-1], np.abs(shapes).sum(axis=1)
        sums = np.zeros((len(changes), len(morphing), 3))
        sums[:, morphing] = np.add.reduceat(changes[:, slots, None] * furthest, offsets[:-1][morphing], axis=1)
        return sums[:, self.draws]


class _MorphBoxes(NamedTuple):
    """The box around the deltas of each morph target of each draw."""

    offsets: Ints  # Where each draw's start.
    slots: Ints  # The place of each one's weight.
    shapes: Floats  # (n, 2, 3): centre and half size.


def _morph_boxes(model: Model) -> _MorphBoxes:
    primitives, draws, deltas = model.geometry.primitives, model.draws, model.geometry.morph_positions
    if deltas is None:
        return _MorphBoxes(np.zeros(len(draws) + 1, np.int64), np.zeros(0, np.int64), np.zeros((0, 2, 3)))
    starts = offsets_of(np.repeat(primitives.vertex_counts, primitives.target_counts))[:-1]
    counts = primitives.target_counts[draws.primitives]
    targets = run_indices(offsets_of(primitives.target_counts)[draws.primitives], counts)
    slots = run_indices(model.morph_weight_offsets[draws.nodes], counts)
    return _MorphBoxes(offsets_of(counts), slots, np.stack(_enclose(deltas, starts), axis=1)[targets])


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
