"""What an artifact stores about the rest pose: bounds, influence bounds and collision triangles.

Only element-wise arithmetic is used, so the values are the same on every machine.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ..formats.model import Collision, Model, Nodes
from .transforms import determinants, multiply, rest_worlds

_CHUNK = 8_192  # Vertices at a time, which keeps the temporaries in cache.


def with_rest_data(model: Model, *, collision: bool | None = None, worlds: Floats | None = None) -> Model:
    """Return the model with its rest data computed afresh. By default it has collision triangles if it had them."""
    if worlds is None:
        worlds = rest_worlds(model.nodes)
    if collision is None:
        collision = model.collision is not None
    influence_bounds = _influence_bounds(model)
    model = replace(model, skins=replace(model.skins, influence_bounds=influence_bounds))
    palettes = multiply(worlds[model.skins.joints], model.skins.inverse_binds)
    if not len(model.draws):
        origins = worlds[in_scene(model.nodes), :, 3]
        bounds = np.array([origins.min(axis=0), origins.max(axis=0)]) if len(origins) else np.zeros((2, 3))
        return replace(model, rest_bounds=bounds.astype(np.float32) + 0, collision=None)

    counts = model.geometry.primitives.vertex_counts[model.draws.primitives]
    starts = offsets_of(counts)
    vertices = np.empty((starts[-1] if collision else 0, 3), np.float32)
    extremes = []
    for draws, places, positions in _rest_positions(model, worlds, palettes):
        extremes += [positions.min(axis=1), positions.max(axis=1)]
        if collision:
            vertices[starts[draws] + places] = positions.T
    # Adding zero turns -0 into 0: which of the two a minimum picks depends on the CPU.
    corners = np.array(extremes)
    bounds = np.array([corners.min(axis=0), corners.max(axis=0)]) + 0
    solid = Collision(vertices, _collision_triangles(model, worlds, palettes, starts)) if collision else None
    return replace(model, rest_bounds=bounds, collision=solid)


def tree_roots(parents: Ints) -> Ints:
    """The topmost ancestor of each node of an acyclic hierarchy."""
    tops = np.where(parents < 0, np.arange(len(parents)), parents)
    while (higher := tops[tops]).tobytes() != tops.tobytes():
        tops = higher
    return tops


def in_scene(nodes: Nodes) -> Bools:
    is_root = np.zeros(len(nodes), np.bool_)
    is_root[nodes.roots] = True
    return is_root[tree_roots(nodes.parents)]


def _chunks(model: Model, draws: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Yield (draw, place in its primitive, vertex id) for every vertex of the given draws."""
    primitives = model.geometry.primitives
    drawn = model.draws.primitives[draws]
    offsets = offsets_of(primitives.vertex_counts[drawn])
    for start in range(0, int(offsets[-1]), _CHUNK):
        stop = min(start + _CHUNK, int(offsets[-1]))
        first, last = int(offsets.searchsorted(start, "right")) - 1, int(offsets.searchsorted(stop))
        edges = np.minimum(np.maximum(offsets[first : last + 1], start), stop)
        which = np.arange(first, last).repeat(edges[1:] - edges[:-1])
        places = np.arange(start, stop) - offsets[which]
        yield draws[which], places, primitives.vertex_offsets[drawn[first:last]][which - first] + places


def _influence_bounds(model: Model) -> Floats:
    geometry, skins = model.geometry, model.skins
    low = np.full((3, len(skins.joints)), np.inf, np.float32)
    high = -low
    if geometry.joints is not None and geometry.weights is not None:
        first_joints = skins.offsets[model.draws.skins]
        for draws, _, vertices in _chunks(model, np.flatnonzero(model.draws.skins >= 0)):
            lanes = np.flatnonzero(geometry.weights.take(vertices, axis=0).ravel() > 0)
            rows = lanes >> 2
            joints = geometry.joints.take(vertices, axis=0).ravel()[lanes] + first_joints[draws][rows]
            points = np.ascontiguousarray(geometry.positions.take(vertices[rows], axis=0).T)
            for axis in range(3):
                np.minimum.at(low[axis], joints, points[axis])
                np.maximum.at(high[axis], joints, points[axis])
    return np.stack([low.T, high.T], axis=1) + 0


