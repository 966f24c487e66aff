"""Key times and values, gathered for all tracks at once. Constant tracks are folded to one key."""

from copy import copy
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.findings import Finding, Severity
from ...formats.limits import MAX_KEYS
from ...formats.model import Clips, Interpolation, TrackPath
from ...formats.records import Clip
from ...formats.replacing import replace
from ...native.compiler import key_folding
from ...native.compiler.channel_rules import LONE
from ..errors import OverLimit
from .accessors import Accessors
from .channels import WIDTHS, Channels
from .document import carried
from .nodes import NOTICEABLE, ROUNDING
from .schema import Document

_NON_UNIT = "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION"
_KEY_FAULTS = (
    (key_folding.NOT_FINITE, "ACCESSOR_INVALID_FLOAT", "has NaN or infinite values", Severity.ERROR),
    (key_folding.ZERO_ROTATION, _NON_UNIT, "has a key of length 0, which is no rotation", Severity.ERROR),
    (
        key_folding.LOOSE_ROTATION,
        _NON_UNIT,
        "has keys that are not of unit length, and were normalised",
        Severity.WARNING,
    ),
)


class KeyTimes(NamedTuple):
    """Every timeline of the source, unchecked. A track that is folded or left out still gives its clip its length."""

    channels: Channels  # Those that name a timeline.
    of_channel: Ints
    offsets: Ints
    times: Floats
    stored: Bools  # For each timeline, whether the model has it.

    def report(self, bad: Bools, code: str, words: str, severity: Severity = Severity.ERROR, change: str = "") -> None:
        """A finding for each clip that uses a marked time."""

        def first(row: int) -> str:
            start, stop = self.offsets[self.of_channel[row] : self.of_channel[row] + 2]
            key = int(bad[start:stop].argmax())
            return f"{words}: key {key} is at {self.times[start + key]:g} s"

        if np.count_nonzero(bad):
            self.channels.report(_runs_with(bad, self.offsets)[self.of_channel], code, first, severity, change=change)

    def durations(self, clip_count: int) -> list[float]:
        ends = np.zeros(clip_count, np.float32)
        np.maximum.at(ends, self.channels.clips, self.times.take(self.offsets[1:] - 1).take(self.of_channel))
        return [end + 0.0 for end in ends.tolist()]

    def retime(self, clips: Clips) -> Clips:
        """The clips as they were read, with these times instead."""
        own = self.times[self.stored.repeat(np.diff(self.offsets))]
        records = [
            msgspec.structs.replace(clip, duration=duration)
            for clip, duration in zip(clips.records, self.durations(len(clips)), strict=True)
        ]
        return replace(clips, records=records, times=np.concatenate([own, clips.times[len(own) :]]))


def read_clips(
    document: Document, accessors: Accessors, target_counts: Ints, findings: list[Finding]
) -> tuple[Clips, KeyTimes]:
    channels = Channels(document, accessors, target_counts, findings)
    channels.check_samplers(accessors)
    if (keys := accessors.counts.take(channels.inputs)).sum(dtype=np.float64) > MAX_KEYS:  # Integers could wrap around.
        raise OverLimit("/animations", "keys", sum(keys.tolist()), MAX_KEYS)
    key_times, of_accessor = _read_timelines(channels, accessors)
    channels.check_targets(accessors, target_counts)

    interpolations = channels.interpolations.astype(np.int32)
    cubic = interpolations == Interpolation.CUBICSPLINE.value
    if (lone := channels.marked(LONE)) is not None:
        words = "is cubic with one key, and so is constant"
        channels.report(lone, "ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS", words, Severity.WARNING)
        interpolations[lone] = Interpolation.LINEAR
    values, constant = _read_values(channels, accessors, cubic)
    timelines, lengths, times, (timeline_count, time_count), numbers = key_folding.keep_timelines(
        of_track=of_accessor.take(channels.inputs), constant=constant, offsets=key_times.offsets, times=key_times.times
    )
    durations = key_times.durations(len(document.animations))
    track_counts = np.bincount(channels.clips, minlength=len(durations)).tolist()
    clips = Clips(
        records=[
            Clip(duration, count, clip.name, carried(clip.extras, f"/animations/{index}/extras"))
            for index, (clip, duration, count) in enumerate(
                zip(document.animations, durations, track_counts, strict=True)
            )
        ],
        nodes=channels.nodes.astype(np.int32),
        paths=channels.paths.astype(np.int32),
        interpolations=interpolations,
        timelines=timelines,
        timeline_lengths=lengths[:timeline_count],
        times=times[:time_count],
        translations=values[0],
        rotations=values[1],
        scales=values[2],
        weights=values[3][:, 0],
    )
    return clips, key_times._replace(stored=numbers[:-1] >= 0)


def _runs_with(bad: Bools, offsets: Ints) -> Bools:
    """Whether each run has a bad element."""
    runs: Bools = np.logical_or.reduceat(bad, offsets[:-1])
    return runs


def _read_timelines(channels: Channels, accessors: Accessors) -> tuple[KeyTimes, Ints]:
    """Also returns the timeline of each accessor that is one."""
    used = np.zeros(len(accessors), np.bool_)
    track_inputs = channels.inputs
    used[track_inputs] = True
    inputs, of_accessor = used.nonzero()[0], np.zeros(len(accessors), np.int64)
    of_accessor[inputs] = np.arange(len(inputs))
    times, offsets = accessors.gather(inputs, "/animations")
    if np.count_nonzero(accessors.bounded.take(inputs)) < len(inputs):
        code, words = "ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS", "has times without a min and max"
        channels.report(accessors.bounded[track_inputs] == 0, code, words, Severity.WARNING)
    return KeyTimes(copy(channels), of_accessor.take(track_inputs), offsets, times, used[inputs]), of_accessor


def _read_values(channels: Channels, accessors: Accessors, cubic: Bools) -> tuple[list[Floats], Bools]:
    """Return the rows of each path, and which tracks were folded to one key."""
    values, offsets = accessors.gather(channels.outputs, "/animations")
    kept, spans, marks, all_marks = key_folding.fold_keys(
        values=values,
        offsets=offsets,
        key_counts=accessors.counts.take(channels.inputs),
        paths=channels.paths,
        cubic=cubic,
        rounding=ROUNDING,
        noticeable=NOTICEABLE,
    )
    if all_marks & ~key_folding.CONSTANT:
        for path in TrackPath:
            for mark, code, words, severity in _KEY_FAULTS:
                channels.report((marks & mark != 0) & (channels.paths == path.value), code, words, severity)
    rows = [kept[start:stop].reshape(-1, width) for (start, stop), width in zip(spans.tolist(), WIDTHS, strict=True)]
    return rows, marks & key_folding.CONSTANT != 0
