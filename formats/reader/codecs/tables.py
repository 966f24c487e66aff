"""The lossless COLUMNS, TRACKS and TIMES codecs."""

import numpy as np

from ...arrays import Floats, Ints, offsets_of
from .numbers import Numbers, unfold


def decode_columns(numbers: Numbers, rows: int, width: int) -> Ints:
    return np.stack([numbers.running(column, rows) for column in range(width)], axis=1)


def decode_tracks(numbers: Numbers, rows: int) -> Ints:
    channels, kinds, told = numbers.running(0, rows), numbers.take(1, rows), numbers.take(2, rows)
    named = unfold(np.maximum(told - 2, 0)).cumsum()
    timelines = np.where(told >= 2, named, (told == 1).cumsum() * told)
    return np.stack([channels >> 2, channels & 3, kinds, timelines], axis=1)


def decode_times(numbers: Numbers, lengths: Ints) -> Floats:
    distinct = numbers.running(1, numbers.one(0)).cumsum().astype(np.uint32).view(np.float32)
    offsets = offsets_of(lengths)
    starts = np.zeros(offsets[-1], np.bool_)
    starts[offsets[:-1]] = True
    gaps = numbers.each(np.where(starts, 2, 3)) + ~starts
    sums = gaps.cumsum()
    places = sums - (sums - gaps)[starts].repeat(lengths)
    numbers.require(places.min() >= 0 and places.max() < len(distinct), "names a time that it does not have")
    times: Floats = distinct[places]
    return times
