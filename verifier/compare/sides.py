"""One source primitive and what the artifact made of it, in a common shape."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...formats.arrays import Array, Bools, Floats, Ints, offsets_of, run_indices
from ...formats.model import Attribute, Model
from ...native.verifier.affine import bind_matrices
from ..reference.primitives import is_stored, no_deltas
from ..reference.source import Draw

OPTIONAL = {"tangents": Attribute.TANGENTS, "uv0": Attribute.UV0, "uv1": Attribute.UV1, "colors": Attribute.COLORS}
MORPHED = ("positions", "normals", "tangents")
_FEW = 0.2  # Up to this share of the vertices, picking them out costs less than going through all.


@dataclass(frozen=True, eq=False)
class Side:
    """Vertices before posing. A rigid side has one slot, which follows the node that draws it."""

    triangles: Ints  # (t, 3)
    arrays: dict[str, Floats]  # "positions", "normals", and those of OPTIONAL that it has.
    deltas: dict[str, Floats]  # float32 (targets, v, 3) for each of MORPHED.
    slots: Ints  # (v, lanes): places in the palette.
    weights: Floats  # (v, lanes)
    joints: Ints | None  # The node of each slot; None if rigid.
    inverse_binds: Floats  # (slots, 4, 4)
    position_bounds: Floats | None = None  # (v,) On a source side with repaired vertices: see Allowance.
    uv_bounds: dict[str, float] = field(default_factory=dict)  # On a source side.

    @property
    def positions(self) -> Floats:
        return self.arrays["positions"]

    @cached_property
    def _moved(self) -> dict[str, list[Ints | slice]]:
        return {name: _moved_vertices(deltas) for name, deltas in self.deltas.items()}

    def moves(self, name: str = "positions") -> Iterator[tuple[Ints | slice, Floats]]:
        """For each morph target, vertices outside which its deltas are zero, and their deltas."""
        return ((rows, deltas[rows]) for rows, deltas in zip(self._moved[name], self.deltas[name], strict=True))

    @cached_property
    def movers(self) -> Array:
        """uint64 (v, words): a bit for each morph target, set where it moves the vertex."""
        bits = np.zeros((len(self.positions), -(-len(self.deltas["positions"]) // 64)), np.uint64)
        for target, (rows, deltas) in enumerate(self.moves()):
            bits[rows, target // 64] |= _is_move(deltas) * np.uint64(1 << target % 64)
        return bits

    @cached_property
    def morphed(self) -> Bools:
        """Whether some morph target moves each vertex."""
        return np.asarray(self.movers.any(axis=1))

    @cached_property
    def _reach(self) -> Floats:
        """(1 + targets, 4): the largest coordinates that a palette entry multiplies, then those of each target."""
        targets = ([*_largest(deltas), 0] for _, deltas in self.moves())
        return np.array([[*_largest(self.positions), 1], *targets])

    def magnitudes(self, palettes: Floats, morph_weights: Floats | None) -> Floats:
        """For each pose, the largest term that goes into a position. Rounding is in proportion to it."""
        reach = self._reach[:1] if morph_weights is None else self._reach[0] + np.abs(morph_weights) @ self._reach[1:]
        terms: Floats = (np.abs(palettes).reshape(len(palettes), -1, 4) @ reach[:, :, None]).max(axis=(1, 2))
        return terms

    def palettes(self, worlds: Floats, node: int) -> Floats:
        """(poses, slots, 3, 4) from (poses, nodes, 3 or 4, 4)."""
        return bind_matrices(worlds, np.array([node]) if self.joints is None else self.joints, self.inverse_binds)


def _is_move(deltas: Floats) -> Bools:
    x, y, z = (deltas != 0).T
    moves: Bools = x | y | z
    return moves


def _moved_vertices(deltas: Floats) -> list[Ints | slice]:
    if not is_stored(deltas):
        return [slice(0)] * len(deltas)
    moved = map(_is_move, deltas)
    return [np.flatnonzero(each) if np.count_nonzero(each) < _FEW * len(each) else slice(None) for each in moved]


def _largest(points: Floats) -> list[float]:
    return [np.abs(column).max(initial=0) for column in points.T]


def _rigid(count: int) -> tuple[Ints, Floats, None, Floats]:
    return np.zeros((count, 1), np.int64), np.ones((count, 1)), None, np.eye(4)[None]


def _skinned(slots: Ints, weights: Floats, joints: Ints, inverse_binds: Floats) -> tuple[Ints, Floats, Ints, Floats]:
    """Keep the palette entries that move something: a primitive often uses a few of its skin's many."""
    used = np.union1d(slots[weights > 0], slots[0, weights[0].argmax()])
    return np.searchsorted(used, slots) * (weights > 0), weights, joints[used], inverse_binds[used]


def source_side(draw: Draw) -> Side:
    primitive, influences = draw.primitive, draw.primitive.influences
    arrays = {name: getattr(primitive, name) for name in ("positions", "normals", *OPTIONAL)}
    arrays = {name: values for name, values in arrays.items() if values is not None}
    deltas = {name: getattr(primitive, f"morph_{name}") for name in MORPHED}
    if draw.skin is None or influences is None:
        return Side(primitive.triangles, arrays, deltas, *_rigid(len(primitive.positions)))
    skinning = _skinned(influences.joints, influences.weights, draw.skin.joints, draw.skin.inverse_binds)
    return Side(primitive.triangles, arrays, deltas, *skinning)


def artifact_side(model: Model, draws: Ints) -> Side:
    """The given draws end to end. All are skinned, or all are rigid."""
    geometry, table = model.geometry, model.geometry.primitives
    parts, skins = model.draws.primitives[draws], model.draws.skins[draws]
    counts, targets = table.vertex_counts[parts], int(table.target_counts[parts[0]])
    rows = run_indices(table.vertex_offsets[parts], counts)
    starts = offsets_of(counts)
    triangles = np.concatenate([geometry.triangles[table.triangles(part)] for part in parts]).astype(np.int64)
    triangles += np.repeat(starts[:-1], table.triangle_counts[parts])[:, None]

    shared = np.bitwise_and.reduce(table.attributes[parts])
    names = ("positions", "normals", *(name for name, bit in OPTIONAL.items() if shared & bit))
    arrays = {name: getattr(geometry, name)[rows].astype(np.float64) for name in names}
    deltas = {name: no_deltas(targets, len(rows)) for name in MORPHED}
    for name in MORPHED:
        if targets and (stored := getattr(geometry, f"morph_{name}")) is not None:
            pieces = [stored[table.morphs(part)].reshape(targets, -1, 3) for part in parts]
            deltas[name] = np.hstack(pieces) if pieces[1:] else pieces[0]
    if geometry.joints is None or geometry.weights is None or skins[0] < 0:
        return Side(triangles, arrays, deltas, *_rigid(len(rows)))

    sizes = np.diff(model.skins.offsets)[skins]
    entries = run_indices(model.skins.offsets[skins], sizes)
    inverse_binds = np.tile(np.eye(4), (len(entries), 1, 1))
    inverse_binds[:, :3] = model.skins.inverse_binds[entries]
    slots = geometry.joints[rows] + np.repeat(offsets_of(sizes)[:-1], counts)[:, None]
    weights = geometry.weights[rows].astype(np.float64)
    return Side(triangles, arrays, deltas, *_skinned(slots, weights, model.skins.joints[entries], inverse_binds))
