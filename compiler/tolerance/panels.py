"""The instants at which clips are checked.

Between two keys of the exact model, the error of a vertex is a smooth curve. Each gap is cut into panels short enough
for that curve to stay near the parabola through a panel's ends and middle. See docs/tolerance.md.
"""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, run_indices
from ...formats.model import Interpolation
from ...native.runtime.curves import Curves
from ...native.tolerance.turns import gap_turns
from ...runtime.animator import Animator
from ...runtime.trial_poses import Instants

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


class Panels(NamedTuple):
    instants: Instants  # In order of clip and time.
    middles: Bools  # The middle of a panel, whose ends are the instants on either side.

    def of_clips(self, chosen: Bools) -> "Panels":
        rows = chosen[self.instants.clips]
        return Panels(self.instants[rows], self.middles[rows])


def panels_of(animator: Animator, keys: Instants, shifts: Floats, *, always_jumps: bool = False) -> Panels:
    """The keys and the panels between them. `shifts` says, for each node, how many radians a unit of its
    translation counts for: it changes the lever of the joints above. With `always_jumps`, the error may jump at any
    key, as it does where a loader normalises one segment and not the next. Raises TooFastError.
    """
    clips, starts, panels = _halved(animator, keys, shifts)
    ends = np.where(panels > 0, np.roll(starts, -1), starts)  # A clip's last key has no panel after it.
    # A STEP curve jumps at a key, so there the last panel has an end of its own, just before it.
    jumps = _clips_with(animator.curves, Interpolation.STEP) | always_jumps
    counts = np.where(panels > 0, 2 * panels + jumps[clips], 1)
    halves = run_indices(np.zeros_like(counts), counts)
    fractions = halves / np.maximum(2 * panels, 1).repeat(counts)
    seconds = starts.repeat(counts) + (ends - starts).repeat(counts) * fractions
    latest = np.maximum(np.nextafter(ends, -np.inf), starts).repeat(counts)
    return Panels(Instants.in_clips(clips.repeat(counts), np.minimum(seconds, latest)), halves % 2 == 1)


def _clips_with(curves: Curves, interpolation: Interpolation) -> Bools:
    owners = curves.owners[(curves.interpolations == interpolation.value) & (curves.key_counts > 1)]
    return np.bincount(owners, minlength=len(curves.clip_offsets)) > 0


def _halved(animator: Animator, keys: Instants, shifts: Floats) -> tuple[Ints, Floats, Ints]:
    """The keys' clips and times, cut wherever equal panels would miss the motion; and the panels after each."""
    clips, seconds, panels = keys.clips, keys.seconds, np.zeros(len(keys), np.int64)
    gaps, extra = np.flatnonzero(clips[1:] == clips[:-1]), 0
    cubic = _clips_with(animator.curves, Interpolation.CUBICSPLINE)
    for halvings in range(_MOST_HALVINGS + 1):
        starts, ends = seconds[gaps], seconds[gaps + 1]
        middles = Instants.in_clips(clips[gaps], (starts + ends) / 2)
        turns, fastest = gap_turns(**animator.posing(middles), reach=(ends - starts) / 2, shifts=shifts)
        turns += _CUBIC_TURN * cubic[middles.clips]
        needed = _REMAINDER * _TERMS / _MISSED * turns * turns * (turns + 6)
        panels[gaps] = 1 + (np.arange(1, _MOST_PANELS) ** 3).searchsorted(needed)
        # A cubic whose quaternion passes near zero spins all at once, however briefly.
        cut = (needed > _MOST_PANELS**3) | (cubic[middles.clips] & (fastest >= 1))
        if halvings:
            extra += int(panels[gaps[~cut]].sum())
            if (extra + int(panels[gaps[cut]].sum())) * len(shifts) > _MOST_EXTRA_MATRICES:
                raise TooFastError
        if halvings == _MOST_HALVINGS or not cut.any():
            break
        places = gaps[cut] + 1
        clips, seconds = np.insert(clips, places, middles.clips[cut]), np.insert(seconds, places, middles.seconds[cut])
        panels = np.insert(panels, places, 0)
        gaps = ((places + np.arange(len(places)))[:, None] + [-1, 0]).reshape(-1)
    return clips, seconds, panels
