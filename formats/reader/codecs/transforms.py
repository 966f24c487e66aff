"""The TRANSFORMS and BINDS codecs: the nodes' rest transforms, and inverse binds predicted from them."""

import numpy as np

from ...arrays import Floats, Ints
from ...layout import BIND_LEVELS, QUATERNION_NUDGE
from .numbers import Numbers, unfold

_IDENTITIES = ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0))


def corrected(guesses: Floats, offsets: Floats) -> Floats:
    """Add the offsets; or turn (4, n) quaternions in their own frame by stereographic offsets, and normalise them."""
    if len(guesses) != 4:
        return guesses + offsets
    (x, y, z, w), (i, j, k) = guesses, offsets
    w = w + QUATERNION_NUDGE
    r = (1 - (i * i + j * j + k * k)) * 0.5
    turned = np.empty_like(guesses)
    turned[0] = x * r + w * i + y * k - z * j
    turned[1] = y * r + w * j + z * i - x * k
    turned[2] = z * r + w * k + x * j - y * i
    turned[3] = w * r - x * i - y * j - z * k
    squares = turned * turned
    turned /= np.sqrt(squares[0] + squares[1] + squares[2] + squares[3])
    return turned


def decode_transforms(numbers: Numbers, count: int) -> Floats:
    parts = []
    for path, identity in enumerate(_IDENTITIES):
        codes = numbers.running(0, count)
        raw, width = codes == 0, len(identity)
        part = np.empty((count, width), np.float32)
        part[raw] = numbers.floats(1, width * int(raw.sum())).reshape(-1, width)
        steps = numbers.steps(codes[~raw])
        offsets = numbers.signed(2 + path, 3 * len(steps)).reshape(-1, 3).T * steps
        part[~raw] = corrected(np.array(identity)[:, None].repeat(len(steps), 1), offsets).T + 0.0
        parts.append(part)
    return np.concatenate(parts, axis=1)


def decode_binds(numbers: Numbers, transforms: Floats, joints: Ints) -> Floats:
    count = len(joints)
    links = numbers.take(0, count)
    parents = np.arange(count) - links
    numbers.require(parents.min() >= 0, "predicts from a joint before the first")
    steps = numbers.steps(np.stack([numbers.running(1, count), numbers.running(1, count)], axis=1))
    streams = np.where(links > 0, 3, 2).repeat(12).reshape(-1, 3, 4)
    binds: Floats = unfold(numbers.each(streams)) * steps[:, None, [0, 0, 0, 1]]
    local = transforms[joints].astype(np.float64)
    x, y, z, w = local[:, 3:7].T
    rotations = [
        [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)],
        [2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)],
        [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)],
    ]
    inverses = np.array(rotations).transpose(2, 0, 1) / local[:, 7:, None]
    done = links == 0
    for _ in range(BIND_LEVELS):
        ready = np.flatnonzero(~done & done[parents])
        if not len(ready):
            break
        above, undo = binds[parents[ready]], inverses[ready]
        above[:, :, 3] -= local[ready, :3]
        terms = undo[:, :, :, None] * above[:, None]
        binds[ready] += terms[:, :, 0] + terms[:, :, 1] + terms[:, :, 2]
        done[ready] = True
    numbers.require(done.all(), "has too long a chain of predictions")
    return binds.reshape(-1, 12) + 0.0
