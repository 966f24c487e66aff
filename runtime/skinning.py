"""CPU skinning of positions, normals and tangents: morph first, then skin."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ..formats.limits import INFLUENCES
from ..formats.model import Attribute, Model
from ..native.runtime.player import bind_palettes
from ..native.runtime.skinning import skin_points

_CHUNK = 16_384  # Vertices whose blended matrices are held at once.
_MORPH_CHUNK = 65_536  # Morph deltas that are widened to float64 at once.
_FIRST_LANE = np.eye(1, INFLUENCES, dtype=np.float32)  # The weights of a rigid vertex among skinned ones.
_DEGENERATE = 1e-12  # A direction this short, relative to the matrix that made it, is noise.


class Vertices(NamedTuple):
    """Posed vertices in world space, in float64."""

    positions: Floats  # (n, 3)
    normals: Floats  # (n, 3), unit length.
    tangents: Floats | None  # (n, 4); None if no draw has tangents, and zero in the rows of a draw that has none.


def palettes_of(model: Model, worlds: Floats) -> Floats:
    """(poses, joints, 3, 4) from (poses, nodes, 4, 4): the joints of all skins, end to end."""
    return bind_palettes(worlds, model.skins.joints, model.skins.inverse_binds)


def matrix_table(palettes: Floats, worlds: Floats) -> Floats:
    """Every matrix that can move a vertex, as (poses, joints + nodes, 3, 4): palette entries, then world matrices."""
    return np.concatenate([palettes[:, :, :3], worlds[:, :, :3]], axis=1)


def first_matrices(model: Model) -> Ints:
    """For each draw, the row of the matrix table for its skin's first joint, or for its node if it is rigid."""
    draws, skins = model.draws, model.skins
    return np.where(draws.skins >= 0, skins.offsets[draws.skins], len(skins.joints) + draws.nodes)


