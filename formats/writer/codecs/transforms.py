"""Writes the TRANSFORMS and BINDS codecs, and rounds a value against a prediction."""

import numpy as np

from ....native.writer.skeleton import bind_numbers, transform_numbers
from ...arrays import Floats, Ints
from ...layout import QUATERNION_NUDGE, Codec
from .exact import Encoded
from .numbers import Numbers


def quaternion_dot(p: Floats, q: Floats) -> Floats:
    total: Floats = p[0] * q[0] + p[1] * q[1] + p[2] * q[2] + p[3] * q[3]
    return total


def offsets_to(guesses: Floats, wanted: Floats) -> Floats:
    """From (width, n) guesses to values. For quaternions: the shorter turn, in stereographic coordinates."""
    if len(guesses) != 4:
        return wanted - guesses
    guesses = _nudged(guesses)
    (x, y, z, w), (p, q, r, s) = guesses, wanted
    axis = np.array([w * p - x * s - y * r + z * q, w * q - y * s - z * p + x * r, w * r - z * s - x * q + y * p])
    cosines = quaternion_dot(guesses, wanted)
    lengths = np.sqrt(quaternion_dot(guesses, guesses) * quaternion_dot(wanted, wanted))
    offsets: Floats = axis / (cosines + np.where(cosines < 0, -lengths, lengths))
    return offsets


def moved(guesses: Floats, offsets: Floats) -> Floats:
    """The inverse of `offsets_to`, in the very order of operations that a decoder uses."""
    if len(guesses) != 4:
        return guesses + offsets
    guesses = _nudged(guesses)
    real = (1 - (offsets[0] * offsets[0] + offsets[1] * offsets[1] + offsets[2] * offsets[2])) / 2
    product = guesses * real
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        product[i] = product[i] + guesses[3] * offsets[i] + guesses[j] * offsets[k] - guesses[k] * offsets[j]
        product[3] -= guesses[i] * offsets[i]
    unit: Floats = product / np.sqrt(quaternion_dot(product, product))
    return unit


def _nudged(quaternions: Floats) -> Floats:
    nudged: Floats = quaternions + np.array([[0], [0], [0], [QUATERNION_NUDGE]])
    return nudged


def encode_transforms(transforms: Floats, codes: Ints) -> tuple[Encoded, Floats]:
    """Rows of NTRS, with (nodes, 3) step codes. Also returns them as they decode."""
    numbers = Numbers()
    offsets, decoded = transform_numbers(transforms, codes)
    numbers.tagged(offsets)
    return numbers.encoded(Codec.TRANSFORMS), decoded


def encode_binds(binds: Floats, parents: Ints, transforms: Floats, codes: Ints) -> tuple[Encoded, Floats] | None:
    """Predict each inverse bind from that of its parent, an earlier joint or -1, and its own row of NTRS.

    `codes` is (joints, 2): for the linear part and for the translation. None if they are too fine.
    """
    if (found := bind_numbers(binds, parents, transforms, codes)) is None:
        return None
    numbers = Numbers()
    numbers.tagged(found[0])
    return numbers.encoded(Codec.BINDS), found[1]
