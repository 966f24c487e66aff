"""Packs a raymarched shape for sdf.wgsl."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats
from ...runtime.scene.presentation import MAX_SOLIDS, Box, Capsule, Plane, Shape, Solid, Sphere
from ...runtime.transforms import compose
from .views import basis

SHAPE_STRIDE = 1280  # Bytes: 80 and 64 for each solid, rounded up to the alignment of a dynamic offset.

_ENDLESS = 1e9  # Metres; stands for the extent of a plane.


class PackedShape(NamedTuple):
    uniform: Floats
    bounds: Floats  # (2, 3)
    finite_bounds: Floats  # (n, 2, 3): those of its solids other than planes.
    casts_shadow: bool


def _upright(direction: Floats) -> Floats:
    """Rows of a frame whose Y axis is `direction`."""
    return basis(direction, np.array([1.0, 0, 0]))[[0, 2, 1]] if direction.any() else np.eye(3)


def _rounded_box(solid: Solid) -> tuple[Floats, Floats, Floats, float]:
    """Its centre, the rows of its frame, half its inner extent, and its rounding (-1 for a plane)."""
    match solid:
        case Sphere(center, radius):
            return np.array(center), np.eye(3), np.zeros(3), radius
        case Capsule(start, end, radius):
            half = np.subtract(end, start) / 2
            return start + half, _upright(half), np.array([0, np.linalg.norm(half), 0]), radius
        case Box(center, size, rotation, rounding):
            rounding = min(rounding, min(size) / 2)
            turn = compose(np.zeros(3), np.array(rotation), np.ones(3))[:, :3]
            return np.array(center), turn.T, np.array(size) / 2 - rounding, rounding
        case Plane(point, normal):
            return np.array(point), _upright(np.array(normal, np.float64)), np.zeros(3), -1.0


def solid_bounds(shape: Shape) -> Floats:
    """(n, 2, 3) boxes that together hold the shape, but for its planes."""
    swelling = shape.blend / 4 * (len(shape.solids) - 1)  # The most that each smooth union adds.
    boxes = []
    for center, axes, extent, rounding in map(_rounded_box, shape.solids):
        if rounding >= 0:
            half = 1.01 * (np.abs(axes).T @ extent + rounding + min(swelling, shape.blend))
            boxes.append([center - half, center + half])
    return np.array(boxes).reshape(-1, 2, 3)


def pack_shape(shape: Shape) -> PackedShape:
    solids = [_rounded_box(solid) for solid in shape.solids]
    origin = solids[0][0]
    boxes = solid_bounds(shape)
    if len(boxes) == len(solids):
        bounds = np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])
    else:
        reach = np.full(3, min(shape.fade or _ENDLESS, _ENDLESS))
        if len(solids) == 1:  # A disc.
            reach *= np.sqrt(np.maximum(1 - solids[0][1][1] ** 2, 0)) + 1e-6
        bounds = np.array([origin - reach, origin + reach])
    uniform = np.zeros((SHAPE_STRIDE // 16, 4), np.float32)
    uniform[:5, :3] = shape.color, shape.emission, *bounds, origin
    uniform[:5, 3] = shape.roughness, min(shape.metallic, 1), len(solids), shape.blend, 1 / (shape.fade or np.inf)
    records = uniform[5 : 5 + 4 * MAX_SOLIDS].reshape(MAX_SOLIDS, 4, 4)
    for record, (center, axes, extent, rounding) in zip(records, solids, strict=False):
        record[:3] = np.column_stack([axes, -axes @ center])
        record[3] = *extent, rounding
    return PackedShape(uniform, bounds, boxes, shape.casts_shadow)
