"""Packs a raymarched shape for sdf.wgsl."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats
from ...runtime.scene.presentation import Box, Capsule, Plane, Shape, Solid, Sphere
from ...runtime.transforms import compose
from .views import basis

SHAPE_STRIDE = 1280  # Bytes: 96, and 64 for each solid, rounded up to the alignment of a dynamic offset.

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
    """(n, 2, 3) boxes that hold all of the shape but the flat of its planes."""
    # Each smooth union swells the surface by up to a quarter of the blend, and lifts a plane for one blend around.
    swelling = shape.blend * (
        min((len(shape.solids) - 1) / 4, 1) + any(isinstance(each, Plane) for each in shape.solids)
    )
    boxes = []
    for center, axes, extent, rounding in map(_rounded_box, shape.solids):
        if rounding >= 0:
            half = 1.01 * (np.abs(axes).T @ extent + rounding + swelling)
            boxes.append([center - half, center + half])
    return np.array(boxes).reshape(-1, 2, 3)


def pack_shape(shape: Shape) -> PackedShape:
    solids = [_rounded_box(solid) for solid in shape.solids]
    uniform = np.zeros((SHAPE_STRIDE // 16, 4), np.float32)
    records = uniform[6 : 6 + 4 * len(solids)].reshape(-1, 4, 4)
    for record, (center, axes, extent, rounding) in zip(records, solids, strict=True):
        record[:3] = np.column_stack([axes, -axes @ center])
        record[3] = *extent, rounding
    planes, boxes, origin = records[records[:, 3, 3] < 0, 1], solid_bounds(shape), solids[0][0]
    reach = np.full(3, min(shape.fade or _ENDLESS, _ENDLESS))
    if len(planes) == len(solids) == 1:  # A disc.
        reach *= np.sqrt(np.maximum(1 - planes[0, :3] ** 2, 0)) + 1e-3
    marched = endless = np.array([origin - reach, origin + reach])
    if len(planes) < 2 and len(boxes):
        marched = np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])
    count = len(solids) if len(boxes) or len(planes) > 1 else 0
    uniform[:5, :3] = shape.color, shape.emission, *marched, origin
    uniform[:5, 3] = shape.roughness, min(shape.metallic, 1), count, shape.blend, 1 / (shape.fade or np.inf)
    uniform[5] = planes[0] if len(planes) == 1 else (0, 0, 0, 1)
    return PackedShape(uniform, endless if len(planes) else marched, boxes, shape.casts_shadow)
