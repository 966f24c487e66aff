"""Key times and values, gathered for all tracks at once. Constant tracks are folded to one key."""

from typing import NamedTuple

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

REPEATED_TIMES = "ACCESSOR_ANIMATION_INPUT_NON_INCREASING"
_NON_UNIT = "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION"


class _Timelines(NamedTuple):
    of_accessor: Ints
    offsets: Ints
    times: Floats


def read_clips(
    document: Document, accessors: Accessors, target_counts: Ints, findings: list[Finding], *, part_repeated_times: bool
) -> Clips:
    channels = Channels(document, findings)
    channels.check_samplers(accessors)
    if (keys := sum(accessors.counts[channels.inputs].tolist())) > MAX_KEYS:
        raise OverLimit("/animations", "keys", keys, MAX_KEYS)
    timelines = _read_timelines(channels, accessors, part_repeated_times)
    # A channel that is left out still gives its clip its length.
    durations = np.zeros(len(document.animations), np.float32)
    np.maximum.at(
        durations, channels.clips, timelines.times[timelines.offsets[timelines.of_accessor[channels.inputs] + 1] - 1]
    )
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
    lengths, times = np.append(np.diff(timelines.offsets), 1), np.append(timelines.times, np.float32(0))
    chosen = np.where(constant, len(lengths) - 1, timelines.of_accessor[channels.inputs])
    kept = np.bincount(chosen, minlength=len(lengths)) > 0
    track_counts = np.bincount(channels.clips, minlength=len(durations)).tolist()
    return Clips(
        records=[
            Clip(duration + 0.0, count, clip.name, carried(clip.extras, f"/animations/{index}/extras"))
            for index, (clip, duration, count) in enumerate(
                zip(document.animations, durations.tolist(), track_counts, strict=True)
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


def _runs_with(bad: Bools, offsets: Ints) -> Bools:
    """Whether each run has a bad element."""
    runs: Bools = np.logical_or.reduceat(bad, offsets[:-1])
    return runs


def _read_timelines(channels: Channels, accessors: Accessors, part_repeated_times: bool) -> _Timelines:
    used = np.zeros(len(accessors), np.bool_)
    track_inputs = channels.inputs
    used[track_inputs] = True
    inputs, of_accessor = np.flatnonzero(used), used.cumsum() - 1
    offsets = offsets_of(accessors.counts[inputs])
    times = accessors.gather(inputs, 1, "/animations")[:, 0]
    of_track = of_accessor[track_inputs]
    steps = np.ones(len(times), np.float32)
    np.subtract(times[1:], times[:-1], out=steps[1:])
    steps[offsets[:-1]] = 1

    def report(bad: Bools, code: str, words: str, severity: Severity = Severity.ERROR) -> None:
        def first(row: int) -> str:
            start, stop = offsets[of_track[row] : of_track[row] + 2]
            key = int(bad[start:stop].argmax())
            return f"{words}: key {key} is at {times[start + key]:g} s"

        if np.count_nonzero(bad):
            channels.report(_runs_with(bad, offsets)[of_track], code, first, severity)

    report(~np.isfinite(times), "ACCESSOR_INVALID_FLOAT", "has a time that is not finite")
    report(times < 0, "ACCESSOR_ANIMATION_INPUT_NEGATIVE", "starts before 0")
    report(steps < 0 if part_repeated_times else steps <= 0, REPEATED_TIMES, "has times that do not rise")
    if part_repeated_times and (steps == 0).any() and steps.min() >= 0 and times.min() >= 0:
        report(steps == 0, REPEATED_TIMES, "repeats a time, which is moved on by the least step", Severity.WARNING)
        # The bits of positive floats count up as the floats do; the timeline's number keeps timelines apart.
        ramp = np.arange(len(times)) - (np.arange(len(inputs)) << 32).repeat(np.diff(offsets))
        times = (np.maximum.accumulate(np.abs(times).view(np.int32) - ramp) + ramp).astype(np.int32).view(np.float32)
    unbounded = [
        at for at in inputs.tolist() if not (len(accessors.records[at].min) and len(accessors.records[at].max))
    ]
    if unbounded:
        code, words = "ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS", "has times without a min and max"
        channels.report(np.isin(channels.inputs, unbounded), code, words, Severity.WARNING)
    return _Timelines(of_accessor, offsets, times)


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
