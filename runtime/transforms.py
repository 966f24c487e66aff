"""Affine matrices, as (..., 3, 4) arrays, built from element-wise arithmetic alone.

BLAS rounds differently from one CPU to the next. These do not, so their results may be stored in an artifact.
"""

from typing import TYPE_CHECKING

import numpy as np

from ..formats.arrays import Bools, Floats
from ..formats.limits import SINGULAR_RATIO
from ..native.runtime.rest_pose import compose_rest_worlds

if TYPE_CHECKING:  # A scene of shapes alone loads no model code.
    from ..formats.model import Nodes

_ROLLED = np.array([1, 2, 0, 2, 0, 1])


def compose(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    """Translation × rotation × scale, in float64. A quaternion's length does not matter."""
    q = rotations.astype(np.float64)
    x, y, z, w = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    twice = 2 / (x * x + y * y + z * z + w * w)
    x2, y2, z2 = x * twice, y * twice, z * twice
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x2, y * y2, z * z2, x * y2, x * z2, y * z2, w * x2, w * y2, w * z2
    matrices = np.empty((*x.shape, 3, 4))
    matrices[..., 0, 0], matrices[..., 0, 1], matrices[..., 0, 2] = 1 - (yy + zz), xy - wz, xz + wy
    matrices[..., 1, 0], matrices[..., 1, 1], matrices[..., 1, 2] = xy + wz, 1 - (xx + zz), yz - wx
    matrices[..., 2, 0], matrices[..., 2, 1], matrices[..., 2, 2] = xz - wy, yz + wx, 1 - (xx + yy)
    matrices[..., :3] *= scales[..., None, :]
    matrices[..., 3] = translations
    return matrices


def multiply(a: Floats, b: Floats) -> Floats:
    product: Floats = a[..., 0:1] * b[..., 0:1, :] + a[..., 1:2] * b[..., 1:2, :] + a[..., 2:3] * b[..., 2:3, :]
    product[..., 3] += a[..., 3]
    return product


def rest_worlds(nodes: "Nodes") -> Floats:
    worlds: Floats = compose_rest_worlds(
        translations=nodes.translations, rotations=nodes.rotations, scales=nodes.scales, parents=nodes.parents
    )
    return worlds


def determinants(matrices: Floats) -> Floats:
    """The first row, dotted with the cross product of the other two."""
    rolled = matrices[..., 1:3, :].take(_ROLLED, axis=-1)
    second, third = rolled[..., 0, :], rolled[..., 1, :]
    terms = matrices[..., 0, :3] * (second[..., :3] * third[..., 3:] - second[..., 3:] * third[..., :3])
    volumes: Floats = terms[..., 0] + terms[..., 1] + terms[..., 2]
    return volumes


def is_singular(matrices: Floats) -> Bools:
    """Whether each matrix has no volume, relative to its own scale. NaN counts as singular."""
    linear = matrices[..., :3, :3].astype(np.float64)
    squares = linear * linear
    longest = (squares[..., 0, :] + squares[..., 1, :] + squares[..., 2, :]).max(axis=-1)
    singular: Bools = ~(np.abs(determinants(linear)) > SINGULAR_RATIO * longest * np.sqrt(longest))
    return singular
