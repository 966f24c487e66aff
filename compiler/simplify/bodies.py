"""Bodies: the parts of a model that are simplified together, with what moves each of their vertices."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints, offsets_of, run_indices
from ...formats.limits import INFLUENCES
from ...formats.model import Attribute, Model
from ...native.compiler.equal_rows import first_equal_rows, first_equal_runs
from ...runtime.skinning import first_matrices
from ..tolerance.points import NO_JOINT, targets_of


class Deltas(NamedTuple):
    """The morph deltas that are not zero, point by point."""

    starts: Ints  # (points + 1,)
    targets: Ints  # Columns of Body.targets.
    moves: Floats

    def select(self, points: Ints) -> "Deltas":
        counts = np.diff(self.starts)[points]
        rows = run_indices(self.starts[points], counts)
        return Deltas(offsets_of(counts), self.targets[rows], self.moves[rows])


class Body(NamedTuple):
    """A point is a set of vertices, of any of the primitives, that no pose can part."""

    primitives: Ints
    vertices: Ints  # Rows of the geometry.
    owners: Ints  # Each vertex's primitive.
    triangles: Ints  # Rows of the geometry.
    corners: Ints  # (triangles, 3): places in `vertices`.
    point_of: Ints  # (vertices,)
    positions: Floats  # (points, 3)
    slots: Ints  # (points, INFLUENCES): columns of `matrices`.
    weights: Floats  # (points, INFLUENCES)
    deltas: Deltas
    matrices: Ints  # (instances, slots): rows of the model's matrix table.
    targets: Ints  # (instances, targets): places among the model's morph weights.


def bodies_of(model: Model) -> Iterator[Body]:
    """The skinned meshes that are drawn once make one body, so that their seams close. Any other mesh is its own."""
    draws, table = model.draws, model.geometry.primitives
    meshes = table.meshes[draws.primitives]
    drawn_once = np.bincount(draws.primitives)[draws.primitives] == 1
    joined = np.bincount(meshes, ~(drawn_once & (draws.skins >= 0)))[meshes] == 0
    builder = _Builder(model)
    if joined.any():
        yield builder.body(np.flatnonzero(joined)[None])
    others = np.flatnonzero(~joined)
    others = others[np.argsort(meshes[others], kind="stable")]
    for rows in np.split(others, np.flatnonzero(np.diff(meshes[others], prepend=-1)))[1:]:
        yield builder.body(rows.reshape(-1, len(np.unique(draws.primitives[rows]))))


class _Builder:
    def __init__(self, model: Model) -> None:
        self._model, self._first_matrices = model, first_matrices(model)
        skins = model.skins
        # The palettes of a split skin have joints in common.
        alike = first_equal_rows([skins.joints.astype(np.int32), skins.inverse_binds])
        self._same_matrix = np.append(alike, len(alike) + np.arange(len(model.nodes)))

    def body(self, draws: Ints) -> Body:
        """`draws` is (instances, primitives)."""
        geometry, table = self._model.geometry, self._model.geometry.primitives
        primitives = self._model.draws.primitives[draws[0]]
        vertex_counts, triangle_counts = table.vertex_counts[primitives], table.triangle_counts[primitives]
        vertices = run_indices(table.vertex_offsets[primitives], vertex_counts)
        triangles = run_indices(table.triangle_offsets[primitives], triangle_counts)
        corners = geometry.triangles[triangles] + offsets_of(vertex_counts)[:-1].repeat(triangle_counts)[:, None]
        parts = np.arange(len(primitives)).repeat(vertex_counts)
        slots, weights, matrices = self._influences(draws, parts, vertices)
        deltas, targets = self._morphs(draws)

        positions = geometry.positions[vertices] + np.float32(0)
        firsts = first_equal_rows([positions, slots, weights, _morph_kinds(deltas)])
        is_first = firsts == np.arange(len(firsts))
        point_of = (is_first.cumsum() - 1)[firsts]
        points = positions[is_first], slots[is_first], weights[is_first], deltas.select(np.flatnonzero(is_first))
        return Body(primitives, vertices, primitives[parts], triangles, corners, point_of, *points, matrices, targets)

    def _influences(self, draws: Ints, parts: Ints, vertices: Ints) -> tuple[Ints, Floats, Ints]:
        """Each vertex's slots, in rising order, and weights; and each slot's matrix in each instance."""
        model, geometry = self._model, self._model.geometry
        joints, weights = np.zeros((len(vertices), INFLUENCES), np.int64), np.eye(1, INFLUENCES, dtype=np.float32)
        if geometry.joints is not None and geometry.weights is not None:
            bits = geometry.primitives.attributes[model.draws.primitives[draws[0]]]
            skinned = (bits & Attribute.INFLUENCES.value > 0)[parts, None]
            joints, weights = (
                geometry.joints[vertices] * skinned,
                np.where(skinned, geometry.weights[vertices], weights),
            )
        weights = np.broadcast_to(weights, joints.shape)
        weighted = weights > 0
        uses, use_of = np.unique((parts[:, None] * NO_JOINT + joints)[weighted], return_inverse=True)
        users, used_joints = draws[:, uses // NO_JOINT], uses % NO_JOINT
        matrices = self._same_matrix[self._first_matrices[users] + used_joints * (model.draws.skins[users] >= 0)]
        distinct, slot_of = np.unique(first_equal_rows([matrices.T]), return_inverse=True)
        slots = np.full(joints.shape, len(distinct), np.int32)
        slots[weighted] = slot_of[use_of]
        order = np.argsort(slots, axis=1, kind="stable")
        slots, weights = np.take_along_axis(slots, order, 1), np.take_along_axis(weights, order, 1)
        return slots % len(distinct), weights + np.float32(0), matrices[:, distinct]

    def _morphs(self, draws: Ints) -> tuple[Deltas, Ints]:
        """The deltas of each vertex, and the weight of each target in each instance."""
        model, geometry = self._model, self._model.geometry
        primitives, nodes = model.draws.primitives[draws[0]], model.draws.nodes[draws]
        _, leaders, holder_of = np.unique(nodes[0], return_index=True, return_inverse=True)
        target_counts = model.target_counts[nodes[0, leaders]]
        first_weights = model.morph_weight_offsets[nodes[:, leaders]].repeat(target_counts, axis=1)
        table = first_weights + run_indices(np.zeros_like(target_counts), target_counts)

        vertex_starts = offsets_of(geometry.primitives.vertex_counts[primitives])
        counts, targets, moves = np.zeros(vertex_starts[-1], np.int64), [np.zeros(0, np.int64)], [np.zeros((0, 3))]
        for part in np.flatnonzero(target_counts[holder_of]).tolist():
            assert geometry.morph_positions is not None
            own = targets_of(geometry, geometry.morph_positions, primitives[part]).swapaxes(0, 1)
            moving = own.any(axis=2)
            counts[vertex_starts[part] : vertex_starts[part + 1]] = moving.sum(axis=1)
            targets.append(np.nonzero(moving)[1] + target_counts[: holder_of[part]].sum())
            moves.append(own[moving])
        return Deltas(offsets_of(counts), np.concatenate(targets), np.concatenate(moves, dtype=np.float32)), table


def _morph_kinds(deltas: Deltas) -> Ints:
    """A number that vertices share if their deltas are equal."""
    words = np.column_stack([deltas.targets.astype(np.float32), deltas.moves + np.float32(0)])
    return first_equal_runs(words.reshape(-1), 4 * deltas.starts[:-1], 4 * np.diff(deltas.starts))
