"""Writes the TRANSFORMS and BINDS codecs, and rounds a value against a prediction."""

import numpy as np

from ...arrays import Floats, Ints
from ...layout import BIND_LEVELS, QUATERNION_NUDGE, Codec
from .exact import Encoded
from .numbers import LARGEST, Numbers, fold, steps_of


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


def encode_transforms(parts: list[Floats], codes: list[Ints]) -> tuple[Encoded, list[Floats]]:
    """Translations, rotations and scales, with a step code for each node. Also returns them as they decode."""
    numbers, decoded = Numbers(), []
    for path, (values, wished) in enumerate(zip(parts, codes, strict=True)):
        identity = np.zeros(values.T.shape)
        identity[3 if path == 1 else 0 :] = min(path, 1)
        steps = steps_of(wished)
        residuals = np.rint(offsets_to(identity, values.T.astype(np.float64)) / steps)
        raw = (wished == 0) | ~(np.abs(residuals) < LARGEST).all(axis=0)
        numbers.running(0, _held(np.where(raw, 0, wished), ~raw & ~residuals.any(axis=0)))
        numbers.floats(1, values[raw])
        numbers.signed(2 + path, residuals.T[~raw])
        decoded.append(np.where(raw[:, None], values, (moved(identity, residuals * steps).T + 0.0).astype(np.float32)))
    return numbers.encoded(Codec.TRANSFORMS), decoded


def _held(codes: Ints, idle: Ints) -> Ints:
    """Where the step does not matter, repeat the one before, unless that means raw."""
    before = codes[np.maximum.accumulate(np.where(idle, 0, np.arange(len(codes))))]
    return np.where(before > 0, before, codes)


def encode_binds(binds: Floats, parents: Ints, local: list[Floats], codes: Ints) -> tuple[Encoded, Floats] | None:
    """Predict each inverse bind from that of its parent, an earlier joint or -1, and its own rest transform.

    `codes` is (2, joints): for the linear part and for the translation. None if they are too fine.
    """
    translations, rotations, scales = (part.astype(np.float64) for part in local)
    steps = steps_of(codes).T[:, [0, 0, 0, 1]][:, None, :]
    undo = _transposed_rotations(rotations) / scales[:, :, None]
    residuals = np.rint(binds / steps)
    decoded, links, levels = residuals * steps + 0.0, np.zeros(len(binds), np.int64), np.zeros(len(binds), np.int64)
    waiting = parents >= 0
    while (ready := np.flatnonzero(waiting & ~waiting[parents])).size:
        waiting[ready] = False
        above = decoded[parents[ready]]
        above[:, :, 3] -= translations[ready]
        guesses = sum(undo[ready, :, k, None] * above[:, None, k] for k in range(3))
        changes = np.rint((binds[ready] - guesses) / steps[ready])
        costs = [np.frexp(each)[1].sum(axis=(1, 2)) for each in (changes, residuals[ready])]
        better = (costs[0] < costs[1]) & np.isfinite(changes).all(axis=(1, 2)) & (levels[parents[ready]] < BIND_LEVELS)
        linked = ready[better]
        residuals[linked], decoded[linked] = changes[better], (changes * steps[ready] + guesses)[better]
        links[linked], levels[linked] = linked - parents[linked], levels[parents[linked]] + 1
    if not (np.abs(residuals) < LARGEST).all():
        return None
    numbers = Numbers()
    numbers.put(0, links)
    numbers.running(1, codes)
    numbers.each(2 + (links > 0)[:, None, None], fold(residuals))
    return numbers.encoded(Codec.BINDS), (decoded + 0.0).astype(np.float32)


def _transposed_rotations(quaternions: Floats) -> Floats:
    v, w = quaternions[:, :3].T, quaternions[:, 3]
    matrices = np.empty((len(w), 3, 3))
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        matrices[:, i, i] = 1 - 2 * (v[j] * v[j] + v[k] * v[k])
        matrices[:, i, j] = 2 * (v[i] * v[j] + w * v[k])
        matrices[:, j, i] = 2 * (v[i] * v[j] - w * v[k])
    return matrices
