"""The tracks of one path, ready to be rounded again and again: folded, thinned and put on a grid."""

from typing import NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from ...formats.layout import MAX_STEP_CODE
from ...formats.model import Interpolation, Model, TrackPath
from ...formats.writer.codecs.curves import Curves, RoundedCurves
from ...formats.writer.codecs.numbers import step_codes
from ...formats.writer.codecs.transforms import quaternion_dot
from .key_removal import distances, key_importance
from .reach import Reach, settled
from .skeleton import is_delicate
from .vertices import HALF_DIAGONAL

_FOLD = 0.3  # The share of its allowance within which a track counts as constant,
_REMOVAL = 0.3  # and that within which a key may be left out.
_FEWEST_REMOVED = 0.5  # The share of its keys that a track must lose for a timeline of its own to pay.
_FACTORS = (16, 16, 16, 14)  # Sixteenths of the step at each level: many keys are predicted from the coarsest.
_MOST_AXIS_CODE = 16
_COARSEST_TURN = 0.1  # Radians.
_COARSEST_SCALE = 1 / 64  # Of a track's smallest scale.
_SHORTEST_CUBIC = 0.5  # The length that a cubic's quaternion must keep, or its direction is too sensitive to round.


class RoundedLanes(NamedTuple):
    curves: RoundedCurves
    tracks: Ints  # Each lane's, in the codec's order.
    rows: Floats  # The section.
    counts: Ints  # The keys of each lane, in the order of the tracks,
    times: Floats  # and their times.


