"""The CURVES codec: a track's ends, then the keys half way between those already known, level by level."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, offsets_of, run_indices
from ..layout import FAR_SECONDS, KEY_SECTIONS
from ..model import Interpolation, TrackPath
from .numbers import Numbers, magnitude, unfold
from .topology import rising_order
from .transforms import corrected

_STREAMS = (12 + magnitude(np.arange(8_192) ** 2 / 16, 19)).astype(np.uint8)  # By expected size.


class _Lanes(NamedTuple):
    """One row for each animated value: a track, or one morph target of a track."""

    slots: Ints  # Its node, or its place in NWGT.
    keys: Ints
    clocks: Ints  # Its first key, in TIME.
    cubic: Bools
    rows: Ints  # Its first row in the section.
    strides: Ints

    def take(self, chosen: Ints | Bools) -> "_Lanes":
        return _Lanes._make(column[chosen] for column in self)


def decode_curves(numbers: Numbers, tag: str, earlier: Mapping[str, Array], row_count: int) -> Floats:
    path = KEY_SECTIONS.index(tag)
    rest = earlier["NWGT"] if path == TrackPath.WEIGHTS else earlier["NTRS"][:, (0, 3, 7)[path] : (3, 7, 10)[path]]
    lanes, width = _lanes(path, earlier), rest.shape[1]
    lanes = lanes.take(rising_order(lanes.slots + len(rest) * (lanes.keys > 1)))
    factors = numbers.take(0, 4) / 16
    codes = numbers.running(1, len(lanes.slots))
    rows = np.empty((row_count, width), np.float32)
    raw = lanes.take(codes == 0)
    places = _places(raw, raw.keys * (1 + 2 * raw.cubic))
    rows[places] = numbers.floats(2, len(places) * width).reshape(-1, width)

    lanes, codes = lanes.take(codes != 0), codes[None, codes != 0]
    if path == TrackPath.ROTATION:
        slots = np.bincount(lanes.slots) > 0
        codes = codes + numbers.take(3, 3 * int(slots.sum())).reshape(3, -1)[:, slots.cumsum()[lanes.slots] - 1]
    times = earlier["TIME"][:, 0].astype(np.float64).take(run_indices(lanes.clocks, lanes.keys))
    values = _keys(numbers, lanes, rest.astype(np.float64), times, numbers.steps(codes), factors)
    if lanes.cubic.any():
        splines, cubic = lanes.take(lanes.cubic), lanes.cubic.repeat(lanes.keys)
        rows[_places(splines, 3 * splines.keys)] = _splines(numbers, splines.keys, values[cubic].T, times[cubic]) + 0.0
        lanes, values = lanes.take(~lanes.cubic), values[~cubic]
    values += 0.0
    whole = f"V{4 * width}"  # Rows move far faster as single items.
    rows.view(whole)[:, 0][_places(lanes, lanes.keys)] = values.astype(np.float32).view(whole)[:, 0]
    return rows


def _lanes(path: int, earlier: Mapping[str, Array]) -> _Lanes:
    tracks, lengths = earlier["TRAK"], earlier["TLEN"][:, 0].astype(np.int64)
    nodes, _, kinds, timelines = tracks[tracks[:, 1] == path].T.astype(np.int64)
    slots, widths = nodes, np.ones(len(nodes), np.int64)
    if path == TrackPath.WEIGHTS:
        primitives = earlier["PRIM"]
        targets = np.zeros(int(primitives[:, 0].max()) + 2, np.int64)
        targets[primitives[:, 0]] = primitives[:, 5]
        targets = targets[earlier["NODE"][:, 1]]
        slots, widths = offsets_of(targets)[nodes], targets[nodes]
    keys, cubic = lengths[timelines], kinds == Interpolation.CUBICSPLINE.value
    rows = offsets_of(keys * (1 + 2 * cubic) * widths)[:-1]
    shared = (column.repeat(widths) for column in (keys, offsets_of(lengths)[timelines], cubic))
    return _Lanes(run_indices(slots, widths), *shared, run_indices(rows, widths), widths.repeat(widths))  # type: ignore[call-arg]


def _places(lanes: _Lanes, counts: Ints) -> Ints:
    if lanes.strides.max(initial=1) == 1:
        return run_indices(lanes.rows, counts)
    return lanes.rows.repeat(counts) + run_indices(np.zeros_like(counts), counts) * lanes.strides.repeat(counts)


def _keys(numbers: Numbers, lanes: _Lanes, rest: Floats, times: Floats, steps: Floats, factors: Floats) -> Floats:
    """(keys, width), lane after lane."""
    width, axes = rest.shape[1], min(rest.shape[1], 3)
    starts, moving = offsets_of(lanes.keys)[:-1], np.flatnonzero(lanes.keys > 1)
    lasts = starts + lanes.keys - 1
    values, activity = np.empty((len(times), width)), np.zeros((len(times), 4), np.uint16)
    smooth = np.zeros(len(starts), np.bool_)
    smooth[lanes.keys > 3] = numbers.take(4, int((lanes.keys > 3).sum()))
    negated = np.zeros(len(times), np.bool_)
    listed = numbers.rest(9).cumsum()
    numbers.require(listed.min(initial=0) >= 0 and listed.max(initial=-1) < len(times), "negates a key past the end")
    negated[listed] = True

    def settle(keys: Ints, guesses: Floats, told: Ints, step: Floats) -> None:
        guesses[:, negated.take(keys).nonzero()[0]] *= -1
        found = corrected(guesses, np.multiply(unfold(told).T, step, order="C"))
        for column in range(width):
            values[:, column][keys] = found[column]

    told = numbers.each((5 + (lanes.keys > 1)).repeat(axes).reshape(-1, axes))
    settle(starts, rest.T.take(lanes.slots, 1), told, steps * factors[3])
    told = numbers.take(7, axes * len(moving)).reshape(-1, axes)
    settle(lasts[moving], values.T.take(starts[moving], 1), told, steps[:, moving] * factors[3])
    starts, lasts, smooth, steps = starts[moving], lasts[moving], smooth[moving], steps[:, moving]
    inner, packed = lasts - starts - 1, activity.view(np.uint64)[:, 0]
    for level in reversed(range(int(inner.max(initial=0)).bit_length())):
        stride = 1 << level
        counts = (inner + stride) >> level + 1
        heads = offsets_of(counts)
        keys = (starts + stride - 2 * stride * heads[:-1]).repeat(counts)
        keys += np.arange(0, 2 * stride * heads[-1], 2 * stride)
        heads, last, wide = heads[:-1][counts > 0], lasts.repeat(counts), (smooth * (2 * stride)).repeat(counts)
        b, c = keys - stride, np.minimum(keys + stride, last)
        a, d = b - wide, np.minimum(c + wide, last)
        a[heads] = b[heads]

        before, after = packed.take(b), packed.take(c)
        before[heads] = after[heads]
        tails = (c == last).nonzero()[0]
        after[tails] = before[tails]
        expected = (before + after).view(np.uint16).reshape(-1, 4) >> 1
        streams, blind = _STREAMS.take(expected[:, :axes]), heads[c[heads] == last[heads]]
        streams[blind] = 8
        told = numbers.each(streams)
        sizes = np.zeros_like(expected)
        sizes[:, :axes] = np.minimum(told, 1023)
        sizes <<= 4
        expected[blind] = sizes[blind]
        packed[keys] = ((sizes + expected) >> 2).view(np.uint64)[:, 0]
        step = (steps * factors[min(level, 3)]).repeat(counts, 1)
        settle(keys, _interpolated(values, times, keys, a, b, c, d), told, step)
    return values


def _interpolated(values: Floats, times: Floats, keys: Ints, a: Ints, b: Ints, c: Ints, d: Ints) -> Floats:
    """Lagrange's polynomial through four keys. An outer key that is missing lies so far away that it has no say."""
    now = times.take(keys)
    ta, tb, tc, td = (times.take(each) - now for each in (a, b, c, d))
    ta -= FAR_SECONDS * (a == b)
    td += FAR_SECONDS * (d == c)
    wa = tb / (tb - ta) * (tc / (tc - ta)) * (td / (td - ta))
    wc = ta / (ta - tc) * (tb / (tb - tc)) * (td / (td - tc))
    wd = ta / (ta - td) * (tb / (tb - td)) * (tc / (tc - td))
    near = values.take(b, 0)
    guesses, term = near.T.copy(), np.empty(near.shape[::-1])
    for other, weight in ((a, wa), (c, wc), (d, wd)):
        far = values.take(other, 0)
        far -= near
        guesses += np.multiply(far.T, weight, out=term)
    return guesses


def _splines(numbers: Numbers, counts: Ints, values: Floats, times: Floats) -> Floats:
    """Rows of in-tangent, value and out-tangent."""
    width, ends, keys = len(values), counts.cumsum(), np.arange(len(times))
    steps = numbers.steps(numbers.running(0, len(counts))).repeat(counts)
    before, after = np.maximum(keys - 1, (ends - counts).repeat(counts)), np.minimum(keys + 1, ends.repeat(counts) - 1)
    slopes = (values[:, after] - values[:, before]) / (times[after] - times[before])
    arriving = slopes + numbers.signed(10, values.size).reshape(width, -1) * steps
    leaving = arriving + numbers.signed(11, values.size).reshape(width, -1) * steps
    return np.stack([arriving.T, values.T, leaving.T], axis=1).reshape(-1, width)
