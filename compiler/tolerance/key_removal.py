"""Ranks the keys of LINEAR and STEP tracks by the error that leaving them out would cause."""

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, offsets_of, run_indices
from .reach import settled

_ROUNDS = 24
_WIDEST_ARC = 0.3  # The least cosine between two neighbouring quaternions: near 0, rounding could turn the arc round.


def distances(first: Floats, second: Floats) -> Floats:
    """Between (width, n) values; for unit quaternions, about the angle."""
    lengths: Floats = np.sqrt(np.square(first - second).sum(axis=0))
    if len(first) == 4:
        lengths = 2 * np.minimum(lengths, np.sqrt(np.square(first + second).sum(axis=0)))
    return lengths


def key_importance(
    values: Floats, times: Floats, counts: Ints, linear: Bools, stepped: Bools, floors: Floats
) -> Floats:
    """Keeping only the keys above some importance leaves no key of that lane further off than that.

    This is Douglas and Peucker's splitting, of all lanes at once. It stops below each lane's floor, where keys get
    the error of their whole span.
    """
    starts, importance = offsets_of(counts)[:-1], np.full(len(times), np.inf)
    repeats = np.append(False, (values[:, 1:] == values[:, :-1]).all(axis=0)) & stepped.repeat(counts)
    repeats[starts] = False
    importance[repeats] = 0
    lanes = np.flatnonzero(linear & (counts > 2))
    lefts, rights, ceilings = starts[lanes], starts[lanes] + counts[lanes] - 1, np.full(len(lanes), np.inf)
    for _ in range(_ROUNDS):
        if not len(lanes):
            break
        inner = rights - lefts - 1
        keys, firsts = run_indices(lefts + 1, inner), offsets_of(inner)[:-1]
        errors = _span_errors(values, times, keys, lefts.repeat(inner), rights.repeat(inner))
        worst = np.maximum.reduceat(errors, firsts)
        # Of equal errors the most central is taken, so that spans halve.
        off_centre = np.where(errors == worst.repeat(inner), np.abs(2 * keys - (lefts + rights).repeat(inner)), 1 << 30)
        splits = np.minimum.reduceat(off_centre << 32 | keys, firsts) & 0xFFFFFFFF
        ceilings = np.minimum(ceilings, worst)
        importance[keys] = ceilings.repeat(inner)
        going = np.tile(worst > floors[lanes], 2) & (np.append(splits - lefts, rights - splits) > 1)
        lefts, rights = np.append(lefts, splits)[going], np.append(splits, rights)[going]
        lanes, ceilings = np.tile(lanes, 2)[going], np.tile(ceilings, 2)[going]
    return importance


def _span_errors(values: Floats, times: Floats, keys: Ints, lefts: Ints, rights: Ints) -> Floats:
    first, second = values.take(lefts, 1), values.take(rights, 1)
    fractions = (times[keys] - times[lefts]) / (times[rights] - times[lefts])
    if len(values) != 4:
        return settled(distances(first + (second - first) * fractions, values.take(keys, 1)))
    cosines = (first * second).sum(axis=0)
    angles = np.arccos(np.minimum(np.abs(cosines), 1 - 1e-12))
    blends = first * np.sin(angles - fractions * angles) + second * np.copysign(np.sin(fractions * angles), cosines)
    errors = distances(blends / np.linalg.norm(blends, axis=0), values.take(keys, 1))
    errors += np.abs((first * second).sum(axis=0)) < _WIDEST_ARC
    return settled(np.round(errors, 9))
