"""Poses a source: morph first, then skin. A skinned node's own transform does not move its mesh."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...formats.arrays import Floats, Ints
from .clips import Clip
from .primitives import is_stored
from .root_motion import held_nodes, undoing
from .source import Draw, Source
from .vectors import cofactors, lengths, unit

_CRUSHED = 1e-2  # Rounding can swing a normal that its matrix shortens this much more than it does others.
_CANCELLED = 0.1
_ALL = slice(None)
_BLOCK = 4_096  # Vertices skinned at once, whose matrices then stay in the processor's cache.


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
        if tracks.morph is not None:
            for node, values in zip(tracks.nodes.tolist(), tracks.sample(seconds)[:, :, 0].T, strict=True):
                weights[node][:, tracks.morph] = values
        elif tracks.path == "weights":
            weights.update(zip(tracks.nodes.tolist(), tracks.sample(seconds).swapaxes(0, 1), strict=True))
    worlds = source.hierarchy.worlds(source.hierarchy.clip_parts(clip, seconds), source.unit_scale)
    if clip.in_place and clip.in_place.path is not None:
        held = held_nodes(source, clip)
        worlds[:, held] = undoing(clip.in_place.path, seconds)[:, None] @ worlds[:, held]
    return Poses(worlds, weights)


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
    primitive, influences = draw.primitive, draw.primitive.influences
    rows = np.arange(len(primitive.positions))[rows]
    positions, normals = primitive.positions[rows], primitive.normals[rows]
    tangents = tangents if primitive.tangents is None else primitive.tangents[rows]
    tangents = None if tangents is None else tangents.astype(np.float64)
    if draw.node in pose.morph_weights:
        weights = pose.morph_weights[draw.node][0]
        positions += _morphed(primitive.morph_positions, weights)[rows]
        normals += _morphed(primitive.morph_normals, weights)[rows]
        if tangents is not None:
            tangents[:, :3] += _morphed(primitive.morph_tangents, weights)[rows]

    entries = palettes(draw, pose.worlds[0])[:, :3]
    for start in range(0, len(rows), _BLOCK):
        block, own = slice(start, start + _BLOCK), rows[start : start + _BLOCK]
        matrices = entries if influences is None else _blended(entries, influences.joints[own], influences.weights[own])
        positions[block] = _times(matrices[:, :, :3], positions[block]) + matrices[:, :, 3]
        normals[block], sides = _turned_normals(matrices[:, :, :3], normals[block])
        if tangents is not None:
            tangents[block, :3] = _turned_tangents(matrices[:, :, :3], tangents[block, :3], normals[block])
            tangents[block, 3] *= sides
    return Surface(positions, normals, tangents)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    products: Floats = np.einsum("...ij,...j->...i", matrices, vectors)
    return products


def _turned_normals(linear: Floats, normals: Floats) -> tuple[Floats, Floats]:
    """With the sign of each matrix's determinant."""
    crosses = cofactors(linear)
    determinants = np.einsum("vi,vi->v", crosses[:, 0], linear[:, 0])
    sides = np.sign(determinants)
    normals = _times(crosses, _unless_cancelled(normals)) * sides[:, None]
    crushed = lengths(normals) <= _CRUSHED * lengths(crosses.reshape(-1, 9))
    crushed |= np.abs(determinants) <= 1e-6 * lengths(linear.reshape(-1, 9)) ** 3
    return np.where(crushed[:, None], np.nan, unit(normals)), sides


def _turned_tangents(linear: Floats, directions: Floats, normals: Floats) -> Floats:
    directions = _times(linear, _unless_cancelled(directions))
    across = directions - normals * (directions * normals).sum(axis=1, keepdims=True)
    return np.where((lengths(across) > _CRUSHED * lengths(directions))[:, None], unit(across), np.nan)
