"""How far a change of influences moves vertices, over the test poses."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints, run_indices
from ...formats.limits import MAX_DECODED_BYTES
from ...formats.model import Model
from ...formats.units import format_distance
from ...native.compiler.equal_rows import first_equal_rows
from ...native.fit.largest_moves import largest_moves
from ...native.posing.morphed_points import morphed_points, sparse_morphs
from ..draft import Draft
from ..errors import OverLimit
from .drafts import primitives_of
from .poses import JointPoses

NOISE = 1e-9  # Of a source unit: a distance below this is the arithmetic's, and differs between processors.
_TIE = 1e-6  # Distances this near one another are equal, and the first is named.
_FURTHEST = 1e30  # Metres; stands in for a pose that overflows.
_LANE_BYTES = 160  # Working memory for each lane of each use, at the most.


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
        self.owners, skins, holders = _uses(model, vertices, places.shape[1])
        slots = places[self.owners] + model.skins.offsets[skins, None]
        used = np.bincount(slots.ravel(), minlength=len(binds)) > 0
        # (uses, lanes), in the tables of `poses`.
        self.slots: Ints = (used.cumsum() - 1).astype(np.uint32)[slots]
        geometry, sources = model.geometry, vertices[self.owners]
        points = geometry.positions[sources].astype(np.float64)
        self.points: Floats = np.where(np.isfinite(points), points, 0)  # (uses, 3)
        joints = model.skins.joints[np.flatnonzero(used) % len(model.skins.joints)]
        self.poses = JointPoses(model, clips, joints, binds[used], holders[holders >= 0], thorough=thorough)
        table = geometry.primitives
        self._morphs = sparse_morphs(geometry.morph_positions, table.vertex_offsets, table.target_counts)
        self._sources, self._holders = sources, holders

    def measure(self, changes: Floats) -> list[Moves]:
        """For each of up to three changes, as (changes, vertices, lanes): the weights after it, less those before."""
        shares = changes.take(self.owners, axis=1) if len(self.owners) > len(self._vertices) else changes
        uses, places = self._distinct_uses(shares)
        first_weights = self.poses.first_weights[self._holders[uses]]
        points = morphed_points(self.points[uses], self._sources[uses], first_weights, self._morphs)
        squares, poses = largest_moves(self.poses.tables(), points, self.slots[uses], shares.take(uses, axis=1), _TIE)
        metres = np.minimum(np.sqrt(squares), _FURTHEST)
        return [self._by_vertex(own[places], pose[places]) for own, pose in zip(metres, poses, strict=True)]

    def furthest(self, moves: Moves, rows: Ints) -> tuple[float, str]:
        """The largest move among some of the vertices, rounded so that it may be stored, and the words for it."""
        largest = float(moves.metres[rows].max())
        if largest < NOISE * self._draft.model.provenance.unit_scale:
            return 0.0, "no vertex moves in the test poses"
        tied = rows[moves.metres[rows] >= largest * (1 - _TIE)]
        numbers = self._draft.source_vertices[self._vertices[tied]]
        metres, pose = round_up(largest), self.poses.label(int(moves.poses[tied[numbers.argmin()]]))
        return metres, f"the largest move is {format_distance(metres)}, of vertex {numbers.min()} in {pose}"

    def _distinct_uses(self, shares: Floats) -> tuple[Ints, Ints]:
        """One of each set that moves alike, as a seam's copies of a vertex do, and each use's place among those."""
        morphed = np.where(self._holders >= 0, self._sources, -1)
        firsts = first_equal_rows([self.points, self.slots, self._holders, morphed, *shares])
        is_first = firsts == np.arange(len(firsts))
        return np.flatnonzero(is_first), (is_first.cumsum() - 1)[firsts]

    def _by_vertex(self, metres: Floats, poses: Ints) -> Moves:
        if len(metres) == len(self._vertices):
            return Moves(metres, poses)
        order = np.lexsort((-metres.astype(np.float32), self.owners))
        worst = order[self.owners.searchsorted(np.arange(len(self._vertices)))]
        return Moves(metres[worst], poses[worst])


def round_up(metres: float) -> float:
    """To three digits. A value just above a round number, as a closed form gives, stays at it."""
    exponent = int(f"{metres:e}".partition("e")[2]) - 2
    return float(f"{math.ceil(metres / 10.0**exponent * (1 - _TIE))}e{exponent}")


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
