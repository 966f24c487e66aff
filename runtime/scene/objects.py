"""Turns a model's pose into the objects of a presentation."""

import numpy as np

from ...formats.arrays import Floats
from ...formats.limits import MAX_MAGNITUDE
from ...formats.model import Model
from ..pose import Pose
from ..transforms import determinants, multiply
from .presentation import MeshObject


def pose_objects(
    model: Model, pose: Pose, asset: str, *, name: str | None = None, placement: Floats | None = None
) -> tuple[MeshObject, ...]:
    """One object for each draw, with the id "<name>/<draw>". The name is the asset's unless given.

    `placement` is a (3, 4) or (4, 4) matrix that puts the model in the world, and may mirror it.
    """
    place = np.eye(3, 4) if placement is None else np.asarray(placement, np.float64)[:3]
    flipped = bool(determinants(place) < 0)
    # The player lets a joint without weight overflow. It moves nothing, so it is shown as the identity.
    palettes = pose.palettes[:, :3]
    idle = ~np.isfinite(model.skins.influence_bounds[:, 0, 0]) & ~(np.abs(palettes) <= MAX_MAGNITUDE).all(axis=(1, 2))
    palettes = np.where(idle[:, None, None], np.eye(3, 4), palettes)
    return tuple(
        MeshObject(
            id=f"{asset if name is None else name}/{item.draw}",
            asset=asset,
            draw=item.draw,
            transform=item.world[:3] if placement is None else multiply(place, item.world[:3]),
            palette=None if item.skin is None else palettes[model.skins.span(item.skin)],
            morph_weights=item.morph_weights if len(item.morph_weights) else None,
            mirrored=item.mirrored != flipped,
        )
        for item in pose.objects
    )
