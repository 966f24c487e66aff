"""How many metres a unit of each stored value can move a vertex. These set the first steps; the meter has the say."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.model import Model
from .instants import Posed
from .meter import Meter, Sample
from .points import NO_JOINT, Points, targets_of
from .tree import doublings

# A socket or a hidden prop has little or nothing to move. It is rounded as if it had this share of the model's size.
SMALLEST_PART = 0.03
_FLATTEST = 0.2  # The least reach about one axis of a node, as a share of its longest.
_NEAR_LEVELS = 16
_POSE_STRIDE = 12


class Reach(NamedTuple):
    gains: Floats  # (nodes,): the largest scale of each node's world matrix.
    translations: Floats  # (nodes,)
    rotations: Floats  # (3, nodes): for a radian about each of its own axes.
    morph_weights: Floats  # (weights,)
    meshes: Floats  # (meshes,): for a unit of POSITION.
    morph_load: float  # The length of the longest vector of morph weights on one node.


def settled(measure: Floats) -> Floats:
    """A measure without the last bits, which differ between processors, so that it may decide something."""
    return np.nan_to_num(measure, nan=np.inf).astype(np.float32).astype(np.float64)


def column_lengths(matrices: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.square(matrices[..., :3, :3], dtype=np.float64).sum(axis=-2))
    return lengths


def measure_reach(model: Model, points: Points, sample: Sample, poses: Iterable[Posed]) -> Reach:
    parents, least = model.nodes.parents, SMALLEST_PART * model.size
    own = _own_reach(model, points, sample)
    gains: Floats = np.zeros(len(parents))
    rotations, load = np.zeros((len(parents), 3)), 1.0
    for worlds, weights in poses:
        gains = np.maximum(gains, column_lengths(worlds).max(axis=0).max(axis=1))
        rotations = np.maximum(rotations, _axis_reach(worlds[::_POSE_STRIDE], parents, own))
        if weights.size:
            starts = model.morph_weight_offsets[:-1][model.target_counts > 0]
            load = max(load, float(np.add.reduceat(weights * weights, starts, axis=1).max()) ** 0.5)
    gains = settled(gains)
    rotations = np.maximum(rotations, np.maximum(_FLATTEST * rotations.max(axis=1, keepdims=True), least))
    above = np.append(gains, 1)[parents]
    offsets = np.abs(model.nodes.translations).max(axis=1).astype(np.float64)
    above = np.where(above > 0, above, least / np.where(offsets > 0, offsets, least))
    meshes = _mesh_gains(model, gains)
    morphs = np.maximum(_morph_reach(model, meshes), least)
    return Reach(gains, above, settled(rotations.T), settled(morphs), meshes, float(settled(np.array(load))))


def weight_levers(model: Model, points: Points, sample: Sample, poses: Iterable[Posed]) -> Floats:
    """For each set of joints, the furthest apart that two of them put one of its vertices."""
    levers, weights = np.zeros(len(points.sets)), model.geometry.weights
    sizes, meters = (points.sets < NO_JOINT).sum(axis=1)[points.chosen], []
    if weights is None or sizes.max() < 2:
        return levers
    for lane in range(1, int(sizes.max())):
        shifted = replace(model.geometry, weights=weights + np.eye(4)[lane] - np.eye(4)[0])
        chosen = (sizes[sample.vertices] > lane) & (model.draws.skins[sample.draws] >= 0)
        part = Sample(sample.draws[chosen], sample.vertices[chosen])
        meters.append(Meter(model, replace(model, geometry=shifted), points, part, morphs=False))
    for posed in poses:
        for meter in meters:
            spans = meter.errors(posed, posed)[: len(meter.tile_vertices)].max(axis=1)
            np.maximum.at(levers, points.chosen[meter.tile_vertices], spans)
    return settled(levers)


def _own_reach(model: Model, points: Points, sample: Sample) -> Floats:
    """(nodes, 3): how far from each of a node's axes its own vertices lie, in its frame, weighted."""
    geometry, skins = model.geometry, model.draws.skins[sample.draws]
    rigid = np.flatnonzero(skins < 0)
    nodes: list[Ints] = [model.draws.nodes[sample.draws[rigid]]]
    local = [geometry.positions[sample.vertices[rigid]].astype(np.float64)]
    if geometry.weights is not None:
        rows, lanes = np.nonzero((geometry.weights[sample.vertices] > 0) & (skins >= 0)[:, None])
        vertices = sample.vertices[rows]
        joints = model.skins.offsets[skins[rows]] + points.sets[points.chosen[vertices], lanes]
        binds = model.skins.inverse_binds[joints].astype(np.float64)
        placed = np.einsum("nab,nb->na", binds[:, :, :3], geometry.positions[vertices]) + binds[:, :, 3]
        nodes.append(model.skins.joints[joints])
        local.append(placed * geometry.weights[vertices, lanes, None])
    own = np.zeros((len(model.nodes), 3))
    np.maximum.at(own, np.concatenate(nodes), _from_axes(np.concatenate(local)))
    return own


def _from_axes(vectors: Floats) -> Floats:
    squares = vectors * vectors
    distances: Floats = np.sqrt(squares[..., [1, 2, 0]] + squares[..., [2, 0, 1]])
    return distances


def _axis_reach(worlds: Floats, parents: Ints, own: Floats) -> Floats:
    """(nodes, 3). Each node counts for its nearest ancestors, and beyond them for those at doubling distances."""
    lengths = column_lengths(worlds)
    axes = worlds[:, :, :3, :3] / np.maximum(lengths, 1e-300)[:, :, None]
    reach: Floats = (own * lengths.max(axis=2, keepdims=True)).max(axis=0)
    radii, pairs = reach.max(axis=1, keepdims=True), list(doublings(parents))[_NEAR_LEVELS.bit_length() :]
    below: Ints = np.arange(len(parents))
    ancestors = below
    for _ in range(_NEAR_LEVELS):
        below, ancestors = below[parents[ancestors] >= 0], parents[ancestors][parents[ancestors] >= 0]
        pairs.append((below, ancestors))
    below, ancestors = (np.concatenate(column) for column in zip(*pairs, strict=True))
    origins = worlds[:, :, :3, 3]
    arms = np.einsum("pnab,pna->pnb", axes[:, ancestors], origins[:, below] - origins[:, ancestors])
    np.maximum.at(reach, ancestors, _from_axes(arms).max(axis=0) + radii[below])
    return reach


def _mesh_gains(model: Model, gains: Floats) -> Floats:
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
    return settled(np.maximum(meshes, SMALLEST_PART * model.size / np.where(extents > 0, extents, model.size)))


def _morph_reach(model: Model, mesh_gains: Floats) -> Floats:
    geometry, reach = model.geometry, np.zeros(len(model.nodes.morph_weights))
    if geometry.morph_positions is not None:
        for primitive in np.flatnonzero(geometry.primitives.target_counts).tolist():
            deltas = targets_of(geometry, geometry.morph_positions, primitive).astype(np.float64)
            mesh = geometry.primitives.meshes[primitive]
            furthest = np.sqrt(np.square(deltas).sum(axis=2).max(axis=1)) * mesh_gains[mesh]
            slots = model.morph_weight_offsets[:-1][model.nodes.meshes == mesh, None] + np.arange(len(deltas))
            reach[slots] = np.maximum(reach[slots], furthest)
    return reach
