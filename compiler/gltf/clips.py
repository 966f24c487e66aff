"""Key times and values, gathered for all tracks at once. Constant tracks are folded to one key."""

from copy import copy
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from ...formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ...formats.findings import Finding, Severity
from ...formats.limits import MAX_KEYS
from ...formats.model import Clips, Interpolation, TrackPath
from ...formats.records import Clip
from ..errors import OverLimit
from ..vectors import dot, normalized
from .accessors import Accessors
from .channels import WIDTHS, Channels
from .document import carried
from .nodes import NOTICEABLE, ROUNDING
from .schema import Document

_NON_UNIT = "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION"


class KeyTimes(NamedTuple):
    """Every timeline of the source, unchecked. A track that is folded or left out still gives its clip its length."""

    channels: Channels  # Those that name a timeline.
    of_channel: Ints
    offsets: Ints
    times: Floats
    stored: Bools  # For each timeline, whether the model has it.

    def report(self, bad: Bools, code: str, words: str, severity: Severity = Severity.ERROR) -> None:
        """A finding for each clip that uses a marked time."""

        def first(row: int) -> str:
            start, stop = self.offsets[self.of_channel[row] : self.of_channel[row] + 2]
            key = int(bad[start:stop].argmax())
            return f"{words}: key {key} is at {self.times[start + key]:g} s"

        if np.count_nonzero(bad):
            self.channels.report(_runs_with(bad, self.offsets)[self.of_channel], code, first, severity)

    def durations(self, clip_count: int) -> list[float]:
        ends = np.zeros(clip_count, np.float32)
        np.maximum.at(ends, self.channels.clips, self.times[self.offsets[self.of_channel + 1] - 1])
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
    channels = Channels(document, findings)
    channels.check_samplers(accessors)
    if (keys := sum(accessors.counts[channels.inputs].tolist())) > MAX_KEYS:
        raise OverLimit("/animations", "keys", keys, MAX_KEYS)
    key_times, of_accessor = _read_timelines(channels, accessors)
    channels.check_targets(accessors, target_counts)

    interpolations = channels.interpolations.astype(np.int32)
    cubic = interpolations == Interpolation.CUBICSPLINE.value
    lone = cubic & (accessors.counts[channels.inputs] == 1)
    words = "is cubic with one key, and so is constant"
    channels.report(lone, "ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS", words, Severity.WARNING)
    interpolations[lone] = Interpolation.LINEAR
    constant = np.zeros(len(cubic), np.bool_)
    values = [_read_values(channels, accessors, path, target_counts, cubic, lone, constant) for path in TrackPath]

    # Constant tracks share one more timeline, with a single key at 0.
    lengths, times = np.append(np.diff(key_times.offsets), 1), np.append(key_times.times, np.float32(0))
    chosen = np.where(constant, len(lengths) - 1, of_accessor[channels.inputs])
    kept = np.bincount(chosen, minlength=len(lengths)) > 0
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
        timelines=(kept.cumsum(dtype=np.int32) - 1)[chosen],
        timeline_lengths=lengths[kept].astype(np.int32),
        times=times[kept.repeat(lengths)],
        translations=values[0],
        rotations=values[1],
        scales=values[2],
        weights=values[3][:, 0],
    )
    return clips, key_times._replace(stored=kept[:-1])


def _runs_with(bad: Bools, offsets: Ints) -> Bools:
    """Whether each run has a bad element."""
    runs: Bools = np.logical_or.reduceat(bad, offsets[:-1])
    return runs


def _read_timelines(channels: Channels, accessors: Accessors) -> tuple[KeyTimes, Ints]:
    """Also returns the timeline of each accessor that is one."""
    used = np.zeros(len(accessors), np.bool_)
    track_inputs = channels.inputs
    used[track_inputs] = True
    inputs, of_accessor = np.flatnonzero(used), used.cumsum() - 1
    offsets = offsets_of(accessors.counts[inputs])
    times = accessors.gather(inputs, 1, "/animations")[:, 0]
    unbounded = [
        at for at in inputs.tolist() if not (len(accessors.records[at].min) and len(accessors.records[at].max))
    ]
    if unbounded:
        code, words = "ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS", "has times without a min and max"
        channels.report(np.isin(channels.inputs, unbounded), code, words, Severity.WARNING)
    return KeyTimes(copy(channels), of_accessor[track_inputs], offsets, times, used[inputs]), of_accessor


def _read_values(
    channels: Channels,
    accessors: Accessors,
    path: TrackPath,
    target_counts: Ints,
    cubic: Bools,
    lone: Bools,
    constant: Bools,
) -> Floats:
    """Return the rows of every track of one path, and mark in `constant` the tracks that were folded."""
    tracks, width = np.flatnonzero(channels.paths == path.value), int(WIDTHS[path])
    if not tracks.size:
        return np.zeros((0, width), np.float32)

    def report(bad_runs: Bools, code: str, words: str, severity: Severity = Severity.ERROR) -> None:
        bad = np.zeros(len(constant), np.bool_)
        bad[tracks] = bad_runs
        channels.report(bad, code, words, severity)

    outputs = channels.outputs[tracks]
    values, counts = accessors.gather(outputs, width, "/animations"), accessors.counts[outputs]
    offsets, flat = offsets_of(counts), values.reshape(-1)
    if not np.isfinite(flat).all():
        report(_runs_with(~np.isfinite(flat), offsets * width), "ACCESSOR_INVALID_FLOAT", "has NaN or infinite values")
    if path is TrackPath.WEIGHTS:
        key_rows = target_counts[channels.nodes[tracks]]
        earlier = np.arange(len(flat)) - key_rows.repeat(counts)
        changes = (flat != flat[earlier]) & (earlier >= offsets[:-1].repeat(counts))
    else:
        key_rows = np.ones(len(tracks), np.int64)
        changes = np.empty(len(flat), np.bool_)
        np.not_equal(flat[width:], flat[:-width], out=changes[width:])
        changes.reshape(-1, width)[offsets[:-1]] = False
    folded = constant[tracks] = ~(_runs_with(changes, offsets * width) | cubic[tracks]) | lone[tracks]
    if folded.any():
        counts = np.where(folded, key_rows, counts)
        values = values.take(run_indices(offsets[:-1] + key_rows * lone[tracks], counts), axis=0)
        offsets = offsets_of(counts)
    if path is TrackPath.ROTATION:
        squares = dot(values, values)
        if (splines := cubic[tracks] & ~folded).any():
            rows = run_indices(offsets[:-1][splines], counts[splines])
            squares[rows[0::3]] = squares[rows[2::3]] = 1  # Tangents have any length.
        if (off := np.flatnonzero(np.abs(squares - 1) > ROUNDING)).size:
            values[off] = normalized(values[off].astype(np.float64))
            empty = np.zeros(len(values), np.bool_)
            empty[off] = ~values[off].any(axis=1)
            report(_runs_with(empty, offsets), _NON_UNIT, "has a key of length 0, which is no rotation")
            loose = _runs_with((np.abs(squares - 1) > NOTICEABLE) & ~empty, offsets)
            report(loose, _NON_UNIT, "has keys that are not of unit length, and were normalised", Severity.WARNING)
    return values
