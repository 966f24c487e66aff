"""The smallest lossless encoding of a section, for when size matters more than time."""

import numpy as np

from ...arrays import Array, Ints, offsets_of
from ...layout import SECTIONS, Codec
from .exact import Encoded
from .frames import squeeze
from .numbers import Numbers, fold


def encode_smallest(tag: str, sections: dict[str, Array]) -> Encoded:
    rows, numbers = sections[tag], Numbers()
    raw = rows.view(np.uint8)
    candidates = [
        Encoded(Codec.RAW, raw.tobytes()),
        Encoded(Codec.ZSTD, squeeze(raw.reshape(-1), np.array([0, raw.size]))),
    ]
    if raw.shape[1] > 1:
        candidates.append(Encoded(Codec.PLANES, squeeze(raw.T.reshape(-1), np.arange(raw.shape[1] + 1) * len(raw))))
    if SECTIONS[tag].compact is Codec.COLUMNS:
        for stream, column in enumerate(rows.T):
            numbers.running(stream, column)
        candidates.append(numbers.encoded(Codec.COLUMNS))
    elif tag == "TRAK":
        _put_tracks(numbers, rows.astype(np.int64))
        candidates.append(numbers.encoded(Codec.TRACKS))
    elif tag == "TIME":
        _put_times(numbers, rows[:, 0].view(np.int32), sections["TLEN"][:, 0])
        candidates.append(numbers.encoded(Codec.TIMES))
    return min(candidates, key=lambda each: len(each.payload))


def encode_boxes(joint_counts: list[int]) -> Encoded:
    numbers = Numbers()
    numbers.put(0, joint_counts)
    return numbers.encoded(Codec.BOXES)


def _put_tracks(numbers: Numbers, rows: Ints) -> None:
    nodes, paths, interpolations, timelines = rows.T
    numbers.running(0, 4 * nodes + paths)
    numbers.put(1, interpolations)
    told = np.diff(np.maximum.accumulate(timelines), prepend=0)
    told *= told.max() == 1  # Timelines that are not numbered in order of first use must all be named.
    named = (told == 0) & (timelines > 0)
    told[named] = 2 + fold(np.diff(timelines[named], prepend=0))
    numbers.put(2, told)


def _put_times(numbers: Numbers, bits: Ints, lengths: Ints) -> None:
    """The bits of floats that are not negative rise with their values; those of -0 come first."""
    distinct, places = np.unique(bits.astype(np.int64), return_inverse=True)
    numbers.put(0, [len(distinct)])
    numbers.running(1, np.diff(distinct, prepend=0))
    starts = offsets_of(lengths)[:-1]
    numbers.put(2, places[starts])
    numbers.put(3, np.delete(np.diff(places, prepend=0) - 1, starts))
