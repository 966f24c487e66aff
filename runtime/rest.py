"""What an artifact stores about the rest pose: bounds, influence bounds and collision triangles.

Only element-wise arithmetic is used, so the values are the same on every machine.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ..formats.model import Collision, Model, Nodes
from ..native.runtime.tree import Tree
from .transforms import determinants, multiply, rest_worlds

_CHUNK = 8_192  # Vertices at a time, which keeps the temporaries in cache.


def with_rest_data(model: Model, *, collision: bool | None = None, worlds: Floats | None = None) -> Model:
    """Return the model with its rest data computed afresh. By default it has collision triangles if it had them."""
    if worlds is None:
        worlds = rest_worlds(model.nodes)
    if collision is None:
        collision = model.collision is not None
    skins, draws = model.skins, model.draws
    if not len(draws):
        origins = worlds[in_scene(model.nodes), :, 3]
        bounds = np.array([origins.min(axis=0), origins.max(axis=0)]) if len(origins) else np.zeros((2, 3))
        return replace(model, rest_bounds=bounds.astype(np.float32) + 0, collision=None)

    palettes = multiply(worlds[skins.joints], skins.inverse_binds)
    # The palettes and then each draw's node, a column each. A rigid vertex follows its node's with weight 1.
    table = np.concatenate([palettes, worlds[draws.nodes]], dtype=np.float32).reshape(-1, 12).T.copy()
    first_columns = np.where(draws.skins >= 0, skins.offsets[draws.skins], len(palettes) + np.arange(len(draws)))
    starts = offsets_of(model.geometry.primitives.vertex_counts[draws.primitives])
    low = np.full((3, table.shape[1]), np.inf, np.float32)
    high, extremes, solid = -low, [], []
    for owners, vertices in _chunks(model, starts):
        columns, weights = _lanes(model, owners, vertices, first_columns[owners])
        points = model.geometry.positions.take(vertices, axis=0).T.copy()
        matrices = np.zeros((12, len(vertices)), np.float32)
        for lane, share in zip(columns, weights, strict=True):
            if (live := (share > 0).nonzero()[0]).size:
                _widen(low, high, lane.take(live), points.take(live, axis=1))
                term = table.take(lane, axis=1, mode="clip")
                term *= share
                matrices += term
        _add_morphs(model, owners, vertices, points.T)
        m, (x, y, z) = matrices.reshape(3, 4, -1), points
        positions = m[:, 0] * x + m[:, 1] * y + m[:, 2] * z + m[:, 3]
        extremes += [positions.min(axis=1), positions.max(axis=1)]
        if collision:
            solid.append(positions.T)

    # Adding zero turns -0 into 0: which of the two a minimum picks depends on the CPU.
    skins = replace(skins, influence_bounds=np.array([low, high]).transpose(2, 0, 1)[: len(palettes)].copy() + 0)
    corners = np.array(extremes)
    bounds = np.array([corners.min(axis=0), corners.max(axis=0)]) + 0
    model = replace(model, skins=skins, rest_bounds=bounds, collision=None)
    if not collision:
        return model
    triangles = _collision_triangles(model, worlds, palettes, starts)
    return replace(model, collision=Collision(np.ascontiguousarray(np.concatenate(solid)), triangles))


def in_scene(nodes: Nodes) -> Bools:
    is_root = np.zeros(len(nodes), np.bool_)
    is_root[nodes.roots] = True
    return is_root[Tree(nodes.parents).roots()]


def _chunks(model: Model, starts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield (draw, vertex id) for every drawn vertex. `starts` counts the vertices drawn before each draw."""
    shifts, total = model.geometry.primitives.vertex_offsets[model.draws.primitives] - starts[:-1], int(starts[-1])
    for start in range(0, total, _CHUNK):
        stop = min(start + _CHUNK, total)
        first, last = int(starts.searchsorted(start, "right")) - 1, int(starts.searchsorted(stop))
        edges = starts[first : last + 1].copy()
        edges[0], edges[-1] = start, stop
        counts = edges[1:] - edges[:-1]
        yield np.arange(first, last).repeat(counts), np.arange(start, stop) + shifts[first:last].repeat(counts)


def _lanes(model: Model, owners: Ints, vertices: Ints, first_columns: Ints) -> tuple[Ints, Floats]:
    """(lanes, vertices) columns of the table of matrices, and their weights."""
    geometry = model.geometry
    if geometry.joints is None or geometry.weights is None:
        return first_columns[None], np.ones((1, len(vertices)), np.float32)
    joints, weights = geometry.joints.take(vertices, axis=0).T.copy(), geometry.weights.take(vertices, axis=0).T.copy()
    if model.draws.skins.min() < 0:
        skinned = (model.draws.skins >= 0)[owners]
        joints *= skinned
        weights *= skinned
        weights[0] += ~skinned
    return joints + first_columns, weights


def _widen(low: Floats, high: Floats, columns: Ints, points: Floats) -> None:
    least = most = points
    if len(columns) >= _CHUNK // 2 and len(changes := (columns[1:] != columns[:-1]).nonzero()[0]) < _CHUNK // 16:
        # In a dense mesh, long runs of vertices follow one joint, and a run is far quicker to reduce than to scatter.
        runs = np.append(0, changes + 1)
        columns, least, most = columns[runs], np.minimum.reduceat(points, runs, 1), np.maximum.reduceat(points, runs, 1)
    for axis in range(3):
        np.minimum.at(low[axis], columns, least[axis])
        np.maximum.at(high[axis], columns, most[axis])


def _add_morphs(model: Model, owners: Ints, vertices: Ints, points: Floats) -> None:
    """Apply the nodes' rest morph weights to (vertices, 3) points in place, one target after another."""
    geometry, weights = model.geometry, model.nodes.morph_weights
    if geometry.morph_positions is None or not weights.any():
        return
    primitives, drawn = geometry.primitives, model.draws.primitives[owners]
    targets, first_weights = primitives.target_counts[drawn], model.morph_weight_offsets[model.draws.nodes[owners]]
    first_deltas = primitives.morph_offsets[drawn] + vertices - primitives.vertex_offsets[drawn]
    strides = primitives.vertex_counts[drawn].astype(np.int64)
    for target in range(int(targets.max())):
        rows = np.flatnonzero(targets > target)
        deltas = geometry.morph_positions[first_deltas[rows] + target * strides[rows]]
        points[rows] += weights[first_weights[rows] + target, None] * deltas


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
