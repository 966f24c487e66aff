"""Poses the model at rest again, to check its palettes, influence bounds, rest bounds and collision triangles."""

import numpy as np

from ....native.reader.stored_layout import StoredLayout
from ....native.reader.stored_nodes import IN_SCENE
from ....native.reader.stored_rest import check_stored_rest, first_false_collision
from ...arrays import offsets_of
from ...layout import REST_SLACK
from ...limits import MAX_MAGNITUDE, SINGULAR_RATIO
from ...model import Model
from ..faults import number_faults, refuse, require
from .nodes import Hierarchy

_FAULTS = {
    **number_faults(palettes="rest palettes"),
    "influence_bounds": ("ARTIFACT_BOUNDS", "the influence bounds are not those of the weighted vertices"),
    "rest_bounds": ("ARTIFACT_BOUNDS", "the rest bounds are {stored}, and the rest pose spans {measured}"),
    "joint_singular": ("POSE_SINGULAR", "a weighted joint is singular at rest"),
    "mixed_orientation": ("SKIN_MIXED_ORIENTATION", "a skin has mirrored and unmirrored joints at rest"),
    "collision_vertices": ("ARTIFACT_COLLISION", "the collision vertices are not the rest positions"),
    "tables_disagree": ("ARTIFACT_MALFORMED", "a draw needs data that the artifact does not have"),
    "no_memory": ("OUT_OF_MEMORY", "there is not enough memory to decode the artifact"),
}


def check_rest_pose(model: Model, hierarchy: Hierarchy, layout: StoredLayout) -> None:
    if not len(model.draws):
        _check_origins(model, hierarchy)
        return
    geometry, skins, collision = model.geometry, model.skins, model.collision
    measured, windings, fault = check_stored_rest(
        layout=layout,
        worlds=hierarchy.worlds,
        joint_nodes=skins.joints,
        inverse_binds=skins.inverse_binds,
        influence_bounds=skins.influence_bounds,
        rest_bounds=model.rest_bounds,
        positions=geometry.positions,
        lanes=geometry.joints,
        weights=geometry.weights,
        morph_positions=geometry.morph_positions,
        morph_weights=model.nodes.morph_weights,
        weight_offsets=offsets_of(hierarchy.target_counts),
        collision=None if collision is None else collision.vertices,
        any_orientation=model.profile.any_orientation,
        max_magnitude=MAX_MAGNITUDE,
        singular_ratio=SINGULAR_RATIO,
        rest_slack=REST_SLACK,
        heap=None,
    )
    refuse(fault, _FAULTS, stored=model.rest_bounds.tolist(), measured=measured.tolist())
    if collision is not None:
        draw = first_false_collision(
            layout=layout, corners=geometry.triangles, windings=windings, collision=collision.triangles
        )
        require(draw < 0, f"the collision triangles of draw {draw} are not its triangles", "ARTIFACT_COLLISION")


def _check_origins(model: Model, hierarchy: Hierarchy) -> None:
    """With nothing drawn, the rest bounds are those of the scene's nodes."""
    worlds = hierarchy.worlds[hierarchy.places[:, IN_SCENE] > 0]
    origins = worlds[:, :, 3] if len(worlds) else np.zeros((1, 3))
    measured = np.array([origins.min(axis=0), origins.max(axis=0)])
    slack = REST_SLACK * np.abs(worlds).max(initial=1) if len(worlds) else 1e-30
    if not (np.abs(model.rest_bounds - measured) <= slack).all():
        refuse("rest_bounds", _FAULTS, stored=model.rest_bounds.tolist(), measured=measured.tolist())