def _rest_positions(model: Model, worlds: Floats, palettes: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Yield (draw, place in its primitive, positions as (3, n)) for every drawn vertex."""
    geometry, skinned = model.geometry, model.draws.skins >= 0
    node_table = np.ascontiguousarray(worlds.reshape(-1, 12).T, np.float32)
    for draws, places, vertices in _chunks(model, np.flatnonzero(~skinned)):
        matrices = node_table.take(model.draws.nodes[draws], axis=1)
        yield draws, places, _apply(matrices, _morphed(model, draws, places, vertices))
    if geometry.joints is None or geometry.weights is None:
        return
    palette_table = np.ascontiguousarray(palettes.reshape(-1, 12).T, np.float32)
    first_joints = model.skins.offsets[model.draws.skins]
    for draws, places, vertices in _chunks(model, np.flatnonzero(skinned)):
        joints = np.add(geometry.joints.take(vertices, axis=0).T, first_joints[draws], order="C")
        weights = np.ascontiguousarray(geometry.weights.take(vertices, axis=0).T)
        matrices = np.zeros((12, len(vertices)), np.float32)
        for lane in np.flatnonzero(weights.any(axis=1)):
            term = palette_table.take(joints[lane], axis=1, mode="clip")
            term *= weights[lane]
            matrices += term
        yield draws, places, _apply(matrices, _morphed(model, draws, places, vertices))


def _apply(matrices: Floats, points: Floats) -> Floats:
    m = matrices.reshape(3, 4, -1)
    x, y, z = np.ascontiguousarray(points.T)
    moved: Floats = m[:, 0] * x + m[:, 1] * y + m[:, 2] * z + m[:, 3]
    return moved


def _morphed(model: Model, draws: Ints, places: Ints, vertices: Ints) -> Floats:
    """Positions with their nodes' rest morph weights applied, one target after another."""
    geometry, weights = model.geometry, model.nodes.morph_weights
    points: Floats = geometry.positions.take(vertices, axis=0)
    if geometry.morph_positions is None or not weights.any():
        return points
    primitives, drawn = geometry.primitives, model.draws.primitives[draws]
    targets, first_weights = primitives.target_counts[drawn], model.morph_weight_offsets[model.draws.nodes[draws]]
    first_deltas, strides = primitives.morph_offsets[drawn] + places, primitives.vertex_counts[drawn].astype(np.int64)
    for target in range(int(targets.max())):
        rows = np.flatnonzero(targets > target)
        deltas = geometry.morph_positions[first_deltas[rows] + target * strides[rows]]
        points[rows] += weights[first_weights[rows] + target, None] * deltas
    return points


def _collision_triangles(model: Model, worlds: Floats, palettes: Floats, starts: Ints) -> Ints:
    primitives, draws, skins = model.geometry.primitives, model.draws, model.skins
    mirrored = determinants(worlds[draws.nodes]) < 0
    if len(skins):
        weighted = np.isfinite(skins.influence_bounds[:, 0, 0])
        # A skin counts as mirrored when all of its weighted joints are.
        upright = np.logical_or.reduceat(weighted & (determinants(palettes) >= 0), skins.offsets[:-1])
        mirrored = np.where(draws.skins >= 0, ~upright[draws.skins], mirrored)
    counts = primitives.triangle_counts[draws.primitives]
    triangles = model.geometry.triangles[run_indices(primitives.triangle_offsets[draws.primitives], counts)]
    triangles += np.repeat(starts[:-1], counts).astype(np.uint32)[:, None]
    flipped = np.repeat(mirrored, counts)
    triangles[flipped] = triangles[flipped][:, [0, 2, 1]]
    return triangles
