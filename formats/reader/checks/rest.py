"""Poses the model at rest again, to check its palettes, influence bounds, rest bounds and collision triangles."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...layout import REST_SLACK
from ...model import Model
from ..faults import require
from .nodes import Hierarchy
from .values import check_magnitude, check_near, volumes

_CHUNK = 8_192  # Vertices at a time, which keeps the temporaries in cache.


def check_rest_pose(model: Model, hierarchy: Hierarchy) -> None:
    skins, draws, worlds = model.skins, model.draws, hierarchy.worlds
    if not len(draws):
        origins = worlds[hierarchy.in_scene, :3, 3] if len(model.nodes.roots) else np.zeros((1, 3))
        _check_bounds(
            model,
            np.array([origins.min(axis=0), origins.max(axis=0)]),
            np.abs(worlds[hierarchy.in_scene]).max(initial=0),
        )
        return
    palettes = worlds[skins.joints, :3, :3] @ skins.inverse_binds
    palettes[:, :, 3] += worlds[skins.joints, :3, 3]
    check_magnitude(palettes, "rest palettes")
    # One table serves both kinds of draw: a rigid vertex follows its node's row with weight 1.
    matrices = np.concatenate([palettes, worlds[draws.nodes, :3]]).astype(np.float32)
    first_rows = np.where(draws.skins >= 0, skins.offsets[draws.skins], len(palettes) + np.arange(len(draws)))
    low = np.full((3, len(matrices)), np.inf, np.float32)
    high = -low
    extremes, furthest_morph, collision_error, done = [], 0.0, 0.0, 0
    for owners, vertices in _drawn_vertices(model):
        rows, weights = _influences(model, owners, vertices, first_rows)
        points = model.geometry.positions.take(vertices, axis=0)
        _widen(low, high, rows, weights, points)
        furthest_morph = max(furthest_morph, _add_morphs(model, owners, vertices, points))
        blended = np.einsum("nl,nlk->nk", weights, matrices.reshape(-1, 12).take(rows, axis=0))
        blended, (x, y, z) = np.ascontiguousarray(blended.T).reshape(3, 4, -1), np.ascontiguousarray(points.T)
        posed = blended[:, 0] * x + blended[:, 1] * y + blended[:, 2] * z + blended[:, 3]
        extremes += [posed.min(axis=1), posed.max(axis=1)]
        if model.collision is not None:
            stored = model.collision.vertices[done : done + len(vertices)]
            collision_error = float(np.maximum(collision_error, np.abs(stored - posed.T).max()))
        done += len(vertices)

    boxes = np.stack([low.T, high.T], axis=1)
    message = "the influence bounds are not those of the weighted vertices"
    require(np.array_equal(boxes[: len(palettes)], skins.influence_bounds), message, "ARTIFACT_BOUNDS")
    weighted = np.isfinite(low[0])
    reach = np.abs(boxes[weighted]).max(axis=1) + furthest_morph
    terms = np.abs(matrices[weighted])
    magnitude = float(((terms[:, :, :3] * reach[:, None, :]).sum(axis=2) + terms[:, :, 3]).max())
    _check_bounds(model, np.array([np.min(extremes, axis=0), np.max(extremes, axis=0)]), magnitude)
    mirrored_skins = _check_orientation(model, palettes, weighted[: len(palettes)])
    if model.collision is not None:
        message = "the collision vertices are not the rest positions"
        require(collision_error <= REST_SLACK * magnitude, message, "ARTIFACT_COLLISION")
        _check_collision_triangles(model, model.collision.triangles, worlds, mirrored_skins)


def _check_bounds(model: Model, measured: Floats, magnitude: float) -> None:
    message = f"the rest bounds are {model.rest_bounds.tolist()}, and the rest pose spans {measured.tolist()}"
    check_near(model.rest_bounds, measured, REST_SLACK * magnitude + 1e-30, message, "ARTIFACT_BOUNDS")


def _drawn_vertices(model: Model) -> Iterator[tuple[Ints, Ints]]:
    """Yield (draw, vertex id) for every drawn vertex, in draw order."""
    primitives, drawn = model.geometry.primitives, model.draws.primitives
    ends = primitives.vertex_counts[drawn].cumsum(dtype=np.int64)
    shifts = primitives.vertex_offsets[drawn + 1] - ends
    for start in range(0, int(ends[-1]), _CHUNK):
        stop = min(start + _CHUNK, int(ends[-1]))
        first, last = ends.searchsorted([start, stop - 1], "right")
        counts = np.minimum(ends[first : last + 1], stop) - start
        counts[1:] -= counts[:-1].copy()
        yield (
            np.arange(first, last + 1).repeat(counts),
            np.arange(start, stop) + shifts[first : last + 1].repeat(counts),
        )


def _influences(model: Model, owners: Ints, vertices: Ints, first_rows: Ints) -> tuple[Ints, Floats]:
    geometry = model.geometry
    if geometry.joints is None or geometry.weights is None:
        return first_rows[owners, None], np.ones((len(owners), 1), np.float32)
    joints, weights = geometry.joints.take(vertices, axis=0), geometry.weights.take(vertices, axis=0)
    rigid = np.flatnonzero((model.draws.skins < 0)[owners])
    joints[rigid], weights[rigid] = 0, (1, 0, 0, 0)
    return (joints.ravel() + first_rows[owners].repeat(4)).reshape(-1, 4), weights


def _widen(low: Floats, high: Floats, rows: Ints, weights: Floats, points: Floats) -> None:
    live = np.flatnonzero(weights.ravel() > 0)
    followed, coordinates = rows.ravel()[live], points.T.take(live // weights.shape[1], axis=1)
    for axis, values in enumerate(coordinates):
        np.minimum.at(low[axis], followed, values)
        np.maximum.at(high[axis], followed, values)


def _add_morphs(model: Model, owners: Ints, vertices: Ints, points: Floats) -> float:
    """Apply the rest morph weights in place, and return the furthest that they can move a coordinate."""
    geometry, furthest = model.geometry, 0.0
    if geometry.morph_positions is None or not model.nodes.morph_weights.any():
        return furthest
    primitives = geometry.primitives
    for draw in range(owners[0], owners[-1] + 1):
        node, primitive = model.draws.nodes[draw], model.draws.primitives[draw]
        weights = model.nodes.morph_weights[model.morph_weight_offsets[node] : model.morph_weight_offsets[node + 1]]
        if (active := np.flatnonzero(weights)).size:
            start, stop = owners.searchsorted([draw, draw + 1])
            first = vertices[start] - primitives.vertex_offsets[primitive]
            targets = geometry.morph_positions[primitives.morphs(primitive)].reshape(len(weights), -1, 3)
            moves = targets[active, first : first + stop - start] * weights[active, None, None]
            points[start:stop] += moves.sum(axis=0)
            furthest = max(furthest, float(np.abs(moves).sum(axis=0).max()))
    return furthest


def _check_orientation(model: Model, palettes: Floats, weighted: Bools) -> Bools:
    """Return whether each skin is mirrored, then False for the draws without one."""
    if not len(palettes):
        return np.zeros(1, np.bool_)
    determinants, singular = volumes(palettes)
    starts = model.skins.offsets[:-1]
    upright = np.logical_or.reduceat(weighted & (determinants >= 0), starts)
    if not model.profile.any_orientation:
        require(not (singular & weighted).any(), "a weighted joint is singular at rest", "POSE_SINGULAR")
        mixed = upright & np.logical_or.reduceat(weighted & (determinants < 0), starts)
        require(not mixed.any(), "a skin has mirrored and unmirrored joints at rest", "SKIN_MIXED_ORIENTATION")
    return np.append(~upright, False)


def _check_collision_triangles(model: Model, stored: Ints, worlds: Floats, mirrored_skins: Bools) -> None:
    primitives, draws = model.geometry.primitives, model.draws
    determinants, flat = volumes(worlds[draws.nodes])
    rigid = draws.skins < 0
    mirrored = np.where(rigid, determinants < 0, mirrored_skins[draws.skins])
    # Without volume there is no outside, and the sign of the determinant is rounding noise.
    either_way = np.where(rigid, flat, model.profile.any_orientation)
    at = first_vertex = 0
    for draw, primitive in enumerate(draws.primitives.tolist()):
        plain = model.geometry.triangles[primitives.triangles(primitive)] + first_vertex
        windings = [plain, plain[:, [0, 2, 1]]]
        allowed = windings if either_way[draw] else [windings[int(mirrored[draw])]]
        matches = any(np.array_equal(stored[at : at + len(plain)], winding) for winding in allowed)
        require(matches, f"the collision triangles of draw {draw} are not its triangles", "ARTIFACT_COLLISION")
        at += len(plain)
        first_vertex += int(primitives.vertex_counts[primitive])
