"""Bones, bounds and heat maps, as parts of a presentation."""

from dataclasses import replace

import numpy as np

from ..formats.arrays import Floats, Ints
from ..formats.errors import OptionError
from ..formats.model import Model
from ..runtime.rest import in_scene
from ..runtime.scene.presentation import Lines, MeshObject
from .renderer.views import box_corners

_OUTLINE = (0.01, 0.01, 0.015)
_BONE = (1.0, 0.55, 0.03)
_JOINT = (1.0, 1.0, 1.0)
_BOUNDS = (0.02, 0.25, 0.85)
_BOX_EDGES = np.array([(corner, corner | bit) for bit in (1, 2, 4) for corner in range(8) if not corner & bit])


def skeleton_nodes(model: Model) -> Ints:
    """The joints of its skins, or every node of the scene if it has none."""
    return np.unique(model.skins.joints) if len(model.skins) else np.flatnonzero(in_scene(model.nodes))


def bone_lines(model: Model, node_worlds: Floats, width: float = 1.0) -> tuple[Lines, ...]:
    """A dot at each joint, and a bone that tapers towards it from its parent. `width` scales them."""
    joints = skeleton_nodes(model)
    origins, parents = node_worlds[:, :3, 3], model.nodes.parents
    children = joints[np.isin(parents[joints], joints)]
    bones = origins[np.column_stack([parents[children], children])]
    dots = origins[np.column_stack([joints, joints])]
    layers = ((bones, _OUTLINE, 4.4, 2.2), (bones, _BONE, 3, 0.9), (dots, _OUTLINE, 4.4, 4.4), (dots, _JOINT, 2.8, 2.8))
    return tuple(Lines(segments, color, (start * width, end * width)) for segments, color, start, end in layers)


def bounds_lines(bounds: Floats, width: float = 1.0) -> Lines:
    return Lines(box_corners(bounds)[_BOX_EDGES], _BOUNDS, (1.2 * width, 1.2 * width))


def with_heat(model: Model, objects: tuple[MeshObject, ...], node: int) -> tuple[MeshObject, ...]:
    """Paint how much each vertex follows a node. A rigid mesh follows its own node and the nearest joint above it."""
    draws, skins = model.draws, model.skins
    is_joint = np.isin(np.arange(len(model.nodes)), skins.joints)
    painted = []
    for item in objects:
        skin, carrier = int(draws.skins[item.draw]), int(draws.nodes[item.draw])
        if skin >= 0:
            places = tuple(np.flatnonzero(skins.joints[skins.span(skin)] == node).tolist())
        else:
            while carrier >= 0 and carrier != node and not is_joint[carrier]:
                carrier = int(model.nodes.parents[carrier])
            places = (0,) if carrier == node else ()
        painted.append(replace(item, heat_joints=places))
    if not any(item.heat_joints for item in painted):
        name = model.nodes.names[node]
        raise OptionError(f"node {node}{f' {name!r}' if name else ''} is not a joint of any mesh, so it has no weights")
    return tuple(painted)
