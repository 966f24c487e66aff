"""What is done to vertices on the CPU: morphs, the CPU skinning path, and the bind pose."""

import numpy as np

from ...formats.arrays import Floats
from ...runtime.skinning import orthogonal, turn, turn_normals
from ...runtime.transforms import determinants
from .assets import Part, Vertices


def morphed(part: Part, weights: Floats) -> Vertices:
    active = np.flatnonzero(weights)

    def moved(base: Floats, deltas: Floats | None) -> Floats:
        if deltas is None or not len(active):
            return base
        return base + np.tensordot(np.asarray(weights, deltas.dtype)[active], deltas[active], 1)

    tangents = part.tangents
    if tangents is not None and part.morph_tangents is not None:
        tangents = np.column_stack([moved(tangents[:, :3], part.morph_tangents), tangents[:, 3]])
    return Vertices(moved(part.positions, part.morph_positions), moved(part.normals, part.morph_normals), tangents)


def _blended(part: Part, palette: Floats) -> Floats:
    assert part.joints is not None
    assert part.weights is not None
    entries = np.asarray(palette, np.float64).reshape(-1, 12)[np.where(part.weights > 0, part.joints, 0)]
    blended: Floats = (part.weights[:, None].astype(np.float64) @ entries).reshape(-1, 3, 4)
    return blended


def skinned_positions(part: Part, positions: Floats, palette: Floats) -> Floats:
    matrices = _blended(part, palette)
    return turn(matrices, positions) + matrices[..., 3]


def bind_positions(part: Part, rest_palette: Floats | None) -> Floats:
    """The part after skinning with the rest pose. A skinned part's own positions may lie in bone space."""
    positions = part.positions if rest_palette is None else skinned_positions(part, part.positions, rest_palette)
    return positions.astype(np.float32)


def skinned(part: Part, vertices: Vertices, palette: Floats) -> Vertices:
    matrices = _blended(part, palette)
    linear = matrices[..., :3] / np.maximum(np.abs(matrices[..., :3]).max(axis=(1, 2), keepdims=True), 1e-300)
    signs = np.where(determinants(linear) < 0, -1.0, 1.0)
    normals = turn_normals(linear, vertices.normals, signs, part.normals)
    tangents = vertices.tangents
    if tangents is not None:
        tangents = np.column_stack([orthogonal(turn(linear, tangents[:, :3]), normals), tangents[:, 3] * signs])
    return Vertices(turn(matrices, vertices.positions) + matrices[..., 3], normals, tangents)
