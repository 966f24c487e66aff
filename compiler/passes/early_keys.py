"""Cuts tracks at 0 s. From there on they play as they did, as they do in three.js."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.edit import Track, put_tracks
from ...formats.model import Interpolation, Model, TrackPath
from ..curves import hermite, slerp
from ..vectors import dot, normalized

# A stored rotation key has unit length, and a cubic between two such keys has not. So the part of it that stays is
# followed by shorter cubics, as many as it takes to be within float32 rounding of it.
_PIECES = (4, 16, 64, 256, 1_024)
_ROUNDING = 2e-7


class AlikeTracks(NamedTuple):
    """Tracks that share their times, path, interpolation and width."""

    tracks: list[int]
    path: int
    kind: int
    times: Floats
    keys: Floats  # (times, 1 or 3 parts, tracks, width)


def alike_tracks(model: Model, chosen: Ints) -> Iterator[AlikeTracks]:
    clips = model.clips
    alike: dict[tuple[int, ...], list[int]] = {}
    traits = np.column_stack([clips.timelines, clips.paths, clips.interpolations, model.value_counts])[chosen]
    for track, trait in zip(chosen.tolist(), traits.tolist(), strict=True):
        alike.setdefault(tuple(trait), []).append(track)
    for (timeline, path, kind, rows), tracks in alike.items():
        times = clips.times[slice(*clips.timeline_offsets[timeline : timeline + 2])].astype(np.float64)
        values = clips.values(path)[model.value_offsets[tracks, None] + np.arange(rows)].astype(np.float64)
        parts = 3 if kind == Interpolation.CUBICSPLINE else 1
        keys = values.reshape(len(tracks), len(times), parts, -1).transpose(1, 2, 0, 3)
        yield AlikeTracks(tracks, path, kind, times, keys)


def without_early_keys(model: Model) -> Model:
    """The times of every timeline must rise."""
    clips = model.clips
    early = np.flatnonzero(clips.times[clips.timeline_offsets[clips.timelines]] < 0)
    owners, cut = np.arange(len(clips)).repeat(np.diff(clips.track_offsets)), []
    for tracks, path, kind, stored, keys in alike_tracks(model, early):
        times, keys = from_zero(stored, keys, kind, path == TrackPath.ROTATION)
        if len(times) == 1 and kind == Interpolation.CUBICSPLINE:
            kind, keys = Interpolation.LINEAR, keys[:, 1:2]
        for at, track in enumerate(tracks):
            cut.append(Track(owners[track], clips.nodes[track], path, kind, times, keys[:, :, at]))
    return put_tracks(model, cut)


def from_zero(times: Floats, keys: Floats, kind: int, is_rotation: bool) -> tuple[Floats, Floats]:
    """`keys` is (times, 1 or 3 parts, tracks, width)."""
    last = int(times.searchsorted(0, "right")) - 1  # The last key that is not after 0 s.
    times, keys = times[last:], keys[last:].copy()
    if times[0] < 0 and len(times) > 1:
        span = times[1] - times[0]
        share = -times[0] / span
        if kind == Interpolation.LINEAR:
            keys[0] = slerp(keys[0], keys[1], share) if is_rotation else keys[0] + share * (keys[1] - keys[0])
        elif kind == Interpolation.CUBICSPLINE and is_rotation:
            return _cubic_rotation_from_zero(times, keys)
        elif kind == Interpolation.CUBICSPLINE:
            value, slope = hermite(keys[0], keys[1], span, share)
            keys[0] = slope, value, slope
    return np.append(0, times[1:]), keys


def _cubic_rotation_from_zero(times: Floats, keys: Floats) -> tuple[Floats, Floats]:
    for count in _PIECES:
        ends = np.unique(np.linspace(0, times[1], count + 1).astype(np.float32)).astype(np.float64)
        pieces, spans = _unit_keys(times, keys, ends), np.diff(ends)
        middles, _ = hermite(pieces[:, :-1], pieces[:, 1:], spans[:, None, None], 0.5)
        if np.abs(normalized(middles) - _unit_keys(times, keys, ends[:-1] + spans / 2)[1]).max() <= _ROUNDING:
            break
    keys[1, 0] = pieces[0, -1]
    return np.append(ends[:-1], times[1:]), np.concatenate([pieces[:, :-1].swapaxes(0, 1), keys[1:]])


def _unit_keys(times: Floats, keys: Floats, seconds: Floats) -> Floats:
    """(3 parts, seconds, tracks, 4): keys on the first cubic, once that is scaled to unit length."""
    span = times[1] - times[0]
    values, slopes = hermite(keys[0], keys[1], span, (seconds[:, None, None] - times[0]) / span)
    units, lengths = normalized(values), np.sqrt(dot(values, values))[..., None]
    slopes = (slopes - units * dot(units, slopes)[..., None]) / np.where(lengths > 0, lengths, 1)
    units = np.where(lengths > 0, units, keys[0, 1])  # A cubic can pass through zero, where it has no direction.
    return np.stack([slopes, units, slopes])
