"""Node matrices as translation, rotation and scale, with arithmetic that rounds alike on every machine."""

import numpy as np

from ...formats.arrays import Floats
from ...runtime.transforms import determinants
from ..vectors import cross, dot, normalized, perpendicular

_JACOBI_SWEEPS = 12


def shear_of(linear: Floats) -> Floats:
    """The largest cosine between two columns of each matrix."""
    axes = normalized(linear.transpose(0, 2, 1))
    cosines: Floats = np.abs(dot(axes, axes[:, [1, 2, 0]])).max(axis=1)
    return cosines


def rotation_and_scale(linear: Floats) -> tuple[Floats, Floats]:
    """Split (n, 3, 3) matrices whose columns are orthogonal. A mirror goes into the x scale."""
    columns = linear.transpose(0, 2, 1)
    scales = np.sqrt(dot(columns, columns))
    axes = normalized(columns)
    flat = scales == 0
    if flat.any():
        axes[flat.all(axis=1), 0] = (1, 0, 0)
        for axis in range(3):  # A collapsed axis may point anywhere that completes the frame.
            second, third = axes[:, (axis + 1) % 3], axes[:, (axis + 2) % 3]
            completed = cross(second, third)
            completed = np.where(completed.any(axis=1, keepdims=True), completed, perpendicular(second + third))
            axes[:, axis] = np.where(axes[:, axis].any(axis=1, keepdims=True), axes[:, axis], completed)
    mirrored = determinants(axes) < 0
    scales[mirrored, 0] *= -1
    axes[mirrored, 0] *= -1
    return _quaternions(axes.transpose(0, 2, 1)), scales


def unshear(linear: Floats) -> tuple[Floats, Floats]:
    """Write each matrix as (one with orthogonal columns) × (a rotation), by one-sided Jacobi rotations."""
    outer, turn = linear.copy(), np.broadcast_to(np.eye(3), linear.shape).copy()
    for i, j in ((0, 1), (0, 2), (1, 2)) * _JACOBI_SWEEPS:
        a, b, c = (
            dot(outer[..., i], outer[..., i]),
            dot(outer[..., j], outer[..., j]),
            dot(outer[..., i], outer[..., j]),
        )
        half = (b - a) / 2
        tangent = np.where(c == 0, 0, c / (half + np.copysign(np.sqrt(half * half + c * c), half)))
        cosine = (1 / np.sqrt(1 + tangent * tangent))[:, None]
        sine = cosine * tangent[:, None]
        for m in (outer, turn):
            m[..., i], m[..., j] = cosine * m[..., i] - sine * m[..., j], sine * m[..., i] + cosine * m[..., j]
    squares = dot(outer.transpose(0, 2, 1), outer.transpose(0, 2, 1))
    outer *= (squares > 1e-24 * squares.max(axis=1, keepdims=True))[:, None, :]  # Such an axis is rounding noise.
    return outer, turn.transpose(0, 2, 1)


def _quaternions(r: Floats) -> Floats:
    """Each row of the table is the quaternion times 4 of its own components; the largest is the most exact."""
    xy, xz, yz = r[:, 1, 0] + r[:, 0, 1], r[:, 0, 2] + r[:, 2, 0], r[:, 2, 1] + r[:, 1, 2]
    wx, wy, wz = r[:, 2, 1] - r[:, 1, 2], r[:, 0, 2] - r[:, 2, 0], r[:, 1, 0] - r[:, 0, 1]
    a, b, c = r[:, 0, 0], r[:, 1, 1], r[:, 2, 2]
    xx, yy, zz, ww = 1 + a - b - c, 1 - a + b - c, 1 - a - b + c, 1 + a + b + c
    table = np.array([[xx, xy, xz, wx], [xy, yy, yz, wy], [xz, yz, zz, wz], [wx, wy, wz, ww]])
    return normalized(table[np.argmax([xx, yy, zz, ww], axis=0), :, np.arange(len(r))])
