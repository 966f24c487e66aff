"""Every pose on which the promise is held, and the errors of a rounded model on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...formats.accuracy import AXIS_LEVER
from ...formats.model import Model
from ...native.runtime.poser import Normalising
from ...native.tolerance.meter import Side, Wanted
from ...runtime.animator import Animator
from ...runtime.trial_poses import Instants, Sampler
from .meter import Meter
from .panels import Panels, panels_of
from .points import Points
from .reach import measure_reach, weight_levers
from .tiling import Tiling

NEAR_LIMIT = 0.92  # The share of the limit above which the worst error most often lies, so a check notes every instant.
BODY_SHARE = 0.5  # Of the limit, on the clips of another file. The rest is left for that file's own rounding.


class ClipTrials(NamedTuple):
    """The clips of one model."""

    sampler: Animator
    meter: Meter
    keys: Instants
    panels: Panels


class Trials:
    def __init__(self, exact: Model, points: Points, donors: Sequence[Model], size: float, loose: bool = False) -> None:
        """With `loose`, loaders that do not normalise rotations are held to the promise too. Raises TooFastError."""
        self._loaders = (Normalising.CUBIC, Normalising.NEAR) if loose else ()
        self._tiling, sampler = Tiling(exact, points), Sampler(exact)
        self._still = sampler.at_rest() + sampler.joint_probes() + sampler.morph_probes()
        keyed = [(each, each.keys()) for each in (sampler, *map(sampler.borrowing, donors))]
        shape = self._tiling.shape_of(exact)
        self.reach = measure_reach(self._tiling, shape, [(sampler, sampler.at_rest()), *keyed], size)
        self.levers = weight_levers(self._tiling, shape, len(points.sets), (sampler, self._still), keyed)

        gains, shifts = self.reach.gains, self.reach.translations / size
        axis_lengths = np.divide(AXIS_LEVER * size, gains, out=np.zeros_like(gains), where=gains > 0)
        self.own, *self._borrowed = (
            ClipTrials(
                each,
                Meter(self._tiling.tiles, Side(each.skeleton, each.curves, shape), axis_lengths),
                keys,
                panels_of(each, keys, shifts, always_jumps=loose),
            )
            for each, keys in keyed
        )

    def side_of(self, rounded: Model) -> Side:
        """With the exact clips."""
        sampler = Sampler(rounded)
        loose = tuple(map(sampler.loose_skeleton, self._loaders))
        return Side(sampler.skeleton, self.own.sampler.curves, self._tiling.shape_of(rounded), loose)

    def error_without_own_clips(self, rounded: Side, limit: float) -> tuple[float, float]:
        """Over the rest pose, the probes and the borrowed clips: a bound, where that is near the limit or above it;
        and the worst error that was met. On borrowed clips, the bound is scaled up by the share that they leave.
        """
        still = self.own.meter.errors(rounded, self._still, Wanted.WORST_OF_ALL, 0)
        bound, worst, floor = still.worst, float(still.by_instant.max()), NEAR_LIMIT * BODY_SHARE * limit
        for sampler, meter, _, (instants, middles) in self._borrowed:
            if len(sampler.curves):
                borrowing = rounded._replace(curves=sampler.curves)
                errors = meter.errors(borrowing, instants, Wanted.EVERY_INSTANT, floor, middles)
                bound = max(bound, errors.worst / BODY_SHARE)
                worst = max(worst, meter.worst_instant(borrowing, instants, errors.by_instant, floor).metres)
        return bound, worst
