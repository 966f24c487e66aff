"""The keys of the CURVES codec: each lane's ends, then the keys half way between those known, level by level."""

from itertools import pairwise

import numpy as np

from ...arrays import Floats, Ints, offsets_of
from ...layout import FAR_SECONDS
from .numbers import Numbers, magnitude, unfold
from .transforms import corrected

_STREAMS = (12 + magnitude(np.arange(8_192) ** 2 / 16, 19)).astype(np.uint8)  # By expected size.
_BLOCK = 20_000  # Keys at a time, which bounds the temporaries.


class KeyDecoder:
    """`values` is (width, keys), lane after lane."""

    def __init__(self, numbers: Numbers, times: Floats, width: int) -> None:
        self._numbers, self._times, self._axes = numbers, times, min(width, 3)
        self.values = np.empty((width, len(times)))
        self._activity = np.zeros(len(times), np.uint64)  # Sixteen bits for each axis.
        self._negated = np.zeros(len(times), np.bool_)
        listed = numbers.rest(9).cumsum()
        inside = listed.min(initial=0) >= 0 and listed.max(initial=-1) < len(times)
        numbers.require(inside, "negates a key past the end")
        self._negated[listed] = True

    def decode(self, counts: Ints, rest: Floats, steps: Floats, factors: Floats) -> None:
        """For each lane: its number of keys, its (width, lanes) rest value and its (1 or 3, lanes) steps."""
        numbers, axes = self._numbers, self._axes
        starts, moving = offsets_of(counts)[:-1], np.flatnonzero(counts > 1)
        smooth = np.zeros(len(starts), np.bool_)
        smooth[counts > 3] = numbers.take(4, int((counts > 3).sum()))
        self._settle(starts, rest, numbers.each((5 + (counts > 1)).repeat(axes).reshape(-1, axes)), steps * factors[3])
        starts, inner, smooth, steps = starts[moving], counts[moving] - 2, smooth[moving], steps.take(moving, 1)
        lasts, told = starts + inner + 1, numbers.take(7, axes * len(moving)).reshape(-1, axes)
        self._settle(lasts, self.values.take(starts, 1), told, steps * factors[3])
        for level in reversed(range(int(inner.max(initial=0)).bit_length())):
            counts = (inner + (1 << level)) >> (level + 1)
            lanes = counts.nonzero()[0]
            ends = counts[lanes].cumsum()
            blocks = 1 + int(ends[-1]) // _BLOCK
            edges = ends.searchsorted(np.arange(blocks + 1) * ends[-1] // blocks, "right").tolist()
            for part in (lanes[start:stop] for start, stop in pairwise(edges) if stop > start):
                step = (steps.take(part, 1) * factors[min(level, 3)]).repeat(counts[part], 1)
                self._decode_level(1 << level, starts[part], lasts[part], counts[part], smooth[part] * 2, step)

    def _decode_level(self, stride: int, starts: Ints, lasts: Ints, counts: Ints, outer: Ints, steps: Floats) -> None:
        """`outer` is 2 for a lane that is predicted from four keys, and 0 for one predicted from two."""
        tails = counts.cumsum() - 1
        heads = tails - counts + 1
        keys = (starts + stride - 2 * stride * heads).repeat(counts)
        keys += np.arange(0, 2 * stride * len(keys), 2 * stride)
        last, wide = lasts.repeat(counts), (outer * stride).repeat(counts)
        b, c = keys - stride, np.minimum(keys + stride, last)
        a, d = b - wide, np.minimum(c + wide, last)
        a[heads] = starts

        before, after, ending = self._activity.take(b), self._activity.take(c), tails[c[tails] == lasts]
        before[heads] = after[heads]
        after[ending] = before[ending]
        expected = (before + after).view(np.uint16).reshape(-1, 4) >> 1
        streams, blind = np.empty((len(keys), self._axes), np.uint8), heads[c[heads] == lasts]
        for axis in range(self._axes):  # By column, since numpy is slow along a row of three.
            streams[:, axis] = _STREAMS.take(expected[:, axis])
        streams[blind] = 8
        told = self._numbers.each(streams)
        sizes = np.zeros_like(expected)
        np.minimum(told.T, 1023, out=sizes.T[: self._axes], casting="unsafe", order="C")
        sizes <<= 4
        expected[blind] = sizes[blind]
        self._activity[keys] = ((sizes + expected) >> 2).view(np.uint64)[:, 0]
        self._settle(keys, self._interpolated(keys, a, b, c, d), told, steps)

    def _interpolated(self, keys: Ints, a: Ints, b: Ints, c: Ints, d: Ints) -> Floats:
        """Lagrange's polynomial through four keys. An outer key that is missing lies too far away to have a say."""
        now = self._times.take(keys)
        ta, tb, tc, td = (self._times.take(each) - now for each in (a, b, c, d))
        ta -= FAR_SECONDS * (a == b)
        td += FAR_SECONDS * (d == c)
        wa = tb / (tb - ta) * (tc / (tc - ta)) * (td / (td - ta))
        wc = ta / (ta - tc) * (tb / (tb - tc)) * (td / (td - tc))
        wd = ta / (ta - td) * (tb / (tb - td)) * (tc / (tc - td))
        near = self.values.take(b, 1, mode="clip")  # The keys are in range, and "clip" is the faster loop.
        guesses = near.copy()
        for other, weight in ((a, wa), (c, wc), (d, wd)):
            term = self.values.take(other, 1, mode="clip")
            term -= near
            term *= weight
            guesses += term
        return guesses

    def _settle(self, keys: Ints, guesses: Floats, told: Ints, steps: Floats) -> None:
        if (negated := self._negated.take(keys).nonzero()[0]).size:
            guesses[:, negated] *= -1
        found = corrected(guesses, np.multiply(unfold(told).T, steps, order="C"))
        for component, values in zip(self.values, found, strict=True):
            component[keys] = values
