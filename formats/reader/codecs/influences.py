"""The INFLUENCES codec, which holds joints and weights together, and the BOXES codec, which follows from them."""

from collections.abc import Mapping

import numpy as np

from ...arrays import Array, Floats, Ints, offsets_of, run_indices
from .numbers import Numbers, magnitude, unfold
from .topology import Groups, rising_order

_IDLE = 1 << 16  # Sorts after every joint.
_CHUNK = 1 << 16  # Vertices at a time, which bounds the temporaries.


def decode_influences(numbers: Numbers, points: Groups) -> tuple[Ints, Floats]:
    """Joints and weights, as (points, 4)."""
    set_count = numbers.one(0)
    numbers.require(1 <= set_count <= len(points.owners), "has a wrong number of joint sets")
    sizes, totals = numbers.take(1, set_count), numbers.take(2, set_count)
    numbers.require(sizes.max() <= 4 and totals.min() > 0, "has a joint set that cannot be")
    used = np.arange(4) < sizes[:, None]
    sets = np.zeros((set_count, 4), np.int64)
    sets[:, 0] = numbers.running(3, set_count)
    sets[:, 1:][used[:, 1:]] = numbers.take(4, int(used[:, 1:].sum())) + 1
    sets = sets.cumsum(axis=1)
    partners = numbers.signed(5, numbers.one(0))
    partners = partners + np.arange(len(partners))
    sound = all(each.min(initial=0) >= 0 and each.max(initial=0) < _IDLE for each in (sets, partners))
    numbers.require(sound, "names a joint out of range")

    copied = points.originals + np.flatnonzero(numbers.take(6, len(points.sources)) == 0)
    coded = np.delete(np.arange(len(points.owners)), copied)
    chosen = _choose_sets(numbers, len(coded), set_count)
    order = rising_order(chosen)
    coded, chosen = coded[order], chosen[order]
    shares = _shares(numbers, chosen, sizes[chosen], totals[chosen])
    joints, weights = np.zeros((len(points.owners), 4), np.int64), np.zeros((len(points.owners), 4), np.float32)
    joints[coded], weights[coded] = sets[chosen] * (shares > 0), shares / totals[chosen, None]

    sources = points.sources[copied - points.originals]
    numbers.require(joints[sources].max(initial=-1) < len(partners), "mirrors a joint that has no partner")
    joints[copied], weights[copied] = partners[joints[sources]], weights[sources]
    lanes = np.sort(np.where(weights > 0, joints, _IDLE) << 2 | np.arange(4), axis=1)
    return (lanes >> 2) % _IDLE, np.take_along_axis(weights, lanes & 3, axis=1)


def _choose_sets(numbers: Numbers, count: int, set_count: int) -> Ints:
    told = numbers.take(7, count)
    named = (told == 1).cumsum() - np.maximum(told - 1, 1)
    chosen: Ints = named[np.maximum.accumulate(np.where(told > 0, np.arange(count), 0))]
    numbers.require(chosen.min() >= 0 and chosen.max() < set_count, "names a joint set that it does not have")
    return chosen


def _shares(numbers: Numbers, chosen: Ints, sizes: Ints, totals: Ints) -> Ints:
    """(points, 4) whole weights, for points in the order of their sets."""
    asked = np.arange(4)[:, None] < sizes - 1
    streams = np.broadcast_to(8 + magnitude(totals * 0.25, 9), asked.shape)
    changes = np.zeros(asked.shape, np.int64)
    changes[asked] = unfold(numbers.each(streams[asked]))
    sums = changes.cumsum(axis=1)
    shares: Ints = sums - (sums - changes).take(chosen.searchsorted(chosen), 1)
    shares += (np.arange(4)[:, None] == sizes - 1) * (totals - shares.sum(axis=0))
    numbers.require(shares.min() >= 0, "has a negative weight")
    return shares.T


def decode_boxes(numbers: Numbers, earlier: Mapping[str, Array], joint_count: int) -> Floats:
    counts = numbers.rest(0)
    primitives, draws = earlier["PRIM"], earlier["DRAW"].astype(np.int64)
    sound = 0 < len(counts) <= joint_count == counts.sum() and draws[:, 2].max() < len(counts)
    numbers.require(sound, "does not count the joints of the skins")
    pairs = np.sort((draws[:, 2] * len(primitives) + draws[:, 1])[draws[:, 2] >= 0])
    skins, drawn = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(primitives))
    vertices = run_indices(offsets_of(primitives[:, 3])[drawn], primitives[drawn, 3])
    firsts = offsets_of(counts)[skins].repeat(primitives[drawn, 3])
    low = np.full((3, joint_count), np.inf, np.float32)
    high = -low
    for start in range(0, len(vertices), _CHUNK):
        part = vertices[start : start + _CHUNK]
        lanes = np.flatnonzero(earlier["WGTS"].take(part, 0) > 0)
        joints = earlier["JNTS"].take(part, 0).reshape(-1)[lanes] + firsts[start + (lanes >> 2)]
        numbers.require(joints.max(initial=0) < joint_count, "bounds a joint past the end")
        for axis, values in enumerate(earlier["POSN"].T.take(part[lanes >> 2], 1)):
            np.minimum.at(low[axis], joints, values)
            np.maximum.at(high[axis], joints, values)
    return np.concatenate([low, high]).T + np.float32(0)
