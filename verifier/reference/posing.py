"""Poses a source: morph first, then skin. A skinned node's own transform does not move its mesh."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...formats.arrays import Floats, Ints
from .clips import Clip
from .primitives import is_stored
from .source import Draw, Source
from .vectors import cofactors, lengths, unit

_CRUSHED = 1e-2  # Rounding can swing a normal that its matrix shortens this much more than it does others.
_CANCELLED = 0.1
_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Poses:
    worlds: Floats  # (poses, nodes, 4, 4)
    morph_weights: dict[int, Floats]  # (poses, targets) for each drawn node that has any.


class Surface(NamedTuple):
    """A draw's vertices in the world."""

    positions: Floats
    normals: Floats  # NaN where the source or the pose leaves no direction.
    tangents: Floats | None


def rest_weights(source: Source, count: int) -> dict[int, Floats]:
    return {node: np.tile(weights, (count, 1)) for node, weights in source.morph_weights.items()}


def rest_pose(source: Source) -> Poses:
    return Poses(source.hierarchy.worlds(source.hierarchy.rest_parts(1), source.unit_scale), rest_weights(source, 1))


def clip_poses(source: Source, clip: Clip, seconds: Floats) -> Poses:
    weights = rest_weights(source, len(seconds))
    for tracks in clip.tracks:
        if tracks.path == "weights":
            weights.update(zip(tracks.nodes.tolist(), tracks.sample(seconds).swapaxes(0, 1), strict=True))
    return Poses(source.hierarchy.worlds(source.hierarchy.clip_parts(clip, seconds), source.unit_scale), weights)


def palettes(draw: Draw, worlds: Floats) -> Floats:
    """(..., j, 4, 4) from (..., nodes, 4, 4). A rigid draw has one entry, its node's."""
    if draw.skin is None:
        return worlds[..., [draw.node], :, :]
    return worlds[..., draw.skin.joints, :, :] @ draw.skin.inverse_binds


def _unless_cancelled(directions: Floats) -> Floats:
    """Morphs can all but cancel a unit vector, and what is left points wherever rounding sends it."""
    return np.where(lengths(directions)[:, None] > _CANCELLED, directions, np.nan)


def _morphed(deltas: Floats, weights: Floats) -> Floats:
    """(v, 3): the weighted sum of (targets, v, 3) deltas."""
    total = np.zeros(deltas.shape[1:])
    for target in np.flatnonzero(weights) if is_stored(deltas) else ():
        total += np.multiply(deltas[target], weights[target], dtype=np.float64)
    return total


def _blended(matrices: Floats, joints: Ints, weights: Floats) -> Floats:
    """(v, 3, 4): each vertex's weighted sum of (j, 3, 4) matrices."""
    count, lanes = weights.shape
    shares = csr_array((weights.ravel(), joints.ravel(), np.arange(count + 1) * lanes), (count, len(matrices)))
    blends: Floats = shares @ matrices.reshape(-1, 12)
    return blends.reshape(-1, 3, 4)


def pose_draw(draw: Draw, pose: Poses, rows: Ints | slice = _ALL, tangents: Floats | None = None) -> Surface:
    """The vertices `rows` in a single pose. One without a defined position lands on the origin.

    `tangents`, one for each row, are for a primitive that has none.
    """
    primitive = draw.primitive
    positions, normals = primitive.positions[rows], primitive.normals[rows]
    tangents = tangents if primitive.tangents is None else primitive.tangents[rows]
    directions = None if tangents is None else tangents[:, :3]
    if draw.node in pose.morph_weights:
        weights = pose.morph_weights[draw.node][0]
        positions = positions + _morphed(primitive.morph_positions, weights)[rows]
        normals = normals + _morphed(primitive.morph_normals, weights)[rows]
        directions = None if directions is None else directions + _morphed(primitive.morph_tangents, weights)[rows]
    normals = _unless_cancelled(normals)
    directions = None if directions is None else _unless_cancelled(directions)

    matrices = palettes(draw, pose.worlds[0])[:, :3]
    if (influences := primitive.influences) is not None:
        matrices = _blended(matrices, influences.joints[rows], influences.weights[rows])
    linear = matrices[:, :, :3]
    positions = (linear @ positions[:, :, None])[:, :, 0] + matrices[:, :, 3]

    crosses = cofactors(linear)
    determinants = np.einsum("vi,vi->v", crosses[:, 0], linear[:, 0])
    sides = np.sign(determinants)[:, None]
    normals = (crosses @ normals[:, :, None])[:, :, 0] * sides
    stretch = lengths(linear.reshape(-1, 9))
    crushed = (lengths(normals) <= _CRUSHED * lengths(crosses.reshape(-1, 9))) | (
        np.abs(determinants) <= 1e-6 * stretch**3
    )
    normals = np.where(crushed[:, None], np.nan, unit(normals))
    if tangents is None or directions is None:
        return Surface(positions, normals, None)
    directions = (linear @ directions[:, :, None])[:, :, 0]
    across = directions - normals * (directions * normals).sum(axis=1, keepdims=True)
    directions = np.where((lengths(across) > _CRUSHED * lengths(directions))[:, None], unit(across), np.nan)
    return Surface(positions, normals, np.hstack([directions, tangents[:, 3:] * sides]))
