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
    values = _keys(numbers, lanes, rest.T.astype(np.float64), times, numbers.steps(codes), factors)
    cubic = lanes.cubic.repeat(lanes.keys)
    if cubic.any():
        splines = lanes.take(lanes.cubic)
        rows[_places(splines, 3 * splines.keys)] = _splines(numbers, splines.keys, values[:, cubic], times[cubic]) + 0.0
        lanes, values = lanes.take(~lanes.cubic), values[:, ~cubic]
    places = _places(lanes, lanes.keys)
    for column, row in enumerate(values):
        rows[:, column][places] = row + 0.0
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
    """(width, keys), lane after lane."""
    width, axes, moving = len(rest), min(len(rest), 3), lanes.keys > 1
    starts = offsets_of(lanes.keys)[:-1]
    lasts = starts + lanes.keys - 1
    values, activity = np.empty((width, len(times))), np.zeros((axes, len(times)), np.int32)
    smooth = np.zeros(len(starts), np.bool_)
    smooth[lanes.keys > 3] = numbers.take(4, int((lanes.keys > 3).sum()))
    residuals = unfold(numbers.each(np.tile(5 + moving, (axes, 1))))
    values[:, starts] = corrected(rest.take(lanes.slots, 1), residuals * (steps * factors[3]))
    residuals = numbers.signed(7, axes * int(moving.sum())).reshape(axes, -1)
    values[:, lasts[moving]] = corrected(values[:, starts[moving]], residuals * (steps[:, moving] * factors[3]))

    for level in reversed(range(int(lanes.keys.max(initial=2) - 2 if moving.any() else 0).bit_length())):
        stride = 1 << level
        counts = (np.maximum(lanes.keys - 2, 0) // stride + 1) // 2
        first, last, curved = starts.repeat(counts), lasts.repeat(counts), smooth.repeat(counts)
        keys = first + stride + run_indices(np.zeros_like(counts), counts) * (2 * stride)
        b, c = keys - stride, np.minimum(keys + stride, last)
        a = np.where(curved & (b > first), b - 2 * stride, b)
        d = np.where(curved, np.minimum(keys + 3 * stride, last), c)
        guesses = _interpolated(values, times, keys, a, b, c, d)

        expected = activity.take(b, 1) + activity.take(c, 1)
        expected = (expected * (1 + ((b == first) | (c == last)))) >> 1
        blind = (b == first) & (c == last)
        told = np.empty(expected.shape, np.int64)
        sizes = np.empty_like(expected)
        for axis in range(axes):
            hint = expected[axis]
            if axis:
                hint = (hint * (sizes[:axis].sum(axis=0) + 16)) // (expected[:axis].sum(axis=0) + 16) + hint >> 1
            told[axis] = numbers.each(np.where(blind, 8, 12 + magnitude(hint * hint / 16, 19)))
            sizes[axis] = np.minimum(told[axis], 1023) * 16
        learned = np.where(blind, sizes >> 1, (sizes + expected) >> 2)
        found = corrected(guesses, unfold(told) * (steps * factors[min(level, 3)]).repeat(counts, 1))
        for target, rows in ((activity, learned), (values, found)):
            for column, row in zip(target, rows, strict=True):
                column[keys] = row
    return values


def _interpolated(values: Floats, times: Floats, keys: Ints, a: Ints, b: Ints, c: Ints, d: Ints) -> Floats:
    """Lagrange's polynomial through four keys. An outer key that is missing lies so far away that it has no say."""
    now = times.take(keys)
    tb, tc = times.take(b) - now, times.take(c) - now
    ta, td = np.where(a < b, times.take(a) - now, -FAR_SECONDS), np.where(d > c, times.take(d) - now, FAR_SECONDS)
    wa = tb / (tb - ta) * (tc / (tc - ta)) * (td / (td - ta))
    wc = ta / (ta - tc) * (tb / (tb - tc)) * (td / (td - tc))
    wd = ta / (ta - td) * (tb / (tb - td)) * (tc / (tc - td))
    va, vb, vc, vd = (values.take(each, 1) for each in (a, b, c, d))
    if len(values) == 4:
        for turned, anchor in ((va, vb), (vc, vb), (vd, vc)):
            products = turned * anchor
            opposed = (products[0] + products[1] + products[2] + products[3] < 0).nonzero()[0]
            turned[:, opposed] *= -1
    guesses = vb.copy()
    for other, weight in ((va, wa), (vc, wc), (vd, wd)):
        other -= vb
        other *= weight
        guesses += other
    return guesses


def _splines(numbers: Numbers, counts: Ints, values: Floats, times: Floats) -> Floats:
    """Rows of in-tangent, value and out-tangent."""
    width, ends, keys = len(values), counts.cumsum(), np.arange(len(times))
    steps = numbers.steps(numbers.running(0, len(counts))).repeat(counts)
    if width == 4:
        values = np.where(numbers.take(9, len(keys)), -values, values)
    before, after = np.maximum(keys - 1, (ends - counts).repeat(counts)), np.minimum(keys + 1, ends.repeat(counts) - 1)
    slopes = (values[:, after] - values[:, before]) / (times[after] - times[before])
    arriving = slopes + numbers.signed(10, values.size).reshape(width, -1) * steps
    leaving = arriving + numbers.signed(11, values.size).reshape(width, -1) * steps
    return np.stack([arriving.T, values.T, leaving.T], axis=1).reshape(-1, width)
