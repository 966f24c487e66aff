"""Puts tables of clips together."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats.arrays import Floats, Ints, offsets_of
from ...formats.edit import select_clips
from ...formats.model import Clips, Interpolation, Model, TrackPath
from ...formats.records import Clip
from ...formats.replacing import replace


class Keys(NamedTuple):
    """Linear tracks of one path that share their times."""

    path: TrackPath
    nodes: Ints
    times: Floats
    values: Floats  # (nodes, times, components)


def clips_of(groups: Sequence[Sequence[Keys]]) -> Clips:
    """From the keys of each clip. The records tell only how many tracks each has."""
    groups = [[keys for keys in clip if len(keys.nodes)] for clip in groups]
    flat = [keys for clip in groups for keys in clip]
    counts = [len(keys.nodes) for keys in flat]
    timelines = {
        times: at for at, times in enumerate(dict.fromkeys(keys.times.astype(np.float32).tobytes() for keys in flat))
    }
    values = [
        np.concatenate(
            [np.zeros((0, width)), *(keys.values.reshape(-1, width) for keys in flat if keys.path == path)],
            dtype=np.float32,
        )
        for path, width in zip(TrackPath, (3, 4, 3), strict=False)
    ]
    return Clips(
        [Clip(0, sum(len(keys.nodes) for keys in clip)) for clip in groups],
        np.concatenate([np.zeros(0, np.int32), *(keys.nodes for keys in flat)], dtype=np.int32),
        np.array([keys.path for keys in flat], np.int32).repeat(counts),
        np.full(sum(counts), Interpolation.LINEAR, np.int32),
        np.array([timelines[keys.times.astype(np.float32).tobytes()] for keys in flat], np.int32).repeat(counts),
        np.array([len(times) // 4 for times in timelines], np.int32),
        np.frombuffer(b"".join(timelines), np.float32),
        values[0],
        values[1],
        values[2],
        np.zeros(0, np.float32),
    )


def joined(tables: Sequence[Clips]) -> Clips:
    """The clips of each table in turn."""
    firsts = offsets_of([len(table.timeline_lengths) for table in tables]).tolist()
    columns = ("nodes", "paths", "interpolations", "timeline_lengths", "times", "translations", "rotations", "scales")
    return Clips(
        records=[record for table in tables for record in table.records],
        timelines=np.concatenate([table.timelines + first for table, first in zip(tables, firsts, strict=False)]),
        **{name: np.concatenate([getattr(table, name) for table in tables]) for name in (*columns, "weights")},
    )


def overlaid(model: Model, records: Sequence[Clip], tables: Sequence[Clips]) -> Clips:
    """One clip for each record, with the tracks that all the tables have for it. They move the model's nodes."""
    table = joined(tables)
    order = np.arange(len(table)).reshape(len(tables), -1).T.ravel()
    table = select_clips(replace(model, clips=table), order).model.clips
    counts = np.diff(table.track_offsets[:: len(tables)]).tolist()
    counted = [msgspec.structs.replace(clip, track_count=count) for clip, count in zip(records, counts, strict=True)]
    return replace(table, records=counted)
