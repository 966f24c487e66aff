"""Writes the CURVES codec. Each key is rounded against a prediction from keys as they decode, so errors do not add."""

from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints, offsets_of, run_indices
from ...layout import FAR_SECONDS, Codec
from .exact import Encoded
from .numbers import LARGEST, Numbers, bit_lengths, fold, steps_of
from .transforms import moved, offsets_to, quaternion_dot


class Curves(NamedTuple):
    """The lanes of one path, in the codec's order: constants first, then by slot, then by track."""

    slots: Ints
    counts: Ints
    cubic: Bools
    codes: Ints  # Steps; 0 keeps a lane's floats as they are.
    tangent_codes: Ints
    axis_codes: Ints | None  # (3, slots): added to a rotation's code.
    factors: tuple[int, int, int, int]  # Sixteenths of the step, from the finest level up.
    rest: Floats  # (width, slots)
    times: Floats  # (keys,), lane after lane.
    values: Floats  # (width, keys). Quaternions keep their signs, and cost least where those do not jump.
    tangents: Floats  # (2, width, keys of cubic lanes): in and out.


class _Level(NamedTuple):
    number: int
    lanes: Ints
    keys: Ints
    neighbours: Ints  # (4, keys): two known keys before and two after; a missing outer one repeats the inner.


class RoundedCurves:
    """`values` and `tangents` are float32, as they decode."""

    def __init__(self, curves: Curves) -> None:
        self._curves = curves
        self._starts = offsets_of(curves.counts)[:-1]
        self._lasts = self._starts + curves.counts - 1
        self._levels = _levels(self._starts, curves.counts)
        self._lanes = np.arange(len(curves.counts)).repeat(curves.counts)
        self._splined = np.flatnonzero(curves.cubic[self._lanes])
        self._smooth = self._choose_predictors()
        decoded = self._round_keys()
        tangents = self._round_tangents(decoded)
        wild = ~(np.abs(self._residuals).max(axis=0) < LARGEST)
        wild[self._splined] |= ~(np.abs(self._tangent_residuals) < LARGEST).all(axis=(0, 1))
        self.raw: Bools = (curves.codes == 0) | np.logical_or.reduceat(wild, self._starts)
        kept = self.raw[self._lanes]
        self.values: Floats = np.where(kept, curves.values, decoded + 0.0).astype(np.float32)
        self.tangents: Floats = np.where(kept[self._splined], curves.tangents, tangents + 0.0).astype(np.float32)

    def bits(self) -> Ints:
        """A rough cost of each lane."""
        lengths = bit_lengths(np.abs(self._residuals), 32).sum(axis=0) * 3 // 2 + 1
        return np.add.reduceat(np.where(self.raw[self._lanes], 96, lengths), self._starts)

    def encoded(self) -> Encoded:
        curves, numbers, coded = self._curves, Numbers(), ~self.raw
        numbers.put(0, list(curves.factors))
        numbers.running(1, curves.codes * coded)
        rows = np.zeros((len(self._lanes), 3, len(self.values)), np.float32)
        rows[:, 1], rows[self._splined, ::2] = self.values.T, self.tangents.transpose(2, 0, 1)
        numbers.floats(2, rows[self.raw[self._lanes, None] & (curves.cubic[self._lanes, None] | [False, True, False])])
        if curves.axis_codes is not None:
            numbers.put(3, curves.axis_codes[:, np.unique(curves.slots[coded])])
        numbers.put(4, self._smooth[coded & (curves.counts > 3)])
        told, moving = fold(np.where(coded[self._lanes], self._residuals, 0)).T, curves.counts > 1
        numbers.each(5 + moving[coded, None], told[self._starts[coded]])
        numbers.put(7, told[self._lasts[coded & moving]])
        self._put_levels(numbers, told, coded)
        chosen = coded[self._lanes[self._splined]]
        numbers.running(0, curves.tangent_codes[coded & curves.cubic])
        numbers.put(9, np.diff(np.flatnonzero(self._negated[coded[self._lanes]]), prepend=0))
        numbers.signed(10, self._tangent_residuals[0][:, chosen])
        numbers.signed(11, self._tangent_residuals[1][:, chosen])
        return numbers.encoded(Codec.CURVES)

    def _choose_predictors(self) -> Bools:
        """Whether a cubic predicts each lane's exact keys better than a line does."""
        curves, gains = self._curves, np.zeros(len(self._starts))
        units = steps_of(curves.codes) * (2 if len(curves.values) == 4 else 1)
        for level in self._levels[-2:]:
            for sign, smooth in ((-1, True), (1, False)):
                guesses = _predict(curves.values, curves.times, level, np.full(len(level.keys), smooth))
                misses = np.abs(offsets_to(guesses, curves.values.take(level.keys, 1))) * 4 / units[level.lanes]
                gains += sign * np.bincount(level.lanes, bit_lengths(misses + 1, 32).sum(axis=0), len(gains))
        smooth_lanes: Bools = (gains >= 0) & (curves.counts > 3)
        return smooth_lanes

    def _round_keys(self) -> Floats:
        curves = self._curves
        codes = curves.codes[None] if curves.axis_codes is None else curves.codes + curves.axis_codes[:, curves.slots]
        steps = steps_of(codes)
        decoded = np.empty_like(curves.values)
        self._residuals = np.zeros((min(len(decoded), 3), len(curves.times)))
        self._negated = np.zeros(len(curves.times), np.bool_)

        def settle(keys: Ints, lanes: Ints, guesses: Floats, level: int) -> None:
            step = steps.take(lanes, 1) * (curves.factors[min(level, 3)] / 16)
            wanted = curves.values.take(keys, 1)
            if len(wanted) == 4:
                self._negated[keys] = opposed = quaternion_dot(guesses, wanted) < 0
                guesses = guesses * np.where(opposed, -1.0, 1.0)
            residuals = np.rint(offsets_to(guesses, wanted) / step)
            self._residuals[:, keys], decoded[:, keys] = residuals, moved(guesses, residuals * step)

        moving = np.flatnonzero(curves.counts > 1)
        settle(self._starts, np.arange(len(self._starts)), curves.rest[:, curves.slots], 3)
        settle(self._lasts[moving], moving, decoded[:, self._starts[moving]], 3)
        for level in self._levels:
            guesses = _predict(decoded, curves.times, level, self._smooth[level.lanes])
            settle(level.keys, level.lanes, guesses, level.number)
        return decoded

    def _round_tangents(self, decoded: Floats) -> Floats:
        curves, keys = self._curves, self._splined
        lanes = self._lanes[keys]
        before, after = keys - (keys > self._starts[lanes]), keys + (keys < self._lasts[lanes])
        guesses = (decoded[:, after] - decoded[:, before]) / (curves.times[after] - curves.times[before])
        steps = steps_of(curves.tangent_codes)[lanes]
        self._tangent_residuals, tangents = np.empty_like(curves.tangents), np.empty_like(curves.tangents)
        for side, unused in enumerate((keys == before, keys == after)):
            self._tangent_residuals[side] = np.where(unused, 0, np.rint((curves.tangents[side] - guesses) / steps))
            guesses = tangents[side] = guesses + self._tangent_residuals[side] * steps
        return tangents

    def _put_levels(self, numbers: Numbers, told: Ints, coded: Bools) -> None:
        """A residual's stream says how large it is expected to be, from those of the keys on either side."""
        sizes, activity = 16 * np.minimum(told, 1023), np.zeros_like(told)
        for level in self._levels:
            chosen = coded[level.lanes]
            lanes, keys, (before, after) = level.lanes[chosen], level.keys[chosen], level.neighbours[1:3, chosen]
            ends = (before == self._starts[lanes]).astype(np.int64) + (after == self._lasts[lanes])
            expected, blind = (activity[before] + activity[after]) >> (ends == 0)[:, None], (ends == 2)[:, None]
            numbers.each(np.where(blind, 8, 12 + bit_lengths(expected * expected / 16, 19)), told[keys])
            activity[keys] = (sizes[keys] + np.where(blind, sizes[keys], expected)) // 4


