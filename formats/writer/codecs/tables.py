"""The smallest lossless encoding of a section, for when size matters more than time."""

from collections.abc import Mapping

import numpy as np

from ....native.writer.blocks import block_ends
from ...arrays import Array, Ints, offsets_of
from ...layout import SECTIONS, Codec
from .exact import Encoded
from .frames import squeeze
from .numbers import Numbers, differences, fold

_JOINT_COUNTS = 0  # The stream of BOXES.
_CHANNELS, _INTERPOLATIONS, _TIMELINES = range(3)  # Streams of TRACKS.
_FIRST_TIMELINE, _NEW_TIMELINE, _NAMED_TIMELINES = range(3)
_TIME_COUNT, _TIME_GAPS, _FIRST_KEYS, _KEY_GAPS = range(4)  # Streams of TIMES.
_FEWEST_SQUEEZED = 25  # Bytes. A frame's headers alone take about 16.
_UNRIVALLED = frozenset({"NODE", "PRIM", "DRAW", "JOIN", "TRAK", "TIME"})  # Plain zstd does not beat their own codec.


def encode_smallest(tag: str, sections: Mapping[str, Array]) -> Encoded:
    rows = sections[tag]
    raw = rows.view(np.uint8)
    candidates = [Encoded(Codec.RAW, raw.tobytes())]
    if raw.size < _FEWEST_SQUEEZED:
        return candidates[0]
    match SECTIONS[tag].compact if tag in SECTIONS else None:
        case Codec.COLUMNS:
            candidates.append(_encode_columns(rows))
        case Codec.TRACKS:
            candidates.append(_encode_tracks(rows.astype(np.int64)))
        case Codec.TIMES:
            candidates.append(_encode_times(rows[:, 0].view(np.int32), sections["TLEN"][:, 0]))
    if tag not in _UNRIVALLED:
        candidates.append(Encoded(Codec.ZSTD, squeeze(raw.reshape(-1), [raw.size])))
        if raw.shape[1] > 1:
            planes = raw.T.flatten()
            ends = block_ends(planes, np.arange(0, raw.size + 1, len(raw)))
            candidates.append(Encoded(Codec.PLANES, squeeze(planes, ends)))
    return min(candidates, key=lambda each: len(each.payload))


def encode_boxes(joint_counts: list[int]) -> Encoded:
    numbers = Numbers()
    numbers.put(_JOINT_COUNTS, joint_counts)
    return numbers.encoded(Codec.BOXES)


def _encode_columns(rows: Ints) -> Encoded:
    numbers = Numbers()
    numbers.running(np.arange(rows.shape[1])[:, None], rows.T)
    return numbers.encoded(Codec.COLUMNS)


def _encode_tracks(rows: Ints) -> Encoded:
    nodes, paths, interpolations, timelines = rows.T
    numbers = Numbers()
    numbers.running(_CHANNELS, 4 * nodes + paths)
    numbers.put(_INTERPOLATIONS, interpolations)
    rises = differences(np.maximum.accumulate(timelines))
    new = (rises == 1) & (rises.max() == 1)  # Timelines that are not numbered in order of first use are all named.
    named = ~new & (timelines > 0)
    told = np.where(new, _NEW_TIMELINE, _FIRST_TIMELINE)
    told[named] = _NAMED_TIMELINES + fold(differences(timelines[named]))
    numbers.put(_TIMELINES, told)
    return numbers.encoded(Codec.TRACKS)


def _encode_times(bits: Ints, lengths: Ints) -> Encoded:
    """The bits of floats that are not negative rise with their values; those of -0 come first."""
    distinct, places = np.unique(bits, return_inverse=True)
    starts = offsets_of(lengths)[:-1]
    numbers = Numbers()
    numbers.put(_TIME_COUNT, [len(distinct)])
    numbers.running(_TIME_GAPS, differences(distinct))
    numbers.put(_FIRST_KEYS, places[starts])
    numbers.put(_KEY_GAPS, np.delete(differences(places) - 1, starts))
    return numbers.encoded(Codec.TIMES)
