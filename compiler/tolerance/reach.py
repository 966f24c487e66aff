"""How many metres a unit of each stored value can move a vertex. These set the first steps; the meter has the say."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...formats.accuracy import AXIS_LEVER
from ...formats.arrays import Floats
from ...formats.model import Model
from ...native.kernels import Filled
from ...native.tolerance.reach import raise_axis_reach, raise_gains, raise_levers, raise_own_reach
from ...runtime.animator import Animator
from ...runtime.trial_poses import Instants
from .points import targets_of
from .tiling import Tiling

_FLATTEST = 0.2  # The least reach about one axis of a node, as a share of its longest.
_AXIS_STRIDE, _LEVER_STRIDE = 12, 4  # One key in so many is enough for these.

Poses = tuple[Animator, Instants]


class Reach(NamedTuple):
    gains: Floats  # (nodes,): the largest scale of each node's world matrix.
    translations: Floats  # (nodes,)
    rotations: Floats  # (nodes, 3): for a radian about each of its own axes.
    morph_weights: Floats  # (weights,)
    meshes: Floats  # (meshes,): for a unit of POSITION.
    morph_load: float  # The length of the longest vector of morph weights on one node.
    own_rotations: Floats  # (nodes,): for a radian, counting only what the node itself carries.


def column_lengths(matrices: Floats) -> Floats:
    squares = np.square(matrices[..., :3, :3], dtype=np.float64)
    lengths: Floats = np.sqrt(squares[..., 0, :] + squares[..., 1, :] + squares[..., 2, :])
    return lengths


def measure_reach(tiling: Tiling, shape: Filled, poses: Sequence[Poses], size: float) -> Reach:
    model = poses[0][0].model
    nodes, least = len(model.nodes), AXIS_LEVER * size  # A socket has nothing to move but the points on its axes.
    own, rotations, gains, loads = np.zeros((nodes, 3)), np.zeros((nodes, 3)), np.zeros(nodes), np.ones(nodes)
    raise_own_reach(own_reach=own, tiling=tiling.tiles, shape=shape)
    for animator, instants in poses:
        offsets = model.morph_weight_offsets
        raise_gains(gains=gains, morph_loads=loads, **animator.posing(instants), weight_offsets=offsets)
        raise_axis_reach(axis_reach=rotations, **animator.posing(instants[::_AXIS_STRIDE]), own_reach=own)
    rotations = np.maximum(rotations, np.maximum(_FLATTEST * rotations.max(axis=1, keepdims=True), least))
    above = np.append(gains, 1)[model.nodes.parents]
    shifts = np.abs(model.nodes.translations).max(axis=1).astype(np.float64)
    above = np.where(above > 0, above, least / np.where(shifts > 0, shifts, least))
    meshes = _mesh_gains(model, gains, size)
    morphs = np.maximum(_morph_reach(model, meshes), least)
    own_rotations = np.maximum(own.max(axis=1) * gains, least)
    return Reach(gains, above, rotations, morphs, meshes, float(np.sqrt(loads.max())), own_rotations)


def weight_levers(tiling: Tiling, shape: Filled, sets: int, still: Poses, keyed: Sequence[Poses]) -> Floats:
    """For each set of joints, about the furthest apart that two of them put one of its vertices."""
    levers = np.zeros(sets)
    for animator, instants in (*((each, keys[::_LEVER_STRIDE]) for each, keys in keyed), still):
        posing = animator.posing(instants)
        raise_levers(levers=levers, **posing, tiling=tiling.tiles, shape=shape, tile_sets=tiling.sets)
    return levers


def _mesh_gains(model: Model, gains: Floats, size: float) -> Floats:
    skins, draws, geometry = model.skins, model.draws, model.geometry
    meshes, primitives = np.zeros(len(model.meshes)), geometry.primitives
    if not len(draws):
        return meshes
    drawn = gains[draws.nodes]
    if len(skins):
        joints = gains[skins.joints] * column_lengths(skins.inverse_binds).max(axis=1)
        strongest = np.maximum.reduceat(joints * np.isfinite(skins.influence_bounds[:, 0, 0]), skins.offsets[:-1])
        drawn = np.where(draws.skins >= 0, strongest[draws.skins], drawn)
    np.maximum.at(meshes, primitives.meshes[draws.primitives], drawn)
    starts = primitives.vertex_offsets[primitives.meshes.searchsorted(np.arange(len(meshes)))]
    low, high = (pick.reduceat(geometry.positions, starts) for pick in (np.minimum, np.maximum))
    extents = (high - low).max(axis=1).astype(np.float64)
    return np.maximum(meshes, AXIS_LEVER * size / np.where(extents > 0, extents, size))


def _morph_reach(model: Model, mesh_gains: Floats) -> Floats:
    geometry, reach = model.geometry, np.zeros(len(model.nodes.morph_weights))
    if geometry.morph_positions is not None:
        for primitive in np.flatnonzero(geometry.primitives.target_counts).tolist():
            x, y, z = np.moveaxis(targets_of(geometry, geometry.morph_positions, primitive), 2, 0)
            mesh = geometry.primitives.meshes[primitive]
            furthest = np.sqrt((x * x + y * y + z * z).max(axis=1), dtype=np.float64) * mesh_gains[mesh]
            slots = model.morph_weight_offsets[:-1][model.nodes.meshes == mesh, None] + np.arange(len(furthest))
            reach[slots] = np.maximum(reach[slots], furthest)
    return reach
