"""Finds each track's allowance: the largest for which its clip keeps the promise."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...formats.arrays import Floats
from ...formats.model import Model
from .instants import Instants
from .reach import settled
from .tracks import RoundedTracks, Tracks
from .tree import path_sums, subtree_maxima, subtree_sums
from .trials import SEARCH_POINTS, ClipTrials

_SEARCH_ROUNDS = 5
_CHECK_ROUNDS = 12  # In the last of these, a clip that still fails keeps its exact keys.
_AIM = 0.96  # Of the limit: rounding again shifts the worst error by a few per cent.
_CONSTANT = 0.04  # Of the limit, for a constant track.


class Found(NamedTuple):
    tracks: RoundedTracks
    bounds: Floats  # For each of the panels' instants.


class TrackSearch:
    def __init__(self, rounded: Model, tracks: Tracks, trials: ClipTrials, limit: float) -> None:
        """`rounded` has its final vertices and skeleton, and still its exact clips."""
        self._model, self._tracks, self._trials, self._limit = rounded, tracks, trials, limit
        self._places = rounded.clips.nodes, tracks.owners

    def run(self, room: float, panels: Instants) -> Found | None:
        """`room` is the metres that the geometry leaves. None if a clip fails even with its exact keys."""
        first = room * self._first_shares(room)
        return self._check(first, self._search(first), panels)

    def _first_shares(self, room: float) -> Floats:
        """The errors along a chain add like noise. A track with many keys, or with few limbs below it, gets more."""
        parents, clip_count = self._model.nodes.parents, len(self._model.clips)
        costs = self._tracks.moving_values(room / 4) + 6
        loads = np.zeros((len(parents), clip_count))
        np.add.at(loads, self._places, costs * (costs > 6))
        moving = subtree_maxima(loads, parents) > 0
        tips = moving.astype(np.float64)
        np.subtract.at(tips, parents[parents >= 0], moving[parents >= 0])
        limbs = np.sqrt(np.maximum(subtree_sums(np.maximum(tips, 0), parents), 1))
        chains = subtree_maxima(path_sums(loads / limbs, parents), parents)
        return settled(np.sqrt(costs / limbs[self._places] / np.maximum(chains[self._places], costs)))

    def _search(self, first: Floats) -> Floats:
        """Scale each allowance by how the worst vertex below its node fares. Each clip keeps its cheapest pass."""
        owners, limit = self._tracks.owners, self._limit
        allowances, best = first, first
        fewest = np.full(len(self._model.clips), np.inf)
        for turn in range(_SEARCH_ROUNDS):
            rounded = self._rounded(first, allowances)
            errors, _ = self._trials.errors(replace(self._model, clips=rounded.clips), self._trials.keys, SEARCH_POINTS)
            bits = np.bincount(owners, rounded.bits(), len(fewest))
            better = (errors.max(axis=0) <= limit) & (bits < fewest)
            fewest, best = np.where(better, bits, fewest), np.where(better[owners], allowances, best)
            ratios = np.minimum(_AIM * limit / errors[self._places], 2)
            allowances = np.minimum(allowances * ratios * (np.sqrt(ratios) if turn < 2 else 1), limit)
        return np.where(np.isfinite(fewest)[owners], best, allowances)

    def _check(self, first: Floats, allowances: Floats, panels: Instants) -> Found | None:
        """Hold every point to the limit over every panel, tightening the tracks above those that fail."""
        owners, limit = self._tracks.owners, self._limit
        bounds, failing = np.zeros(len(panels.clips)), np.ones(len(self._model.clips), np.bool_)
        for turn in range(_CHECK_ROUNDS):
            if turn == _CHECK_ROUNDS - 1:
                allowances = allowances * ~failing[owners]
            rounded, rows = self._rounded(first, allowances), failing[panels.clips]
            model = replace(self._model, clips=rounded.clips)
            errors, bounds[rows] = self._trials.errors(model, panels.take(rows), None)
            failing = errors.max(axis=0, initial=0) > limit
            if not failing.any():
                return Found(rounded, bounds)
            ratios = limit / errors[self._places]
            allowances = allowances * np.where(ratios < 1, ratios * 0.95 / (1 + max(turn - 2, 0) ** 2 / 8), 1)
        return None

    def _rounded(self, first: Floats, allowances: Floats) -> RoundedTracks:
        """Constants keep one step for as long as they can, so that those that repeat over clips cost nothing."""
        constants = _CONSTANT * self._limit * np.minimum(2 * allowances / first, 1)
        return self._tracks.rounded(self._model.nodes, allowances, constants)
