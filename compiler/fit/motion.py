"""How far a change of influences moves vertices, over the test poses."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints, run_indices
from ...formats.limits import MAX_DECODED_BYTES
from ...formats.model import Model
from ...formats.units import format_distance
from ...native.compiler.equal_rows import first_equal_rows
from ..draft import Draft
from ..errors import OverLimit
from .drafts import primitives_of
from .poses import JointPoses, PoseTable

NOISE = 1e-9  # Of a source unit: a distance below this is the arithmetic's, and differs between processors.
_TIE = 1e-6  # Distances this near one another are equal, and the first is named.
_FURTHEST = 1e30  # Metres; stands in for a pose that overflows.
_LANE_BYTES = 160  # Working memory for each lane of each use, at the most.
_CHUNK = 48  # Vertices at a time: so few share their joints, and keep the result in cache.
_RUN = 64 * _CHUNK  # Vertices for which the poses are sifted together.


class Moves(NamedTuple):
    """For each vertex, its largest move."""

    metres: Floats
    poses: Ints


class Gauge:
    """Poses some vertices under every skin that draws them. A *use* is one vertex under one skin.

    `places` are (vertices, lanes) joints of the drawing skin. `binds` may hold several versions of the skins' inverse
    binds, end to end; a lane then picks its version by adding a multiple of their length to its place.
    """

    def __init__(
        self,
        draft: Draft,
        clips: Sequence[Model],
        vertices: Ints,
        places: Ints,
        binds: Floats,
        *,
        thorough: bool = False,
    ) -> None:
        model, self._draft, self._vertices = draft.model, draft, vertices
        self.owners, skins, self._holders = _uses(model, vertices, places.shape[1])
        slots = places[self.owners] + model.skins.offsets[skins, None]
        used = np.bincount(slots.ravel(), minlength=len(binds)) > 0
        self.slots: Ints = (used.cumsum() - 1)[slots]  # (uses, lanes), in the tables of `poses`.
        points = model.geometry.positions[vertices[self.owners]]
        self.points: Floats = np.ones((len(points), 4))
        self.points[:, :3] = np.where(np.isfinite(points), points, 0)
        joints = model.skins.joints[np.flatnonzero(used) % len(model.skins.joints)]
        self.poses = JointPoses(model, clips, joints, binds[used], self._holders[self._holders >= 0], thorough=thorough)

    def measure(self, *changes: Floats) -> list[Moves]:
        """Each change is (vertices, lanes): the weights after it, less those before."""
        count = len(self.owners)
        uses = np.tile(np.arange(count), len(changes))
        shares = np.concatenate([change[self.owners] for change in changes])
        morphs = np.where(self._holders >= 0, np.arange(count), -1)[uses, None]
        twins = first_equal_rows([self.points[uses], self.slots[uses], shares, morphs])
        distinct = np.flatnonzero(twins == np.arange(len(twins)))
        slots = self.slots[uses[distinct]]
        distinct = distinct[np.lexsort((slots.sum(axis=1), slots.max(axis=1), self._holders[uses[distinct]]))]
        squares, poses = np.zeros(len(uses)), np.zeros(len(uses), np.intp)
        for run, table, numbers in self._runs(uses[distinct]):
            for start in range(run.start, run.stop, _CHUNK):
                rows = distinct[start : min(start + _CHUNK, run.stop)]
                moved = self._squared_moves(table, uses[rows], shares[rows])
                peaks = moved.max(axis=1)
                at = (moved >= (peaks * (1 - _TIE))[:, None]).argmax(axis=1)
                poses[rows] = np.where(peaks * (1 - _TIE) > squares[rows], numbers[at], poses[rows])
                squares[rows] = np.maximum(squares[rows], peaks)
        metres = np.fmin(np.sqrt(squares), _FURTHEST)[twins].reshape(len(changes), count)
        return [self._by_vertex(*each) for each in zip(metres, poses[twins].reshape(metres.shape), strict=True)]

    def furthest(self, moves: Moves, rows: Ints) -> tuple[float, str]:
        """The largest move among some of the vertices, rounded so that it may be stored, and the words for it."""
        largest = float(moves.metres[rows].max())
        if largest < NOISE * self._draft.model.provenance.unit_scale:
            return 0.0, "no vertex moves in the test poses"
        tied = rows[moves.metres[rows] >= largest * (1 - _TIE)]
        numbers = self._draft.source_vertices[self._vertices[tied]]
        metres, pose = round_up(largest), self.poses.label(int(moves.poses[tied[numbers.argmin()]]))
        return metres, f"the largest move is {format_distance(metres)}, of vertex {numbers.min()} in {pose}"

    def _runs(self, uses: Ints) -> Iterator[tuple[range, PoseTable, Ints]]:
        """Runs of the uses, each with poses and their numbers. Most probes leave a run's joints alone, and are cut."""
        for table in self.poses.tables():
            if len(uses) <= _RUN:
                yield range(len(uses)), table, table.first + np.arange(table.palettes.shape[3])
                continue
            changes = table.changes()
            for start in range(0, len(uses), _RUN):
                kept = np.flatnonzero(changes[np.unique(self.slots[uses[start : start + _RUN]])].any(axis=0))
                part = PoseTable(table.palettes.take(kept, axis=3), table.morph_weights[:, kept], table.first)
                yield range(start, min(start + _RUN, len(uses))), part, table.first + kept

    def _by_vertex(self, metres: Floats, poses: Ints) -> Moves:
        if len(metres) == len(self._vertices):
            return Moves(metres, poses)
        order = np.lexsort((-metres.astype(np.float32), self.owners))
        worst = order[self.owners.searchsorted(np.arange(len(self._vertices)))]
        return Moves(metres[worst], poses[worst])

    def _squared_moves(self, table: PoseTable, uses: Ints, shares: Floats) -> Floats:
        """(uses, poses)."""
        joints, columns = np.unique(self.slots[uses], return_inverse=True)
        cells = np.arange(len(uses))[:, None] * len(joints) + columns.reshape(shares.shape)
        dense = np.asarray(np.bincount(cells.ravel(), shares.ravel(), len(uses) * len(joints)), np.float64)
        dense = dense.reshape(len(uses), -1)
        palettes = table.palettes[joints]
        moves = _blend(dense, self.points[uses], palettes)
        for holder in set(self._holders[uses].tolist()) - {-1}:
            rows = np.flatnonzero(self._holders[uses] == holder)
            deltas = _morph_deltas(self._draft.model, self._vertices[self.owners[uses[rows]]])
            for target in np.flatnonzero(deltas.any(axis=(1, 2))).tolist():
                weights = table.morph_weights[self.poses.first_weights[holder] + target]
                if (active := np.flatnonzero(weights)).size:
                    added = _blend(dense[rows], deltas[target], palettes[..., active]) * weights[active]
                    moves[np.ix_(rows, np.arange(3), active)] += added
        squares: Floats = np.einsum("ijk,ijk->ik", moves, moves)
        return squares


