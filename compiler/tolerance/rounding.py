"""Shares the tolerance between vertices, skeleton and tracks, and tightens until every check passes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Generic, NamedTuple

import numpy as np

from ...formats.model import Model
from ...formats.records import Accuracy
from ...native.tolerance.meter import Wanted
from ...runtime.rest import with_rest_data
from .bodies import BodyTrials, Pairing
from .clips import clips_of
from .panels import MARGIN
from .points import NO_JOINT, find_points, with_sorted_lanes
from .search import TrackSearch
from .skeleton import keeps_the_rules, skeleton_steps
from .target import Part, RoundedVertices, TargetFor
from .tracks import Tracks
from .trials import Trials
from .vertices import HALF_DIAGONAL, WeightSteps, round_vertices

_ATTEMPTS = 8
_SKELETON = 0.06  # Of the limit, for one step of a rest value in a chain of one node.
_OVERLAP = 1.2  # The worst errors of the parts seldom meet, so their shares may add up to this.
_LEAST_SHARE = 0.04
_MOST_FOR_WEIGHTS = 0.6  # Of the limit, where that lets a target store them in fewer bytes.
_TRACK_WORTH = 0.8
_TWIN_COST = 55  # Per cent of a point's cost, for one that has a mirror image.
_KEY_STRIDE = 4  # One key in so many shows whether the vertices leave the tracks their room.


class _Shares(NamedTuple):
    """Metres."""

    positions: float
    weights: float
    tracks: float


def round_model(
    model: Model,
    tolerance: float,
    size: float,
    donors: Sequence[Model],
    target_for: TargetFor[Part],
    bodies: Sequence[Pairing] = (),
) -> tuple[Model, dict[str, Part], Accuracy] | None:
    """None if no rounding keeps the promise. `size` is the model's, above 0. Raises TooFastError."""
    rounding, tightness = _Rounding(model, tolerance, size, donors, target_for, bodies), 1.0
    for _ in range(_ATTEMPTS):
        outcome = rounding.attempt(tightness)
        if not isinstance(outcome, float):
            return outcome
        tightness *= outcome
    return None


class _Rounding(Generic[Part]):
    def __init__(
        self,
        model: Model,
        tolerance: float,
        size: float,
        donors: Sequence[Model],
        target_for: TargetFor[Part],
        bodies: Sequence[Pairing],
    ) -> None:
        exact = replace(model, geometry=with_sorted_lanes(model.geometry))
        self._exact, self._tolerance, self._limit = exact, tolerance, tolerance * (1 - MARGIN)
        self._points = points = find_points(exact.geometry)
        self._target = target_for(exact, points)
        self._trials = Trials(exact, points, donors, size, self._target.traits.loose_rotations)
        self._reach = self._trials.reach
        self._bodies = [BodyTrials(exact, body, self._limit, self._target.traits.loose_rotations) for body in bodies]
        track_reach = reduce(lambda reach, body: body.raised(reach), self._bodies, self._reach)
        # What stands in for a pruned library's missing tracks is its rest pose, which no search can tighten.
        self._skeleton_share = 0 if bodies and any(clip.rest_tracks for clip in exact.clips.records) else _SKELETON
        self._tracks = Tracks(self._trials.own.sampler, track_reach, self._target, self._limit / 16)
        self._shares = self._share_out()

    def attempt(self, tightness: float) -> tuple[Model, dict[str, Part], Accuracy] | float:
        """The finished model, or the factor by which to tighten vertices and skeleton for the next attempt."""
        exact, limit, trials = self._exact, self._limit, self._trials
        depth = int(trials.own.sampler.tree.depths().max()) + 1
        steps = skeleton_steps(exact, self._reach, self._skeleton_share * limit * tightness / math.sqrt(depth))
        rounded, encoded = self._target.store_skeleton(steps)
        vertices = self._round_vertices(tightness)
        if vertices is not None:
            rounded = replace(rounded, geometry=vertices.geometry)
        if not keeps_the_rules(exact, rounded):
            return 1 / 16
        side, room = trials.side_of(rounded), limit - self._shares.tracks / 2
        bound, worst = trials.error_without_own_clips(side, limit)
        in_clips = trials.own.meter.errors(side, trials.own.keys[::_KEY_STRIDE], Wanted.WORST_OF_ALL, room).worst
        excess = max(bound / limit, in_clips / room)
        if excess > 1:
            return max(0.97 / excess, 1 / 256)

        clip, seconds = None, 0.0
        if len(exact.clips):
            search = TrackSearch(side, rounded.nodes, self._tracks, trials.own, limit, self._bodies)
            found = search.run(self._shares.tracks)
            if found is None:
                return 1 / 2
            rounded = replace(rounded, clips=clips_of(exact, found.stored.curves))
            encoded |= found.stored.parts()
            if found.worst.metres >= worst:
                worst, clip, seconds = found.worst
        if vertices is not None:
            geometry, packed = self._target.store_geometry(vertices)
            rounded, encoded = replace(rounded, geometry=geometry), encoded | packed
        accuracy = Accuracy(self._tolerance, float(f"{worst:.4g}"), clip, seconds, holds_axes=True)
        return with_rest_data(rounded), encoded, accuracy

    def _share_out(self) -> _Shares:
        """Halving a step costs a bit for each number, so the fewest bits are spent with shares in that proportion."""
        points, firsts = self._points, self._points.firsts
        costs = np.where(self._target.twins[firsts] >= 0, _TWIN_COST, 100)  # Whole, so that sums are exact.
        lanes = np.maximum((points.sets < NO_JOINT).sum(axis=1) - 1, 0)[points.chosen[firsts]]
        keys = _TRACK_WORTH * self._tracks.moving_values(self._limit / 8).sum()
        counts = np.array([3 * costs.sum() / 100, (lanes * costs).sum() / 100, keys]).round()
        shares = np.maximum(counts / max(counts.sum(), 1), _LEAST_SHARE)
        positions, weights, tracks = (shares / shares.sum() * self._limit).tolist()
        return _Shares(positions * _OVERLAP, weights * _OVERLAP, tracks)

    def _round_vertices(self, tightness: float) -> RoundedVertices | None:
        if not len(self._exact.geometry.primitives):
            return None
        steps = self._shares.positions * tightness / HALF_DIAGONAL / self._reach.meshes
        steps /= np.array([1.4 if mesh.target_count else 1 for mesh in self._exact.meshes])
        weight_shares = self._shares.weights, _MOST_FOR_WEIGHTS * self._limit
        weight_steps = WeightSteps(*(metres * tightness / self._trials.levers for metres in weight_shares))
        return round_vertices(self._exact, self._points, self._target, steps, self._reach.morph_load, weight_steps)
