"""Vector and quaternion arithmetic for the reference. Quaternions are x, y, z, w."""

import numpy as np

from ...formats.arrays import Bools, Floats


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))  # type: ignore[no-any-return]


def unit(vectors: Floats) -> Floats:
    """NaN where a vector has no direction."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return vectors / lengths(vectors)[..., None]


def slerp(start: Floats, end: Floats, fraction: Floats, other_way: Bools | bool = False) -> Floats:
    """Along the shorter arc between unit quaternions, or the other. `fraction` has a last axis of length 1."""
    end = np.where(((start * end).sum(axis=-1, keepdims=True) < 0) ^ other_way, -end, end)
    angle = 2 * np.arctan2(lengths(start - end), lengths(start + end))[..., None]
    # sin(f × angle) / angle, written with sinc so that equal keys need no special case.
    rest = 1 - fraction
    return unit(rest * np.sinc(rest * angle / np.pi) * start + fraction * np.sinc(fraction * angle / np.pi) * end)


def rotation_matrices(quaternions: Floats) -> Floats:
    x, y, z, w = np.moveaxis(unit(quaternions), -1, 0)
    entries = (
        *(1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        *(2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        *(2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )
    return np.stack(entries, axis=-1).reshape(*x.shape, 3, 3)


def cofactors(matrices: Floats) -> Floats:
    """The inverse transpose of each 3×3 matrix, times its determinant."""
    first, second, third = matrices[..., 0, :], matrices[..., 1, :], matrices[..., 2, :]
    return np.stack([np.cross(second, third), np.cross(third, first), np.cross(first, second)], axis=-2)
