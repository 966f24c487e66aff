"""A model's tracks, ready to be rounded again and again: folded, thinned and handed to the target."""

from typing import Generic

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, offsets_of
from ...formats.model import Nodes, TrackPath
from ...native.tolerance.curve_ranges import curve_ranges
from ...native.tolerance.key_ranks import rank_keys
from ...native.tolerance.thinning import thin_curves
from ...runtime.animator import Animator, curve_counts
from .chains import Chains
from .reach import Reach
from .skeleton import is_delicate
from .target import CurveSteps, Part, StoredCurves, Target

_FOLD = 0.7  # The share of its allowance within which a track counts as constant,
_REMOVAL = 0.3  # and that within which a key may be left out.
_COARSEST_TURN = 0.1  # Radians.
_COARSEST_SCALE = 1 / 64  # Of a track's smallest scale.
_TANGENT_STEPS = 4  # A tangent moves its cubic by less than its own change times the gap, over this.
_NEVER = -1.0  # A threshold that is below every importance.


class Tracks(Generic[Part]):
    """Allowances are in metres, one for each track. The work is done on curves, of which a morph track has several."""

    def __init__(self, animator: Animator, reach: Reach, target: Target[Part], least_allowance: float) -> None:
        self._curves, self._target, self._rest_rotations = animator.curves, target, animator.model.nodes.rotations
        counts = curve_counts(animator.model)
        self._track_count, self._tracks = len(counts), np.arange(len(counts)).repeat(counts)
        self._spreads, gaps, lows, highs, fragile = curve_ranges(table=self._curves.table)
        self._tangent_factors = _TANGENT_STEPS / (gaps + 1e-9)
        self._axis_factors = reach.rotations.max(axis=1, keepdims=True) / reach.rotations
        self._levers, self._coarsest = self._measure(reach, lows, highs, fragile > 0)
        self._chains = Chains(animator, reach) if target.traits.chained_rotations else None
        # The targets of a morph track share its keys, so none of them can lose one.
        thinned = (counts[self._tracks] == 1) & (self._coarsest > 0)
        self._importance = rank_keys(self._curves, np.where(thinned, _REMOVAL * self._units(least_allowance), _NEVER))

    def moving_values(self, allowance: float) -> Floats:
        """For each track, about how many numbers it takes."""
        curves, units = self._curves, self._units(allowance)
        numbers = self._kept_keys(_REMOVAL * units) * (self._spreads > _FOLD * units) * np.minimum(curves.widths, 3)
        counts: Floats = np.bincount(self._tracks, numbers, self._track_count).astype(np.float64)
        return counts

    def stored(
        self, nodes: Nodes, allowances: Floats, constant_allowances: Floats, clips: Bools | None = None
    ) -> StoredCurves[Part]:
        """An allowance of 0 keeps a track exact. If only some `clips` are wanted, the others keep a key and no more."""
        curves, units = self._curves, self._units(allowances[self._tracks])
        moving = (curves.key_counts > 1) & (self._spreads >= _FOLD * units)
        if len(curves) > self._track_count:
            moving = np.bincount(self._tracks, moving)[self._tracks] > 0
        if clips is not None:
            moving &= clips[curves.owners]
        thresholds = np.where(units > 0, _REMOVAL * units, _NEVER)
        traits = self._target.traits
        if traits.timeline_keys:
            kept = self._kept_keys(thresholds)
            # Tracks that keep only their two ends share one timeline.
            pays = (kept <= 2) | (kept <= traits.most_kept * curves.key_counts - traits.timeline_keys)
            thresholds = np.where(pays, thresholds, _NEVER)
        thinned = thin_curves(curves, self._importance, thresholds, ~moving, self._rest_rotations, traits.most_kept)
        units = np.where(thinned.key_counts > 1, units, self._units(constant_allowances[self._tracks]))
        links = None
        if self._chains:
            links, factors = self._chains.link((thinned.key_counts == curves.key_counts) & (units > 0))
            units = np.minimum(units * factors, self._coarsest)
        steps = CurveSteps(units, units * self._tangent_factors, self._axis_factors, links)
        return self._target.store_curves(thinned, steps, nodes)

    def _kept_keys(self, thresholds: Floats) -> Ints:
        counts = self._curves.key_counts
        kept = self._importance > thresholds.repeat(counts)
        return np.add.reduceat(kept, offsets_of(counts)[:-1], dtype=np.int64)

    def _units(self, allowances: Floats | float) -> Floats:
        """Metres, as a change of each curve's value."""
        units: Floats = np.minimum(allowances / self._levers, self._coarsest)
        return units

    def _measure(self, reach: Reach, lows: Floats, highs: Floats, fragile: Bools) -> tuple[Floats, Floats]:
        """Each curve's lever, and the most that it may change: 0 for one that is too delicate to round."""
        paths, slots, turning = self._curves.paths, self._curves.slots, reach.rotations.max(axis=1)
        tables = (reach.translations, turning, turning, reach.morph_weights)  # In the order of TrackPath.
        levers = np.concatenate(tables)[paths.astype(np.intp) * len(turning) + slots]
        coarsest = np.where(paths == TrackPath.ROTATION.value, _COARSEST_TURN * ~fragile, np.inf)
        scales = np.flatnonzero(paths == TrackPath.SCALE.value)
        low, high = lows[scales].T, highs[scales].T
        sizes = np.abs([*low, *high])
        levers[scales] /= np.maximum(sizes.max(axis=0), 1e-30)
        coarsest[scales] = sizes.min(axis=0) * _COARSEST_SCALE * ~is_delicate(low, high)
        return levers, coarsest
