"""The instants at which clips are checked, and two versions of a model posed at them.

Between two keys of the exact model, the error of a vertex is a smooth curve. Each gap is cut into panels short enough
for that curve to stay near the parabola through a panel's ends and middle. See docs/tolerance.md.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, run_indices
from ...formats.model import Interpolation, Model
from ...runtime import trial_poses
from ...runtime.animator import Animator, Locals
from ...runtime.trial_poses import Sampler
from .tree import path_sums

MARGIN = 0.025  # The share of the tolerance that is kept back: for what a parabola misses, and for float32 players.
_MISSED = 0.02
_REMAINDER = 0.00802  # 1 / (72 √3): the most by which that parabola misses, over the third derivative.
_TERMS = 4.0  # The errors of a chain's joints, added without cancelling, in tolerances.
_CUBIC_TURN = 2.0  # Radians that count for the curve of a cubic track's own error.
_MOST_PANELS = 64  # A gap that needs more is halved.
_MOST_HALVINGS = 30
_MOST_EXTRA_MATRICES = 20_000_000  # Panels times nodes, in the halves.


class TooFastError(Exception):
    """The clips turn so far between their keys that following them would take too long."""


class Instants(NamedTuple):
    """In order of clip and time."""

    clips: Ints
    seconds: Floats
    middles: Bools  # The middle of a panel, whose ends are the instants on either side.

    def take(self, rows: Ints | Bools | slice) -> "Instants":
        return Instants(self.clips[rows], self.seconds[rows], self.middles[rows])


class Posed(NamedTuple):
    worlds: Floats  # (poses, nodes, 4, 4)
    morph_weights: Floats  # (poses, weights)


def keys_of(model: Model, animator: Animator) -> Instants:
    clips, seconds = animator.curves.key_instants()
    return Instants(clips, seconds, np.zeros(len(clips), np.bool_))


def panels_of(model: Model, animator: Animator, keys: Instants, shifts: Floats) -> Instants:
    """The keys and the panels between them. `shifts` says, for each node, how many radians a unit of its
    translation counts for: it changes the lever of the joints above. Raises TooFastError.
    """
    keys, panels = _halved(model, animator, keys, shifts)
    gaps = np.flatnonzero(panels)
    clips, starts, ends, panels = keys.clips[gaps], keys.seconds[gaps], keys.seconds[gaps + 1], panels[gaps]

    # A STEP track jumps at a key, so there the last panel ends just before it.
    counts = 2 * panels - 1 + _clips_with(model, Interpolation.STEP)[clips]
    halves, owners = run_indices(np.ones_like(counts), counts), np.arange(len(gaps)).repeat(counts)
    seconds = starts[owners] + (ends - starts)[owners] * (halves / (2 * panels[owners]))
    seconds = np.minimum(seconds, np.nextafter(ends, 0)[owners])
    between = Instants(clips[owners], seconds, halves % 2 == 1)
    return Instants._make(np.insert(old, gaps[owners] + 1, new) for old, new in zip(keys, between, strict=True))


def batches(instants: Instants, size: int) -> Iterator[Instants]:
    """Parts that hold whole panels."""
    start, count = 0, len(instants.clips)
    while start < count:
        stop = min(start + max(size, 2), count)
        stop += int(instants.middles[stop - 1])
        yield instants.take(slice(start, stop))
        start = stop - int(stop < count and instants.middles[stop])


def pose(animator: Animator, instants: Instants) -> Posed:
    return _posed(animator, animator.locals(trial_poses.Instants.in_clips(instants.clips, instants.seconds)))


def still_poses(model: Model, animator: Animator) -> Iterator[Posed]:
    """The rest pose and the probe poses."""
    yield _posed(animator, animator.rest())
    sampler = Sampler(model)
    for batch in sampler.batches(sampler.joint_probes() + sampler.morph_probes()):
        yield Posed(batch.worlds, batch.morph_weights)


def _posed(animator: Animator, state: Locals) -> Posed:
    return Posed(animator.worlds(state), state.weights)


def _clips_with(model: Model, interpolation: Interpolation) -> Bools:
    clips = model.clips
    tracks = np.flatnonzero((clips.interpolations == interpolation.value) & (clips.key_counts > 1))
    return np.bincount(clips.track_offsets.searchsorted(tracks, "right") - 1, minlength=len(clips)) > 0


def _halved(model: Model, animator: Animator, keys: Instants, shifts: Floats) -> tuple[Instants, Ints]:
    """The keys, with cuts wherever equal panels would miss the motion; and the panels after each."""
    gaps, panels = np.flatnonzero(keys.clips[1:] == keys.clips[:-1]), np.zeros(len(keys.clips), np.int64)
    cubic, extra = _clips_with(model, Interpolation.CUBICSPLINE), 0
    for halvings in range(_MOST_HALVINGS + 1):
        clips, starts, ends = keys.clips[gaps], keys.seconds[gaps], keys.seconds[gaps + 1]
        turns, fastest = np.zeros((2, len(gaps)))
        for start in range(0, len(gaps), animator.batch_size):
            part = slice(start, start + animator.batch_size)
            turns[part], fastest[part] = _turns(model, animator, clips[part], starts[part], ends[part], shifts)
        turns += _CUBIC_TURN * cubic[clips]
        needed = (_REMAINDER * _TERMS / _MISSED * turns * turns * (turns + 6)).astype(np.float32)
        panels[gaps] = 1 + (np.arange(1, _MOST_PANELS) ** 3).searchsorted(needed)
        # A cubic whose quaternion passes near zero spins all at once, however briefly.
        cut = (needed > _MOST_PANELS**3) | (cubic[clips] & (fastest.astype(np.float32) >= 1))
        if halvings:
            extra += int(panels[gaps[~cut]].sum())
            if (extra + int(panels[gaps[cut]].sum())) * len(model.nodes) > _MOST_EXTRA_MATRICES:
                raise TooFastError
        if halvings == _MOST_HALVINGS or not cut.any():
            break
        places, cuts = gaps[cut] + 1, Instants(clips[cut], (starts + ends)[cut] / 2, keys.middles[gaps[cut]])
        keys = Instants._make(np.insert(old, places, new) for old, new in zip(keys, cuts, strict=True))
        panels = np.insert(panels, places, 0)
        gaps = ((places + np.arange(len(places)))[:, None] + [-1, 0]).reshape(-1)
    return keys, panels


def _turns(
    model: Model, animator: Animator, clips: Ints, starts: Floats, ends: Floats, shifts: Floats
) -> tuple[Floats, Floats]:
    """For each gap, in radians: the most that the nodes of any one chain turn, stretch and shift within it, and the
    most that one node turns from its middle.
    """
    middles = trial_poses.Instants.in_clips(clips, (starts + ends) / 2)
    moved, turned, stretched = np.moveaxis(animator.drifts(middles, (ends - starts) / 2)[0], 2, 0)
    if stretched.any():
        sizes = np.abs(animator.locals(middles).scales).max(axis=2)
        stretched = stretched / np.maximum(sizes + stretched, 1e-30)
    own = 2 * (turned + stretched + np.minimum(moved * shifts, 1))
    return path_sums(own.T, model.nodes.parents).max(axis=0), turned.max(axis=1)