class DrawnVertices:
    """The vertices of some draws, end to end in draw order, ready to be posed many times."""

    def __init__(self, model: Model, draws: Ints | None = None) -> None:
        self._model = model
        geometry = model.geometry
        self._draws = np.arange(len(model.draws)) if draws is None else draws
        self._primitives = model.draws.primitives[self._draws]
        self._counts = geometry.primitives.vertex_counts[self._primitives]
        self.offsets = offsets_of(self._counts)  # Where each draw's vertices start.
        self.vertices = run_indices(geometry.primitives.vertex_offsets[self._primitives], self._counts)
        # (n, lanes): rows of the matrix table and their weights. A rigid vertex follows its node alone.
        self.matrices: Ints = np.repeat(first_matrices(model)[self._draws], self._counts)[:, None]
        self.weights: Floats = np.ones((len(self.vertices), 1), np.float32)
        skinned = np.repeat(model.draws.skins[self._draws] >= 0, self._counts)[:, None]
        if geometry.joints is not None and geometry.weights is not None and skinned.any():
            self.weights = np.where(skinned, geometry.weights[self.vertices], _FIRST_LANE)
            joints = geometry.joints[self.vertices] * skinned
            # An idle lane borrows the strongest one's joint, since 0 × a joint that has overflowed is not 0.
            strongest = np.take_along_axis(joints, self.weights.argmax(axis=1)[:, None], axis=1)
            self.matrices = self.matrices + np.where(self.weights != 0, joints, strongest)

    def positions(self, table: Floats, morph_weights: Floats) -> Floats:
        """(poses, n, 3), from a `matrix_table` and (poses, weights)."""
        geometry = self._model.geometry
        points = self._morphed(geometry.positions, geometry.morph_positions, morph_weights)
        return skin_points(table, points, self.matrices, self.weights)

    def skin(self, table: Floats, morph_weights: Floats, mirrored: Bools) -> Vertices:
        """One pose, from a table and weights with one row each. `mirrored` covers all of the model's draws."""
        geometry = self._model.geometry
        normals = self._morphed(geometry.normals, geometry.morph_normals, morph_weights)[0]
        signs = np.repeat(np.where(mirrored[self._draws], -1.0, 1.0), self._counts)
        tangents = None
        if geometry.tangents is not None and self._has_tangents.any():
            directions = self._morphed(geometry.tangents[:, :3], geometry.morph_tangents, morph_weights)[0]
            tangents = np.column_stack([directions, geometry.tangents[self.vertices, 3] * signs])
        for part, blended in self._blends(table[0]):
            linear = blended / np.maximum(np.abs(blended).max(axis=(1, 2), keepdims=True), 1e-300)
            normals[part] = turn_normals(linear, normals[part], signs[part], geometry.normals[self.vertices[part]])
            if tangents is not None:
                tangents[part, :3] = orthogonal(turn(linear, tangents[part, :3]), normals[part])
        if tangents is not None:
            tangents[~np.repeat(self._has_tangents, self._counts)] = 0
        return Vertices(self.positions(table, morph_weights)[0], normals, tangents)

    def triangles(self, mirrored: Bools) -> Ints:
        """(t, 3) indices into these vertices, counter-clockwise from outside."""
        primitives = self._model.geometry.primitives
        counts = primitives.triangle_counts[self._primitives]
        triangles = self._model.geometry.triangles[run_indices(primitives.triangle_offsets[self._primitives], counts)]
        triangles += np.repeat(self.offsets[:-1], counts).astype(triangles.dtype)[:, None]
        return np.where(np.repeat(mirrored[self._draws], counts)[:, None], triangles[:, [0, 2, 1]], triangles)

    @cached_property
    def _has_tangents(self) -> Bools:
        return (self._model.geometry.primitives.attributes[self._primitives] & Attribute.TANGENTS).astype(bool)

    def _blends(self, table: Floats) -> Iterator[tuple[slice, Floats]]:
        """The weighted sum of each vertex's matrices in one pose, as (vertices, 3, 3), a few vertices at a time."""
        rows = table[:, :, :3].reshape(-1, 9)
        for start in range(0, len(self.vertices), _CHUNK):
            part = slice(start, start + _CHUNK)
            blended = self.weights[part, None].astype(np.float64) @ rows.take(self.matrices[part], 0)
            yield part, blended.reshape(-1, 3, 3)

    def _morphed(self, base: Floats, deltas: Floats | None, morph_weights: Floats) -> Floats:
        """(poses, n, 3), or (1, n, 3) if no morph is at work."""
        values = base[self.vertices].astype(np.float64)[None]
        if deltas is None or not morph_weights.any():
            return values
        model, values = self._model, values.repeat(len(morph_weights), 0)
        primitives = model.geometry.primitives
        for place in np.flatnonzero(primitives.target_counts[self._primitives]).tolist():
            primitive, node = self._primitives[place], model.draws.nodes[self._draws[place]]
            weights = morph_weights[:, model.morph_weight_offsets[node] : model.morph_weight_offsets[node + 1]]
            active = np.flatnonzero(weights.any(axis=0))
            targets = deltas[primitives.morphs(primitive)].reshape(weights.shape[1], -1, 3)
            own, step = values[:, self.offsets[place] : self.offsets[place + 1]], _MORPH_CHUNK // (len(active) + 1) + 1
            for start in range(0, own.shape[1] if len(active) else 0, step):
                some = targets[active, start : start + step].reshape(len(active), -1)
                own[:, start : start + step] += (weights[:, active] @ some).reshape(len(weights), -1, 3)
        return values


def turn(matrices: Floats, vectors: Floats) -> Floats:
    turned: Floats = np.einsum("...ij,...j->...i", matrices[..., :3], vectors)
    return turned


def _unit_or(vectors: Floats, fallback: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > _DEGENERATE, vectors / np.maximum(lengths, _DEGENERATE), fallback)


def turn_normals(linear: Floats, normals: Floats, signs: Floats, stored: Floats) -> Floats:
    """By the inverse transpose. Its cofactor form still gives the plane's normal where a matrix flattens the mesh."""
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
    volumes = np.einsum("ni,ni->n", linear[:, 0], cofactors[:, 0])
    signs = np.where(np.abs(volumes) > _DEGENERATE, np.sign(volumes), signs)
    return _unit_or(turn(cofactors, normals) * signs[:, None], _unit_or(turn(linear, normals), stored))


def orthogonal(tangents: Floats, normals: Floats) -> Floats:
    least_aligned = np.eye(3)[np.abs(normals).argmin(axis=1)]
    any_tangent = _unit_or(np.cross(normals, least_aligned), least_aligned)
    return _unit_or(tangents - normals * np.einsum("ni,ni->n", tangents, normals)[:, None], any_tangent)
