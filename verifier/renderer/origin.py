"""Brings a distant scene to the origin while it is still float64. At 100 km, float32 has steps of 8 mm."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...formats.arrays import Floats
from ...runtime.scene.presentation import (
    Camera,
    Capsule,
    MeshObject,
    Plane,
    PointLight,
    Presentation,
    Solid,
    Vector,
)
from ...runtime.transforms import multiply

_DISTANT = 16  # Times the way from the camera to its target.


def near_origin(scene: Presentation, cameras: Sequence[Camera]) -> tuple[Presentation, Sequence[Camera]]:
    """The same views. If the first one is distant, everything is moved so that its target is the origin."""
    origin = np.array(cameras[0].target, np.float64)
    if np.linalg.norm(origin) <= _DISTANT * np.linalg.norm(origin - cameras[0].position):
        return scene, cameras
    box = scene.shadow_bounds
    moved = replace(
        scene,
        objects=tuple(_object(item, origin) for item in scene.objects),
        shapes=tuple(replace(each, solids=tuple(_solid(s, origin) for s in each.solids)) for each in scene.shapes),
        lights=tuple(
            replace(light, position=_point(light.position, origin)) if isinstance(light, PointLight) else light
            for light in scene.lights
        ),
        lines=tuple(replace(lines, segments=lines.segments - origin) for lines in scene.lines),
        shadow_bounds=None if box is None else (_point(box[0], origin), _point(box[1], origin)),
    )
    return moved, [replace(c, position=_point(c.position, origin), target=_point(c.target, origin)) for c in cameras]


def _point(point: Vector, origin: Floats) -> Vector:
    x, y, z = (point - origin).tolist()
    return x, y, z


def _object(item: MeshObject, origin: Floats) -> MeshObject:
    transform = np.array(item.transform, np.float64)
    transform[:, 3] -= origin
    if item.palette is None:
        return replace(item, transform=transform)
    # The distance may lie in the palette, so it has to cancel there.
    return replace(item, transform=np.eye(3, 4), palette=multiply(transform, np.asarray(item.palette, np.float64)))


def _solid(solid: Solid, origin: Floats) -> Solid:
    if isinstance(solid, Capsule):
        return replace(solid, start=_point(solid.start, origin), end=_point(solid.end, origin))
    if isinstance(solid, Plane):
        return replace(solid, point=_point(solid.point, origin))
    return replace(solid, center=_point(solid.center, origin))
