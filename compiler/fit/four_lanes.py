"""Reduces vertices to four joints, chosen and weighted so that they move as they did.

The squared error over all poses depends only on how far each pair of joints carries a vertex apart, which is a
quadratic form in its position (see native/fit/best_four.c). Those forms are rounded, and all that follows is done in
a fixed order, so the weights are the same on every machine.
"""

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.limits import INFLUENCES
from ...native.fit.best_four import best_four
from ...native.fit.joint_pairs import joint_pairs
from ...native.fit.pair_forms import pair_forms
from ..rules.weights import weight_sums
from .motion import NOISE, Gauge, Moves

_RIDGE = 1e-3  # Of the largest spread: keeps weights near the source's where the poses do not tell joints apart.
_GAIN = 1e-3  # A fit must beat the four largest weights by this share, so that noise never decides.
_FORM_BITS = 26


def reduce_to_four(gauge: Gauge, weights: Floats, choice: int, unit_scale: float) -> tuple[Floats, Moves]:
    """New weights in the same lanes, at most four of them positive, and how far that moves each vertex.

    The lanes of a vertex must be distinct joints in order of falling weight, and sum to 1. In the gauge, a lane without
    weight must repeat the first joint. The four are chosen among the first `choice` lanes.
    """
    trials = _trials(weights, _fit(gauge, weights, choice))
    best, (moves, *others) = trials[0], gauge.measure(trials - weights)
    for trial, (metres, poses) in zip(trials[1:], others, strict=True):
        better = metres < moves.metres * (1 - _GAIN) - NOISE * unit_scale
        np.copyto(best, trial, where=better[:, None])
        moves = Moves(np.where(better, metres, moves.metres), np.where(better, poses, moves.poses))
    return best, moves


def _trials(weights: Floats, fitted: Floats) -> Floats:
    """(3, vertices, lanes) in float32, as they would be stored: the four largest weights, the fit, and a compromise."""
    largest = weights[:, :INFLUENCES] / weight_sums(weights[:, :INFLUENCES])[:, None]
    trials = np.zeros((3, *weights.shape), np.float32)
    trials[0, :, :INFLUENCES], trials[1:] = largest, fitted
    # Least squares spreads the error, but the largest error decides, and there a step part of the way can do better.
    same_joints = ~fitted[:, INFLUENCES:].any(axis=1)
    trials[2, same_joints, :INFLUENCES] = (largest[same_joints] + fitted[same_joints, :INFLUENCES]) / 2
    return trials


def _fit(gauge: Gauge, weights: Floats, choice: int) -> Floats:
    pairs, pair_of = joint_pairs(gauge.slots, min(choice, weights.shape[1]))
    reach = max(float(np.abs(gauge.points).max()), 1e-30)
    points = np.column_stack([gauge.points / reach, np.ones(len(gauge.points))])
    starts = gauge.owners.searchsorted(np.arange(len(weights) + 1))
    return best_four(weights, starts, points, pair_of, _rounded_forms(gauge, pairs, reach), _RIDGE)


def _rounded_forms(gauge: Gauge, pairs: Ints, reach: float) -> Floats:
    """(pairs, 10): the upper triangles of the forms, for points divided by `reach`."""
    forms = pair_forms(gauge.poses.tables(), pairs)
    row_scales, column_scales = np.array([reach, reach, reach, 1])[np.array(np.triu_indices(4))]
    forms = np.where(np.isfinite(forms), forms, 0) * column_scales * row_scales
    sizes = np.abs(forms).max(axis=1, keepdims=True)
    # The odd factor keeps a size that is a power of two, as closed forms give, off the edge between two exponents.
    exponents = np.frexp(1.37 * np.maximum(sizes, 1e-6 * sizes.max()))[1] - _FORM_BITS
    rounded: Floats = np.ldexp(np.rint(np.ldexp(forms, -exponents)), exponents)
    return rounded