class Lanes:
    """A lane is one animated value: a track, or one morph target of a track."""

    def __init__(self, model: Model, path: TrackPath, reach: Reach, least_allowance: float) -> None:
        clips, self.path = model.clips, path
        tracks = np.flatnonzero(clips.paths == path.value)
        slots: Ints = clips.nodes[tracks].astype(np.int64)
        widths: Ints = np.ones(len(tracks), np.int64)
        if path == TrackPath.WEIGHTS:
            slots, widths = model.morph_weight_offsets[slots], model.target_counts[slots]
        self.tracks, self._slots, self._widths = tracks.repeat(widths), run_indices(slots, widths), widths
        self._counts = counts = clips.key_counts[self.tracks].astype(np.int64)
        self._starts = offsets_of(counts)[:-1]
        kinds = clips.interpolations[self.tracks]
        self._cubic = kinds == Interpolation.CUBICSPLINE.value
        self._times = clips.times[run_indices(clips.timeline_offsets[clips.timelines[self.tracks]], counts)]
        self._times = self._times.astype(np.float64)
        rows, strides = self._rows(counts, self._cubic)
        source, splined = clips.values(path).reshape(len(clips.values(path)), -1).T, self._cubic.repeat(counts)
        self._values = source.take(rows, 1).astype(np.float64)
        sides = [source.take(rows[splined] + side * strides[splined], 1) for side in (-1, 1)]
        self._tangents = np.array(sides, np.float64)
        if path == TrackPath.ROTATION:
            self._values *= self._steady_signs(model, splined)
        self._measure(reach)
        linear, stepped = (kinds == kind.value for kind in (Interpolation.LINEAR, Interpolation.STEP))
        thinned = (widths.repeat(widths) == 1) & ~self._delicate
        floors = _REMOVAL * self._units(np.full(len(counts), least_allowance))
        self._importance = key_importance(
            self._values, self._times, counts, linear & thinned, stepped & thinned, floors
        )

    def moving_values(self, allowance: float) -> Ints:
        """For each lane, about how many numbers it takes."""
        moving = self._spreads > _FOLD * self._units(np.full(len(self._counts), allowance))
        busy = self._importance > _REMOVAL * self._units(np.full(len(self._counts), allowance)).repeat(self._counts)
        keys: Ints = np.add.reduceat(busy, self._starts, dtype=np.int64) * moving
        return keys * min(len(self._values), 3)

    def rounded(self, allowances: Floats, constant_allowances: Floats, rest: Floats) -> RoundedLanes:
        """Allowances are in metres, for each track of the model; 0 keeps it exact. `rest` is (width, slots)."""
        units, firsts = self._units(allowances[self.tracks]), offsets_of(self._widths)[:-1]
        still = (self._counts == 1) | (self._spreads < _FOLD * units)
        still = np.logical_and.reduceat(still, firsts).repeat(self._widths)
        kept = self._importance > (_REMOVAL * units).repeat(self._counts)
        few = np.add.reduceat(kept, self._starts, dtype=np.int64) <= (1 - _FEWEST_REMOVED) * self._counts
        kept = (kept | ~(few & (units > 0)).repeat(self._counts)) & ~still.repeat(self._counts)
        kept[self._starts] = True
        counts, cubic = np.add.reduceat(kept, self._starts, dtype=np.int64), self._cubic & ~still
        units = np.where(counts == 1, self._units(constant_allowances[self.tracks]), units)

        order = np.lexsort((self._slots, counts > 1))
        places = run_indices(offsets_of(counts)[order], counts[order])
        keys, splined = np.flatnonzero(kept)[places], cubic[order].repeat(counts[order])
        steps = units[order] / (4 * HALF_DIAGONAL if self.path == TrackPath.ROTATION else HALF_DIAGONAL)
        codes, tangent_codes = step_codes(steps), step_codes(steps * 4 / self._longest_gaps[order])
        curves = RoundedCurves(
            Curves(
                self._slots[order],
                counts[order],
                cubic[order],
                np.minimum(codes, MAX_STEP_CODE - _MOST_AXIS_CODE),
                tangent_codes,
                self._axis_codes,
                _FACTORS,
                rest,
                self._times[keys],
                self._values.take(keys, 1),
                self._tangents.take(self._spline_places[keys[splined]], 2),
            )
        )
        rows, strides = (each[places] for each in self._rows(counts, cubic))
        section = np.empty((len(keys) + 2 * np.count_nonzero(splined), len(rest)), np.float32)
        section[rows] = curves.values.T
        for side, tangents in zip((-1, 1), curves.tangents, strict=True):
            section[rows[splined] + side * strides[splined]] = tangents.T
        return RoundedLanes(curves, self.tracks[order], section, counts, self._times[kept])

    def _rows(self, counts: Ints, cubic: Bools) -> tuple[Ints, Ints]:
        """For each key, lane after lane: the row of its value in the section, and the rows from there to a tangent."""
        widths, firsts = self._widths, offsets_of(self._widths)[:-1]
        starts = run_indices(offsets_of((counts * (1 + 2 * cubic))[firsts] * widths)[:-1], widths)
        indices, strides = run_indices(np.zeros_like(counts), counts), widths.repeat(widths).repeat(counts)
        rows: Ints = np.where(cubic.repeat(counts), 3 * indices + 1, indices)
        return starts.repeat(counts) + rows * strides, strides

    def _units(self, allowances: Floats) -> Floats:
        """Metres, as a change of each lane's value."""
        units: Floats = np.minimum(allowances / self._levers, self._coarsest)
        return units

    def _steady_signs(self, model: Model, splined: Bools) -> Floats:
        """Signs that put each quaternion on the side of the one before. A cubic's matter, and stay."""
        before = np.roll(self._values, 1, axis=1)
        before[:, self._starts] = model.nodes.rotations[self._slots].T
        before[:, self._starts] *= np.where(before[3, self._starts] < 0, -1, 1)
        jumps = (quaternion_dot(before, self._values) < 0) & ~splined
        flips = jumps.cumsum()
        signs: Floats = 1.0 - 2 * ((flips - (flips - jumps)[self._starts].repeat(self._counts)) & 1)
        return signs

    def _measure(self, reach: Reach) -> None:
        """Find each lane's lever, and the range that it covers, its cubics' control points included."""
        values, starts, counts = self._values, self._starts, self._counts
        splined, gaps = self._cubic.repeat(counts), np.diff(self._times, append=0)
        gaps[starts + counts - 1] = 0
        self._spline_places, self._longest_gaps = splined.cumsum() - 1, np.maximum.reduceat(gaps, starts) + 1e-9
        hull: list[Floats] = [values]
        if splined.any():
            hull += [values.copy(), values.copy()]
            hull[1][:, splined] -= self._tangents[0] * np.roll(gaps, 1)[splined] / 3
            hull[2][:, splined] += self._tangents[1] * gaps[splined] / 3
        firsts = values[:, starts].repeat(counts, axis=1)
        self._spreads = settled(np.maximum.reduceat(np.max([distances(each, firsts) for each in hull], 0), starts))
        self._delicate, self._axis_codes = np.zeros(len(starts), np.bool_), None
        coarsest: Floats | float = np.inf
        longest = reach.rotations.max(axis=0)
        if self.path == TrackPath.ROTATION:
            self._levers, coarsest = longest[self._slots], _COARSEST_TURN
            self._axis_codes = np.clip(
                step_codes(longest / reach.rotations * 1.05) - step_codes(np.ones(1)), 0, _MOST_AXIS_CODE
            )
            self._delicate = np.logical_or.reduceat(_fragile_arcs(hull, gaps > 0, splined), starts)
        elif self.path == TrackPath.SCALE:
            low = np.minimum.reduceat(np.min(hull, axis=0), starts, axis=1)
            high = np.maximum.reduceat(np.max(hull, axis=0), starts, axis=1)
            sizes = np.abs([low, high])
            self._levers = longest[self._slots] / np.maximum(sizes.max(axis=(0, 1)), 1e-30)
            self._delicate, coarsest = is_delicate(low, high), sizes.min(axis=(0, 1)) * _COARSEST_SCALE
        else:
            self._levers = (reach.translations if self.path == TrackPath.TRANSLATION else reach.morph_weights)[
                self._slots
            ]
        self._coarsest = np.where(self._delicate, 0, coarsest)


def _fragile_arcs(hull: list[Floats], followed: Bools, splined: Bools) -> Bools:
    """The keys after which a tiny change could send a rotation another way."""
    here, there = hull[0], np.roll(hull[0], -1, axis=1)
    fragile = np.abs(quaternion_dot(here, there)) < 0.02
    if splined.any():
        middle = here + there
        points = (here, hull[2], np.roll(hull[1], -1, axis=1))
        nearest = np.min([quaternion_dot(each, middle) for each in points], axis=0)
        fragile = np.where(splined, nearest <= _SHORTEST_CUBIC * np.sqrt(quaternion_dot(middle, middle)), fragile)
    return fragile & followed
