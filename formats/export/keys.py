"""The times and values of tracks, as accessors."""

from collections.abc import Iterator

import numpy as np

from ...native.compiler.equal_rows import first_equal_runs
from ..arrays import Bools, Floats, Ints, offsets_of, run_indices
from ..model import TrackPath
from .buffers import Buffers
from .rows import Rows, as_they_are, from_normalized, grid_exponents, with_exponents
from .style import Style

_SHORT = np.iinfo(np.int16).max


def store_times(times: Floats, starts: Ints, counts: Ints, buffers: Buffers) -> Ints:
    """An accessor for each run of `times`. Clips mostly share a frame rate, so many a run begins the longest one."""
    equals = first_equal_runs(times, starts, counts)
    distinct, inverse = np.unique(equals, return_inverse=True)
    starts, counts = starts[distinct], counts[distinct]
    longest, offsets = counts.argmax(), offsets_of(counts)[:-1]
    beginnings = times[run_indices(np.full_like(starts, starts[longest]), counts)]
    is_own = ~np.logical_and.reduceat(times[run_indices(starts, counts)] == beginnings, offsets)
    is_own[longest] = True
    places = offsets_of(counts * is_own)[:-1]
    stored = times[run_indices(starts[is_own], counts[is_own])]
    return buffers.time_accessors(stored, np.where(is_own, places, places[longest]), counts)[inverse]


def store_values(path: TrackPath, values: Floats, rows: Ints, counts: Ints, buffers: Buffers) -> Ints:
    """An accessor for each track. `rows` lists the tracks' rows of `values`, end to end, and `counts` cuts it."""
    accessors, waiting = np.zeros(len(counts), np.int64), np.ones(len(counts), np.bool_)
    starts = offsets_of(counts)[:-1]
    for form, fits in _forms(path, values.reshape(len(values), -1)[rows], rows, counts, buffers.style):
        chosen = waiting & np.logical_and.reduceat(fits, starts)
        if chosen.any():
            own = form.take(np.flatnonzero(chosen.repeat(counts)))
            accessors[chosen] = buffers.run_accessors(path.name, own, counts[chosen])
            waiting &= ~chosen
    return accessors


def _forms(path: TrackPath, values: Floats, rows: Ints, counts: Ints, style: Style) -> Iterator[tuple[Rows, Bools]]:
    """The smallest first, each with the rows that it holds exactly."""
    if path == TrackPath.ROTATION and "rotations" in style.filter_inputs:
        inputs = style.filter_inputs["rotations"][rows]
        yield Rows(inputs, 4, normalized=True, filter="QUATERNION"), inputs[:, 3] != 0
    if path == TrackPath.ROTATION and style.compact:
        shorts = np.rint(values.clip(-1, 1).astype(np.float64) * _SHORT).astype(np.int16)
        yield Rows(shorts, 4, normalized=True), np.asarray((from_normalized(shorts) == values).all(axis=1))
    if style.quantized:
        exponents = np.minimum.reduceat(grid_exponents(values).min(axis=1), offsets_of(counts)[:-1])
        yield with_exponents(values, exponents.repeat(counts)[:, None])
    yield as_they_are(values), np.ones(len(values), np.bool_)
