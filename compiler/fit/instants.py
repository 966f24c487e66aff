"""The instants of the clips at which a repair is measured."""

import numpy as np

from ...formats.arrays import run_indices
from ...formats.model import Interpolation, Model, TrackPath
from ...runtime.trial_poses import Instants
from ..vectors import dot

_LONG_GAP = 0.051  # Seconds: just above a frame at 20 a second.
_MOST_STEPS = 16
_FAST_TURN = 0.966  # The dot product of rotations 30° apart, whose arc strays from its chord by 3% of its radius.


def without_long_gaps(keys: Instants) -> Instants:
    """Add instants evenly between those that are far apart, where the largest move may lie."""
    gaps = np.append(np.diff(keys.seconds) * (np.diff(keys.clips) == 0), 0)
    steps = np.ceil(gaps / _LONG_GAP).clip(1, _MOST_STEPS).astype(np.intp)
    steps += (steps > 1) & (steps % 2 == 1)  # So that the middle is among them.
    places = run_indices(np.zeros_like(steps), steps)
    seconds = keys.seconds.repeat(steps) + places * (gaps / steps).repeat(steps)
    return Instants.in_clips(keys.clips.repeat(steps), seconds)


def amid_fast_turns(model: Model) -> Instants:
    """Instants halfway between near keys across which a joint turns far, as a wing or a wheel does."""
    clips = model.clips
    linear = clips.interpolations == Interpolation.LINEAR.value
    tracks = np.flatnonzero(linear & (clips.paths == TrackPath.ROTATION.value))
    gaps = clips.key_counts[tracks] - 1
    values = run_indices(model.value_offsets[tracks], gaps)
    fast = np.abs(dot(clips.rotations[:-1], clips.rotations[1:]))[values] < _FAST_TURN
    keys = run_indices(clips.timeline_offsets[clips.timelines[tracks]], gaps)[fast]
    owners = (clips.track_offsets.searchsorted(tracks, "right") - 1).repeat(gaps)[fast]
    starts, ends = clips.times[keys].astype(np.float64), clips.times[keys + 1]
    middles = Instants.in_clips(owners, (starts + ends) / 2)[ends - starts <= _LONG_GAP]
    middles = middles[np.lexsort((middles.seconds, middles.clips))]
    return middles[(np.diff(middles.clips, prepend=-1) != 0) | (np.diff(middles.seconds, prepend=-1) != 0)]
