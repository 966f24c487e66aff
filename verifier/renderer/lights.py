"""Packs the lights for lighting.wgsl, and places the views from which their shadow maps are drawn."""

import math
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats
from ...runtime.scene.presentation import MAX_LIGHTS, DirectionalLight, PointLight, Presentation
from .views import View, basis, box_corners

_LIGHT_ROWS = 7
_FULL_SIZE_MAPS = 8  # More layers than this share the memory of this many.
_MAX_SOFTNESS = 1 / 32  # Of a shadow map's side.
_POINT_NEAR = 1e-3  # Of the distance to the furthest caster.


class Lighting(NamedTuple):
    uniform: Floats
    shadow_views: list[View]  # One for each layer of the shadow texture.


def _border(softness: float, size: int) -> float:
    """How much wider than its subject a map must be for the filter to stay inside it."""
    return size / (size - 4 * (softness + 2))


def _directional_view(light: DirectionalLight, region: Floats, casters: Floats, border: float, size: int) -> View:
    axes = basis(np.array(light.direction, np.float64), np.array([0.0, 1, 0]))
    center = region.mean(axis=0)
    radius = max(float(np.linalg.norm(region[1] - center)), 1e-9)
    half = max(float(np.abs((box_corners(region) - center) @ axes[:2].T).max()), 1e-3 * radius) * border
    # Deep enough for casters outside the region, in doublings so that their movement seldom changes the map.
    needed = float(np.abs((box_corners(casters) - center) @ axes[2]).max(initial=0)) / radius
    depth = radius * 2 ** math.ceil(math.log2(max(1.01 * needed, 4)))
    return View(center - depth * axes[2], axes, (half, half), (size, size), far=2 * depth)


def _point_views(light: PointLight, region: Floats, border: float, size: int) -> list[View]:
    """The faces +X, -X, +Y, -Y, +Z and -Z, turned as `cube_lookup` expects."""
    eye = np.array(light.position, np.float64)
    near = max(float(np.linalg.norm(box_corners(region) - eye, axis=-1).max()) * _POINT_NEAR, 1e-9)
    unit = np.eye(3)
    return [
        View(eye, basis(sign * unit[axis], unit[(axis + 2) % 3]), (border, border), (size, size), near)
        for axis in range(3)
        for sign in (1, -1)
    ]


def plan_lighting(presentation: Presentation, casters: Floats, shadow_size: int) -> Lighting:
    """`casters` are the (n, 2, 3) bounds of whatever casts a shadow and has an end."""
    region = None
    if presentation.shadow_bounds is not None:
        region = np.array(presentation.shadow_bounds, np.float64)
    elif len(casters):
        region = np.array([casters[:, 0].min(axis=0), casters[:, 1].max(axis=0)])
    layers = sum(6 if isinstance(light, PointLight) else 1 for light in presentation.lights if light.shadows)
    size = shadow_size
    while layers * size**2 > _FULL_SIZE_MAPS * shadow_size**2:
        size //= 2

    uniform = np.zeros((3 + _LIGHT_ROWS * MAX_LIGHTS, 4), np.float32)
    uniform[:3, :3] = presentation.sky, presentation.bounce, presentation.background
    uniform[:2, 3] = len(presentation.lights), 1 / size
    views: list[View] = []
    for light, record in zip(presentation.lights, uniform[3:].reshape(MAX_LIGHTS, _LIGHT_ROWS, 4), strict=False):
        softness = min(light.softness, size * _MAX_SOFTNESS)
        if isinstance(light, PointLight):
            record[4] = *light.position, 1
        else:
            record[4, :3] = -np.array(light.direction) / np.linalg.norm(light.direction)
        record[5] = *np.minimum(np.multiply(light.color, light.intensity), 1e30), softness
        record[6, 0] = -1
        if not light.shadows or region is None:
            continue
        border = _border(softness, size)
        if isinstance(light, PointLight):
            added = _point_views(light, region, border, size)
        else:
            added = [_directional_view(light, region, casters, border, size)]
            record[:4] = added[0].clip_from_world().T
        record[6] = len(views), 2 * added[0].reach[0] / size, added[0].near, border
        views += added
    return Lighting(uniform, views)
