"""Index tables that let one array operation serve every track of many clips.

A *lane* is one animated value: a node's translation, rotation or scale, or one of its morph weights. Values are held
component first, as (components, ...), so that arithmetic runs along long rows.
"""

from typing import NamedTuple

import numpy as np

from ..formats.arrays import Array, Floats, Ints, offsets_of, run_indices
from ..formats.model import Interpolation, Model, TrackPath

_CONSTANT = len(Interpolation)  # The kind of a lane with one key, whatever its interpolation.
_NO_SPAN = 1e-100  # Seconds: less than any gap between float32 keys, and safe to divide by.


class Lanes(NamedTuple):
    """Lanes of one path and one interpolation."""

    path: int
    interpolation: int
    slots: Ints  # Where each one's result goes.
    clocks: Ints  # Which clock it follows.
    rows: Ints  # Its first row of values.
    strides: Ints  # Rows from one value or tangent to the next.


class Clocks(NamedTuple):
    """One row for each timeline that a clip uses. Tracks that share a timeline share the search for a key."""

    owners: Ints  # Its clip, or that clip's place in a plan.
    timelines: Ints
    firsts: Ints  # The first key, in `Clips.times`.
    lasts: Ints


class Plan(NamedTuple):
    """What it takes to evaluate a list of clips side by side, at any times."""

    bases: tuple[Floats, ...]  # For each path, (components, 1, clips × slots): rest values and constant tracks.
    clocks: Clocks
    groups: list[Lanes]


class Segments(NamedTuple):
    """Where each clock stands. Every array is (times, clocks)."""

    keys: Ints  # The key at or before the time, counted within the timeline.
    next_keys: Ints  # The same key before the first and from the last one on, where a track holds its value.
    fractions: Floats  # From that key to the next.
    spans: Floats  # Seconds from that key to the next; all but zero where the value is held.


def pairs(major: Array, minor: Array) -> Array:
    """Complex numbers sort by real and then imaginary part, so one search or sort serves many lists."""
    joined = np.empty(minor.shape, np.complex128)
    joined.real, joined.imag = major, minor
    return joined


def unit(quaternions: Floats) -> Floats:
    normalised: Floats = quaternions / np.sqrt(np.einsum("i...,i...->...", quaternions, quaternions))
    return normalised


def _by_component(values: Floats) -> Floats:
    return np.ascontiguousarray(np.atleast_2d(values.T), np.float64)


class TrackTables:
    def __init__(self, model: Model) -> None:
        clips, nodes = model.clips, model.nodes
        self.values = tuple(_by_component(clips.values(path)) for path in TrackPath)
        self.rest = (
            _by_component(nodes.translations),
            unit(_by_component(nodes.rotations)),
            _by_component(nodes.scales),
            _by_component(nodes.morph_weights),
        )
        self.times = clips.times.astype(np.float64)
        timeline_count = len(clips.timeline_lengths)
        self._sorted_keys = pairs(np.repeat(np.arange(timeline_count), clips.timeline_lengths), self.times)

        track_clips = np.repeat(np.arange(len(clips)), np.diff(clips.track_offsets))
        moving = clips.key_counts > 1
        uses, places = np.unique(track_clips[moving] * timeline_count + clips.timelines[moving], return_inverse=True)
        owners, timelines = np.divmod(uses, max(timeline_count, 1))
        starts = clips.timeline_offsets
        self.clocks = Clocks(owners, timelines, starts[timelines], starts[timelines + 1] - 1)
        self._clock_offsets = offsets_of(np.bincount(owners, minlength=len(clips)))
        track_clocks = np.zeros(len(moving), np.intp)
        track_clocks[moving] = places - self._clock_offsets[track_clips[moving]]

        self._groups: list[tuple[Lanes, Ints]] = []  # Each with the place where every clip's lanes start.
        kinds = np.where(moving, clips.interpolations, _CONSTANT) * len(TrackPath) + clips.paths
        for code in np.flatnonzero(np.bincount(kinds)).tolist():
            kind, path = divmod(code, len(TrackPath))
            tracks = np.flatnonzero(kinds == code)
            slots: Ints = clips.nodes[tracks]
            widths: Ints = np.ones(len(tracks), np.intp)
            if path == TrackPath.WEIGHTS:
                slots, widths = model.morph_weight_offsets[slots], model.target_counts[slots]
            rows = model.value_offsets[tracks]
            if kind == _CONSTANT:
                rows = rows + widths * (clips.interpolations[tracks] == Interpolation.CUBICSPLINE)
            tracks = np.repeat(tracks, widths)
            slots, rows = run_indices(slots, widths), run_indices(rows, widths)
            lanes = Lanes(path, kind, slots, track_clocks[tracks], rows, np.repeat(widths, widths))
            self._groups.append((lanes, offsets_of(np.bincount(track_clips[tracks], minlength=len(clips)))))

    def plan(self, clips: Ints) -> Plan:
        used, owners = _select(self._clock_offsets, clips)
        clocks = Clocks(owners, *(column[used] for column in self.clocks[1:]))
        first_clocks = np.searchsorted(owners, np.arange(len(clips)))
        bases = [np.tile(rest, len(clips)) for rest in self.rest]
        groups = []
        for lanes, offsets in self._groups:
            chosen, owners = _select(offsets, clips)
            slots = lanes.slots[chosen] + owners * self.rest[lanes.path].shape[1]
            if lanes.interpolation == _CONSTANT:
                values = self.values[lanes.path].take(lanes.rows[chosen], 1)
                bases[lanes.path][:, slots] = unit(values) if lanes.path == TrackPath.ROTATION else values
            elif chosen.size:
                followed = lanes.clocks[chosen] + first_clocks[owners]
                groups.append(Lanes(*lanes[:2], slots, followed, lanes.rows[chosen], lanes.strides[chosen]))
        return Plan(tuple(base[:, None] for base in bases), clocks, groups)

    def locate(self, clocks: Clocks, seconds: Floats) -> Segments:
        """`seconds` is (times, clips of the plan)."""
        now = seconds.take(clocks.owners, 1)
        following = self._sorted_keys.searchsorted(pairs(clocks.timelines, now), "right")
        before, after = np.maximum(following - 1, clocks.firsts), np.minimum(following, clocks.lasts)
        starts, ends = self.times.take(before), self.times.take(after)
        spans = np.maximum(ends - starts, _NO_SPAN)
        elapsed = np.minimum(np.maximum(now, starts), ends) - starts
        return Segments(before - clocks.firsts, after - clocks.firsts, elapsed / spans, spans)


def _select(offsets: Ints, clips: Ints) -> tuple[Ints, Ints]:
    """The rows of the given clips in a table grouped by clip, and for each row its place in `clips`."""
    starts = offsets[clips]
    counts = offsets[clips + 1] - starts
    return run_indices(starts, counts), np.repeat(np.arange(len(clips)), counts)
