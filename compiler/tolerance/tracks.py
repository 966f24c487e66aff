"""Rounds all tracks of a model to given allowances, and builds its clips anew."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints, offsets_of, run_indices
from ...formats.layout import KEY_SECTIONS
from ...formats.model import Clips, Interpolation, Model, Nodes, TrackPath
from ...formats.writer.codecs.exact import Encoded
from ...native.compiler.equal_rows import first_equal_rows
from ...native.writer.splits import first_use
from .lanes import Lanes, RoundedLanes
from .reach import Reach


class RoundedTracks(NamedTuple):
    clips: Clips
    paths: dict[TrackPath, RoundedLanes]

    def bits(self) -> Floats:
        """A rough cost of each track."""
        costs = np.zeros(len(self.clips.nodes))
        for lanes in self.paths.values():
            costs += np.bincount(lanes.tracks, lanes.curves.bits(), len(costs))
        return costs

    def encoded(self) -> dict[str, Encoded]:
        return {KEY_SECTIONS[path]: lanes.curves.encoded() for path, lanes in self.paths.items()}


class Tracks:
    def __init__(self, model: Model, reach: Reach, least_allowance: float) -> None:
        self._clips = clips = model.clips
        self.owners: Ints = np.arange(len(clips)).repeat(np.diff(clips.track_offsets))
        self._lanes = [
            Lanes(model, TrackPath(path), reach, least_allowance) for path in np.unique(clips.paths).tolist()
        ]

    def moving_values(self, allowance: float) -> Floats:
        """For each track, about how many numbers it takes."""
        counts = np.zeros(len(self.owners))
        for lanes in self._lanes:
            counts += np.bincount(lanes.tracks, lanes.moving_values(allowance), len(counts))
        return counts

    def rounded(self, nodes: Nodes, allowances: Floats, constant_allowances: Floats) -> RoundedTracks:
        """`nodes` holds the rest values as they decode."""
        clips = self._clips
        rests = (nodes.translations, nodes.rotations, nodes.scales, nodes.morph_weights[:, None])
        values = [clips.values(path) for path in TrackPath]
        counts, starts = np.zeros(len(self.owners), np.int64), np.zeros(len(self.owners), np.int64)
        paths, times = {}, np.zeros(1, np.float32)
        for lanes in self._lanes:
            rest = rests[lanes.path].T.astype(np.float64)
            paths[lanes.path] = done = lanes.rounded(allowances, constant_allowances, rest)
            values[lanes.path] = done.rows[:, 0] if lanes.path == TrackPath.WEIGHTS else done.rows
            counts[lanes.tracks], starts[lanes.tracks] = done.counts, len(times) + offsets_of(done.counts)[:-1]
            times = np.concatenate([times, done.times], dtype=np.float32)
        if not paths:
            return RoundedTracks(clips, paths)
        folded = (counts == 1) & (clips.interpolations == Interpolation.CUBICSPLINE.value)
        interpolations = np.where(folded, Interpolation.LINEAR.value, clips.interpolations).astype(np.int32)
        timelines, lengths, times = _share_timelines(times, np.where(counts == 1, 0, starts), counts)
        rounded = Clips(clips.records, clips.nodes, clips.paths, interpolations, timelines, lengths, times, *values)
        return RoundedTracks(rounded, paths)


def _share_timelines(times: Floats, starts: Ints, counts: Ints) -> tuple[Ints, Ints, Floats]:
    """Each track's timeline, their lengths and their times. That of the constant tracks comes first."""
    names = np.arange(len(counts))
    for length in np.unique(counts).tolist():
        tracks = np.flatnonzero(counts == length)
        names[tracks] = tracks[first_equal_rows([times[starts[tracks, None] + np.arange(length)]])]
    leader = names[counts.argmin()]
    timelines, firsts = first_use(np.append(leader, names))
    examples = np.append(leader, names)[firsts]
    lengths = counts[examples]
    return timelines[1:].astype(np.int32), lengths.astype(np.int32), times[run_indices(starts[examples], lengths)]
