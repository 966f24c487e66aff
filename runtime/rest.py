"""What an artifact stores about the rest pose: bounds, influence bounds and collision triangles."""

import numpy as np

from ..formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ..formats.model import Collision, Model, Nodes
from ..formats.replacing import replace
from ..native.runtime.rest_pose import rest_extents
from ..native.runtime.tree import Tree
from .transforms import determinants, multiply, rest_worlds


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

    geometry, primitives = model.geometry, model.geometry.primitives
    morphed = geometry.morph_positions is not None
    bounds, boxes, posed = rest_extents(
        kept=int(primitives.vertex_counts[draws.primitives].sum(dtype=np.int64)) if collision else 0,
        worlds=worlds,
        joint_nodes=skins.joints,
        inverse_binds=skins.inverse_binds,
        skin_offsets=skins.offsets,
        draw_nodes=draws.nodes,
        draw_primitives=draws.primitives,
        draw_skins=draws.skins,
        vertex_offsets=primitives.vertex_offsets,
        positions=geometry.positions,
        joint_lanes=geometry.joints,
        weights=geometry.weights,
        weight_offsets=model.morph_weight_offsets if morphed else None,
        morph_weights=model.nodes.morph_weights if morphed else None,
        morph_offsets=primitives.morph_offsets if morphed else None,
        deltas=geometry.morph_positions,
    )
    model = replace(model, skins=replace(skins, influence_bounds=boxes), rest_bounds=bounds, collision=None)
    return replace(model, collision=Collision(posed, _collision_triangles(model, worlds))) if collision else model


def in_scene(nodes: Nodes) -> Bools:
    if np.count_nonzero(nodes.parents < 0) == len(nodes.roots):  # The scene lists each root once, and has them all.
        return np.ones(len(nodes), np.bool_)
    is_root = np.zeros(len(nodes), np.bool_)
    is_root[nodes.roots] = True
    return is_root[Tree(nodes.parents).roots()]


def _collision_triangles(model: Model, worlds: Floats) -> Ints:
    primitives, draws, skins = model.geometry.primitives, model.draws, model.skins
    mirrored = determinants(worlds[draws.nodes]) < 0
    if len(skins):
        palettes = multiply(worlds[skins.joints], skins.inverse_binds)
        weighted = np.isfinite(skins.influence_bounds[:, 0, 0])
        # A skin counts as mirrored when all of its weighted joints are.
        upright = np.logical_or.reduceat(weighted & (determinants(palettes) >= 0), skins.offsets[:-1])
        mirrored = np.where(draws.skins >= 0, ~upright[draws.skins], mirrored)
    counts = primitives.triangle_counts[draws.primitives]
    triangles = model.geometry.triangles[run_indices(primitives.triangle_offsets[draws.primitives], counts)]
    starts = offsets_of(primitives.vertex_counts[draws.primitives])
    triangles += np.repeat(starts[:-1], counts).astype(np.uint32)[:, None]
    flipped = np.repeat(mirrored, counts)
    triangles[flipped] = triangles[flipped][:, [0, 2, 1]]
    return triangles
