"""Vector arithmetic over the last axis, spelled out so that it rounds alike on every machine."""

import numpy as np

from ..formats.arrays import Floats


def dot(a: Floats, b: Floats) -> Floats:
    products = a * b
    total: Floats = products[..., 0] + products[..., 1]
    for component in range(2, products.shape[-1]):
        total += products[..., component]
    return total


def cross(a: Floats, b: Floats) -> Floats:
    product = np.empty(np.broadcast_shapes(a.shape, b.shape), np.result_type(a, b))
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        product[..., i] = a[..., j] * b[..., k] - a[..., k] * b[..., j]
    return product


def normalized(vectors: Floats) -> Floats:
    """Unit vectors; a zero vector stays zero."""
    lengths = np.sqrt(dot(vectors, vectors))
    unit: Floats = vectors / np.where(lengths > 0, lengths, 1)[..., None]
    return unit


def perpendicular(vectors: Floats) -> Floats:
    """Some unit vector at a right angle to each (n, 3) vector."""
    least = np.eye(3)[np.abs(vectors).argmin(axis=1)]
    unit = normalized(vectors.astype(np.float64))
    return normalized(least - unit * dot(least, unit)[:, None])
