"""The lossless COLUMNS, TRACKS and TIMES codecs."""

import numpy as np

from ...arrays import Floats, Ints, offsets_of
from ...model import TrackPath
from .numbers import Numbers, unfold

_CHANNELS, _INTERPOLATIONS, _TIMELINES = range(3)  # Streams of TRACKS.
_NEXT_TIMELINE, _NAMED_TIMELINES = 1, 2
_TIME_COUNT, _TIME_GAPS, _FIRST_KEYS, _KEY_GAPS = range(4)  # Streams of TIMES.


def decode_columns(numbers: Numbers, rows: int, width: int) -> Ints:
    return unfold(np.array([numbers.take(column, rows) for column in range(width)])).cumsum(axis=1).T


def decode_tracks(numbers: Numbers, rows: int) -> Ints:
    nodes, paths = np.divmod(numbers.running(_CHANNELS, rows), len(TrackPath))
    interpolations, told = numbers.take(_INTERPOLATIONS, rows), numbers.take(_TIMELINES, rows)
    named = unfold(np.maximum(told - _NAMED_TIMELINES, 0)).cumsum()
    is_next = told == _NEXT_TIMELINE
    timelines = np.where(told >= _NAMED_TIMELINES, named, is_next.cumsum() * is_next)
    return np.array([nodes, paths, interpolations, timelines]).T


def decode_times(numbers: Numbers, lengths: Ints) -> Floats:
    count = int(numbers.take(_TIME_COUNT, 1)[0])
    distinct = numbers.running(_TIME_GAPS, count).cumsum().astype(np.uint32).view(np.float32)
    offsets = offsets_of(lengths)
    starts, later = offsets[:-1], np.ones(offsets[-1], np.bool_)
    later[starts] = False
    gaps = np.zeros(len(later), np.int64)
    gaps[later] = numbers.take(_KEY_GAPS, len(later) - len(starts)) + 1
    sums = gaps.cumsum()
    places = sums + (numbers.take(_FIRST_KEYS, len(starts)) - sums[starts]).repeat(lengths)
    numbers.require(places.min() >= 0 and places.max() < len(distinct), "names a time that it does not have")
    times: Floats = distinct[places]
    return times