def _levels(starts: Ints, counts: Ints) -> list[_Level]:
    """The inner keys, from the coarsest level down. A key's level is the lowest set bit of its index."""
    inner = np.maximum(counts - 2, 0)
    lanes, indices = np.arange(len(counts)).repeat(inner), run_indices(np.ones_like(inner), inner)
    lowest, levels = indices & -indices, []
    for number in reversed(range(int(inner.max(initial=0)).bit_length())):
        chosen = np.flatnonzero(lowest == 1 << number)
        own, index = lanes[chosen], indices[chosen]
        around = np.minimum(index + (np.array([[-3], [-1], [1], [3]]) << number), counts[own] - 1)
        around[0] = np.where(around[0] < 0, around[1], around[0])
        levels.append(_Level(number, own, starts[own] + index, starts[own] + around))
    return levels


def _predict(values: Floats, times: Floats, level: _Level, smooth: Bools) -> Floats:
    around = np.where(smooth, level.neighbours, level.neighbours[[1, 1, 2, 2]])
    moments = times[around] - times[level.keys]
    moments[0, around[0] == around[1]], moments[3, around[3] == around[2]] = -FAR_SECONDS, FAR_SECONDS
    known = [values.take(keys, 1) for keys in around]
    guesses: Floats = known[1]
    for point in (0, 2, 3):
        p, q, r = (moments[other] / (moments[other] - moments[point]) for other in range(4) if other != point)
        guesses = guesses + (known[point] - known[1]) * (p * q * r)
    return guesses
