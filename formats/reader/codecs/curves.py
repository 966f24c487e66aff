"""The CURVES codec: the lanes of a section, their raw rows and their tangents."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, offsets_of, run_indices
from ...layout import KEY_SECTIONS
from ...model import Interpolation, TrackPath
from .keys import KeyDecoder
from .numbers import Numbers
from .topology import rising_order


class _Lanes(NamedTuple):
    """One row for each animated value: a track, or one morph target of a track."""

    slots: Ints  # Its node, or its place in NWGT.
    keys: Ints
    clocks: Ints  # Its first key, in TIME.
    cubic: Bools
    rows: Ints  # Its first row in the section.
    strides: Ints

    def take(self, chosen: Ints | Bools) -> "_Lanes":
        places = chosen.nonzero()[0] if chosen.dtype == np.bool_ else chosen
        return _Lanes._make(column.take(places) for column in self)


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
    decoder = KeyDecoder(numbers, times, width)
    decoder.decode(lanes.keys, rest.T.astype(np.float64).take(lanes.slots, 1), numbers.steps(codes), factors)
    values = decoder.values
    if lanes.cubic.any():
        splines, cubic = lanes.take(lanes.cubic), lanes.cubic.repeat(lanes.keys)
        rows[_places(splines, 3 * splines.keys)] = _splines(numbers, splines.keys, values[:, cubic], times[cubic]) + 0.0
        lanes, values = lanes.take(~lanes.cubic), values[:, ~cubic]
    values += 0.0
    whole = f"V{4 * width}"  # Rows move far faster as single items.
    rows.view(whole).put(_places(lanes, lanes.keys), np.ascontiguousarray(values.T, np.float32).view(whole))
    return rows


def _lanes(path: int, earlier: Mapping[str, Array]) -> _Lanes:
    table, lengths = earlier["TRAK"], earlier["TLEN"][:, 0].astype(np.int64)
    nodes, _, kinds, timelines = table.take((table[:, 1] == path).nonzero()[0], axis=0).T.astype(np.int64)
    slots, widths = nodes, np.ones(len(nodes), np.int64)
    if path == TrackPath.WEIGHTS:
        primitives = earlier["PRIM"]
        targets = np.zeros(int(primitives[:, 0].max()) + 2, np.int64)
        targets[primitives[:, 0]] = primitives[:, 5]
        targets = targets[earlier["NODE"][:, 1]]
        slots, widths = offsets_of(targets)[nodes], targets[nodes]
    keys, cubic = lengths[timelines], kinds == Interpolation.CUBICSPLINE.value
    rows = offsets_of(keys * (1 + 2 * cubic) * widths)[:-1]
    tracks = _Lanes(slots, keys, offsets_of(lengths)[timelines], cubic, rows, widths)
    if path != TrackPath.WEIGHTS:
        return tracks
    lanes = _Lanes._make(column.repeat(widths) for column in tracks)
    return lanes._replace(slots=run_indices(slots, widths), rows=run_indices(rows, widths))


def _places(lanes: _Lanes, counts: Ints) -> Ints:
    if lanes.strides.max(initial=1) == 1:
        return run_indices(lanes.rows, counts)
    return lanes.rows.repeat(counts) + run_indices(np.zeros_like(counts), counts) * lanes.strides.repeat(counts)


def _splines(numbers: Numbers, counts: Ints, values: Floats, times: Floats) -> Floats:
    """Rows of in-tangent, value and out-tangent."""
    width, ends, keys = len(values), counts.cumsum(), np.arange(len(times))
    steps = numbers.steps(numbers.running(0, len(counts))).repeat(counts)
    before, after = np.maximum(keys - 1, (ends - counts).repeat(counts)), np.minimum(keys + 1, ends.repeat(counts) - 1)
    slopes = (values[:, after] - values[:, before]) / (times[after] - times[before])
    arriving = slopes + numbers.signed(10, values.size).reshape(width, -1) * steps
    leaving = arriving + numbers.signed(11, values.size).reshape(width, -1) * steps
    return np.stack([arriving.T, values.T, leaving.T], axis=1).reshape(-1, width)
