"""Rotations as (..., 3, 3) matrices, from sums, products and square roots alone, which round alike on every machine.

A matrix may hold a reflection too, as the world rotation of a mirrored rig does.
"""

import numpy as np

from ...formats.arrays import Floats
from ...runtime.transforms import compose, determinants
from ..vectors import cross, dot, normalized, perpendicular

IDENTITY: Floats = np.eye(3)
X, Y, Z = IDENTITY
_POLAR_STEPS = 8  # Enough for axes whose lengths differ tenfold.
_OPPOSITE = 1e-9  # Of 1 + cosine.


def product(*factors: Floats) -> Floats:
    total = factors[0]
    for b in factors[1:]:
        total = total[..., 0:1] * b[..., 0:1, :] + total[..., 1:2] * b[..., 1:2, :] + total[..., 2:3] * b[..., 2:3, :]
    return total


def transposed(matrices: Floats) -> Floats:
    return matrices.swapaxes(-1, -2)


def turned(matrices: Floats, vectors: Floats) -> Floats:
    """Each vector under the first three columns of its matrix."""
    return dot(matrices[..., :3], vectors[..., None, :])


def placed(affines: Floats, points: Floats) -> Floats:
    return turned(affines, points) + affines[..., 3]


def length(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(dot(vectors, vectors))
    return lengths


def inverted(matrices: Floats) -> Floats:
    """Of the first three columns. Singular ones give entries that are not finite."""
    x, y, z = matrices[..., 0], matrices[..., 1], matrices[..., 2]
    rows = np.stack([cross(y, z), cross(z, x), cross(x, y)], axis=-2)
    inverses: Floats = rows / dot(x, rows[..., 0, :])[..., None, None]
    return inverses


def inverted_affine(affines: Floats) -> Floats:
    linear = inverted(affines)
    return np.concatenate([linear, -turned(linear, affines[..., 3])[..., None]], axis=-1)


def scale_of(matrices: Floats) -> Floats:
    """The mean length of the axes."""
    scales: Floats = (length(matrices[..., 0]) + length(matrices[..., 1]) + length(matrices[..., 2])) / 3
    return scales


def rotation_of(matrices: Floats) -> Floats:
    """The nearest orthogonal matrix, by Newton's polar iteration; the identity for a singular one."""
    rotations = matrices[..., :3] / scale_of(matrices)[..., None, None]
    for _ in range(_POLAR_STEPS):
        rotations = (rotations + transposed(inverted(rotations))) / 2
    sound = np.abs(np.abs(determinants(rotations)) - 1) < 1e-3
    return np.where(sound[..., None, None], rotations, IDENTITY)


def cosine_of(rotations: Floats) -> Floats:
    """Of the angle that each turns by."""
    cosines: Floats = (rotations[..., 0, 0] + rotations[..., 1, 1] + rotations[..., 2, 2] - 1) / 2
    return cosines


def swing(start: Floats, end: Floats) -> Floats:
    """The least rotation that takes one direction to another; none if either is zero."""
    start, end = np.broadcast_arrays(normalized(start), normalized(end))
    axis, rest = cross(start, end), 1 + dot(start, end)
    opposite = rest < _OPPOSITE
    if opposite.any():
        axis = np.where(opposite[..., None], perpendicular(start.reshape(-1, 3)).reshape(start.shape), axis)
    return matrices_of(np.concatenate([axis, rest[..., None]], axis=-1))


def frame(first: Floats, second: Floats) -> Floats:
    """Right-handed axes as columns: X along `first`, and Y as near to `second` as can be."""
    x = normalized(first)
    z = normalized(cross(x, second))
    return np.stack([x, cross(z, x), z], axis=-1)


def nearest_axis(vector: Floats) -> Floats:
    place = int(np.abs(vector).argmax())
    axis: Floats = IDENTITY[place] * (-1 if vector[place] < 0 else 1)
    return axis


def across(vectors: Floats, axis: Floats) -> Floats:
    """What is left of the vectors without their part along a unit axis."""
    return vectors - axis * dot(vectors, axis)[..., None]


def matrices_of(quaternions: Floats) -> Floats:
    return compose(np.zeros(3), quaternions, np.ones(3))[..., :3]


def quaternions_of(rotations: Floats) -> Floats:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(rotations, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its own components. The largest of them gives the most digits.
    multiples = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    largest = np.array([multiples[row, row] for row in range(4)]).argmax(axis=0)
    chosen = np.take_along_axis(multiples, np.asarray(largest)[None, None], axis=0)[0]
    return normalized(np.moveaxis(chosen, 0, -1))


def quaternion_product(a: Floats, b: Floats) -> Floats:
    vector = a[..., 3:] * b[..., :3] + b[..., 3:] * a[..., :3] + cross(a[..., :3], b[..., :3])
    scalar = a[..., 3] * b[..., 3] - dot(a[..., :3], b[..., :3])
    return np.concatenate([vector, scalar[..., None]], axis=-1)