def round_up(metres: float) -> float:
    """To three digits. A value just above a round number, as a closed form gives, stays at it."""
    exponent = int(f"{metres:e}".partition("e")[2]) - 2
    return float(f"{math.ceil(metres / 10.0**exponent * (1 - _TIE))}e{exponent}")


def _blend(shares: Floats, points: Floats, palettes: Floats) -> Floats:
    """(points, 3, poses): the sum over joints of share × matrix × point."""
    rows = (shares[:, :, None] * points[:, None]).reshape(len(points), -1)
    return (rows @ palettes.reshape(rows.shape[1], -1)).reshape(len(points), 3, -1)


def _morph_deltas(model: Model, vertices: Ints) -> Floats:
    """(targets, vertices, 4), for vertices of one mesh."""
    table, own, pool = model.geometry.primitives, primitives_of(model, vertices), model.geometry.morph_positions
    deltas = np.zeros((table.target_counts[own[0]], len(vertices), 4))
    if pool is not None:
        firsts = table.morph_offsets[own] + vertices - table.vertex_offsets[own]
        deltas[..., :3] = pool[firsts + np.arange(len(deltas))[:, None] * table.vertex_counts[own]]
    return deltas


def _uses(model: Model, vertices: Ints, lanes: int) -> tuple[Ints, Ints, Ints]:
    """For each use, in the order of `vertices`: its vertex's place there, its skin, and the node that morphs it."""
    draws, skinned = model.draws, model.draws.skins >= 0
    holders = np.where(model.target_counts[draws.nodes] > 0, draws.nodes, -1)
    ways = np.array(sorted(set(map(tuple, np.stack([draws.primitives, draws.skins, holders], 1)[skinned].tolist()))))
    own = primitives_of(model, vertices)
    firsts = ways[:, 0].searchsorted(own)
    counts = ways[:, 0].searchsorted(own, "right") - firsts
    if (needed := int(counts.sum()) * lanes * _LANE_BYTES) > 4 * MAX_DECODED_BYTES:
        raise OverLimit("/meshes", "bytes are needed to measure a repair", needed, 4 * MAX_DECODED_BYTES)
    chosen = ways[run_indices(firsts, counts)]
    return np.arange(len(vertices)).repeat(counts), chosen[:, 1], chosen[:, 2]
