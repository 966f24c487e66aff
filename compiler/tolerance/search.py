"""Finds each track's allowance: the largest for which its clip keeps the promise."""

from collections.abc import Sequence
from typing import Generic, NamedTuple

import numpy as np

from ...formats.arrays import Bools, Floats
from ...formats.model import Nodes
from ...native.tolerance.meter import Side, Wanted
from .bodies import BodyTrials
from .meter import Worst
from .target import Part, StoredCurves
from .tracks import Tracks
from .trials import NEAR_LIMIT, ClipTrials

_BOLDNESS = 1.4  # Starting too coarse and tightening what fails ends smaller than approaching the limit from below.
_CHECK_ROUNDS = 12  # In the last of these, a clip that still fails keeps its exact keys.
_AIM = 0.9  # Of the limit, at the keys: rounding again shifts the worst error, and it may be larger between them.
_GROWTHS = (1.2, 2, 2, 2)  # The most that an allowance grows in each round. A smaller error need not be known.
_FAR_BELOW, _FAR_ABOVE = 0.7, 1.7  # Of the limit. A clip whose worst error is beyond these is aimed again.
_CONSTANT = 0.04  # Of the limit, for a constant track.
_TRACK_COST = 6  # Numbers that any track takes.


class Found(NamedTuple, Generic[Part]):
    stored: StoredCurves[Part]
    worst: Worst


class TrackSearch(Generic[Part]):
    def __init__(
        self,
        rounded: Side,
        nodes: Nodes,
        tracks: Tracks[Part],
        trials: ClipTrials,
        limit: float,
        bodies: Sequence[BodyTrials] = (),
    ) -> None:
        """`rounded` has its final vertices and skeleton, and `nodes` is that skeleton. Each body must pass too."""
        self._bodies = bodies
        self._side, self._nodes, self._tracks, self._trials, self._limit = rounded, nodes, tracks, trials, limit
        clips = trials.sampler.model.clips
        self._owners = np.arange(len(clips)).repeat(np.diff(clips.track_offsets))
        self._clip_count, self._places = len(clips), (self._owners, clips.nodes)

    def run(self, room: float) -> Found[Part] | None:
        """`room` is the metres that the geometry leaves. None if a clip fails even with its exact keys."""
        first = room * self._first_shares(room)
        return self._check(first, self._aimed(first))

    def _first_shares(self, room: float) -> Floats:
        """The errors along a chain add like noise. A track with many keys, or with few limbs below it, gets more."""
        tree, places = self._trials.sampler.tree, self._places[::-1]
        costs = self._tracks.moving_values(room / 4) + _TRACK_COST
        loads = np.zeros((len(self._nodes), self._clip_count))
        np.add.at(loads, places, costs * (costs > _TRACK_COST))
        tips = tree.subtree_sums(tree.subtree_maxima(loads) > 0) == 1  # Nothing below them moves.
        limbs = np.sqrt(np.maximum(tree.subtree_sums(tips), 1))
        chains = tree.subtree_maxima(tree.path_sums(loads / limbs))
        shares: Floats = np.sqrt(costs / limbs[places] / np.maximum(chains[places], costs))
        return shares

    def _aimed(self, first: Floats) -> Floats:
        """Round, and scale each allowance by how the worst vertex below its node fares at the keys."""
        limit, keys, aim = self._limit, self._trials.keys, _AIM * self._limit
        allowances: Floats = np.minimum(_BOLDNESS * first, limit)
        astray = np.ones(self._clip_count, np.bool_)
        for growth in _GROWTHS:
            curves = self._stored(first, allowances, astray).curves
            side, floor = self._side._replace(curves=curves), aim / growth
            errors = self._trials.meter.errors(side, keys[astray[keys.clips]], Wanted.WORST_BELOW_NODES, floor).by_node
            for body in self._bodies:
                errors = np.maximum(errors, body.at_keys(curves, astray, floor))
            ratios = np.where(astray[self._owners], aim / np.maximum(errors[self._places], floor), 1)
            allowances, worst = np.minimum(allowances * ratios, limit), errors[:-1].max(axis=1)
            moving = np.bincount(curves.owners, curves.key_counts > 1, self._clip_count) > 0
            astray &= (worst > _FAR_ABOVE * limit) | ((worst < _FAR_BELOW * limit) & moving)
            if not astray.any():
                break
        return allowances

    def _check(self, first: Floats, allowances: Floats) -> Found[Part] | None:
        """Hold every point to the limit over every panel, tightening the tracks above those that fail."""
        limit, meter, every = self._limit, self._trials.meter, self._trials.panels.instants
        bounds, failing, floor = np.zeros(len(every)), np.ones(self._clip_count, np.bool_), NEAR_LIMIT * limit
        for turn in range(_CHECK_ROUNDS):
            if turn == _CHECK_ROUNDS - 1:
                allowances = allowances * ~failing[self._owners]
            stored = self._stored(first, allowances, failing)
            side, (instants, middles) = self._side._replace(curves=stored.curves), self._trials.panels.of_clips(failing)
            errors, bounds[failing[every.clips]] = meter.errors(side, instants, Wanted.EVERY_INSTANT, floor, middles)
            for body in self._bodies:
                errors = np.maximum(errors, body.throughout(stored.curves, failing, limit))
            if errors.max() <= limit:
                stored = stored if failing.all() else self._stored(first, allowances)
                return Found(stored, meter.worst_instant(side._replace(curves=stored.curves), every, bounds, floor))
            failing = errors[:-1].max(axis=1) > limit
            ratios = limit / np.maximum(errors[self._places], limit)
            allowances = allowances * np.where(ratios < 1, ratios * 0.95 / (1 + max(turn - 2, 0) ** 2 / 8), 1)
        return None

    def _stored(self, first: Floats, allowances: Floats, clips: Bools | None = None) -> StoredCurves[Part]:
        """Constants keep one step for as long as they can, so that those that repeat over clips cost nothing."""
        constants = _CONSTANT * self._limit * np.minimum(2 * allowances / first, 1)
        return self._tracks.stored(self._nodes, allowances, constants, clips)
