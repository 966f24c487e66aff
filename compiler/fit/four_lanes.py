"""Reduces vertices to four joints, chosen and weighted so that they move as they did.

If q[a] is where joint a alone would carry a vertex, and x is a change of weights that sums to zero, the vertex moves
by |Σ x[a] q[a]|² = -½ Σ x[a] x[b] |q[a] - q[b]|². So the squared error over all poses depends only on the *spread*
|q[a] - q[b]|² of each pair of joints, summed over the poses, which is a quadratic form in the vertex's position.
Those forms are rounded, and all that follows is element-wise, so the weights are the same on every machine.
"""

from itertools import combinations

import numpy as np

from ...formats.arrays import Floats, Ints
from ..rules.weights import weight_sums
from ..vectors import cross, dot
from .motion import NOISE, Gauge, Moves

_RIDGE = 1e-3  # Of the largest spread: keeps weights near the source's where the poses do not tell joints apart.
_GAIN = 1e-3  # A fit must beat the four largest weights by this share, so that noise never decides.
_FORM_BITS = 26
_CHUNK = 1_024


def reduce_to_four(gauge: Gauge, weights: Floats, choice: int, unit_scale: float) -> tuple[Floats, Moves]:
    """New weights in the same lanes, at most four of them positive, and how far that moves each vertex.

    The lanes of a vertex must be distinct joints in order of falling weight, and sum to 1. The four are chosen among
    the first `choice` of them.
    """
    largest = np.where(np.arange(weights.shape[1]) < 4, weights, 0)
    largest /= weight_sums(largest)[:, None]
    fitted = _fit(gauge, weights, choice)
    # Least squares spreads the error, but the largest error decides, and there a step part of the way can do better.
    same_joints = (fitted[:, 4:] == 0).all(axis=1, keepdims=True)
    trials = [largest, fitted, np.where(same_joints, (largest + fitted) / 2, fitted)]
    trials = [trial.astype(np.float32).astype(np.float64) for trial in trials]
    best, (moves, *others) = trials[0], gauge.measure(*(trial - weights for trial in trials))
    for trial, (metres, poses) in zip(trials[1:], others, strict=True):
        better = metres < moves.metres * (1 - _GAIN) - NOISE * unit_scale
        best = np.where(better[:, None], trial, best)
        moves = Moves(np.where(better, metres, moves.metres), np.where(better, poses, moves.poses))
    return best, moves


def _fit(gauge: Gauge, weights: Floats, choice: int) -> Floats:
    counts = np.count_nonzero(weights, axis=1)
    slots = np.where(weights[gauge.owners] > 0, gauge.slots, gauge.slots[:, :1])
    width = int(slots.max()) + 1
    kinds, kind_of = np.unique(slots, axis=0, return_inverse=True)
    left, right = kinds[:, :choice, None], kinds[:, None, :]
    pairs, pair_of = np.unique(np.minimum(left, right) * width + np.maximum(left, right), return_inverse=True)
    pair_of = pair_of.reshape(len(kinds), -1, slots.shape[1])
    reach = max(float(np.abs(gauge.points[:, :3]).max()), 1e-30)
    scales = np.array([reach, reach, reach, 1])
    forms, points = _pair_forms(gauge, *np.divmod(pairs, width), scales), gauge.points / scales

    fitted = np.zeros_like(weights)
    firsts = gauge.owners.searchsorted(np.arange(len(weights) + 1))
    for start in range(0, len(weights), _CHUNK):
        stop = min(start + _CHUNK, len(weights))
        uses = slice(firsts[start], firsts[stop])
        own, point = pair_of[kind_of.ravel()[uses]], points[uses, :, None, None]
        by_use = np.zeros(own.shape)
        for i in range(4):
            for j in range(i, 4):
                by_use += forms[:, i, j][own] * (point[:, i] * point[:, j] * (1 if i == j else 2))
        spreads = np.zeros((stop - start, *own.shape[1:]))
        np.add.at(spreads, gauge.owners[uses] - start, by_use)
        choices = np.minimum(counts[start:stop], choice)
        for lanes in np.unique(choices).tolist():
            rows = np.flatnonzero(choices == lanes)
            fitted[start + rows] = _best_four(spreads[rows, :lanes], weights[start + rows])
    return fitted


def _pair_forms(gauge: Gauge, left: Ints, right: Ints, scales: Floats) -> Floats:
    """(pairs, 4, 4): the sum over the poses of (A - B)ᵀ(A - B), for points divided by `scales`."""
    forms = np.zeros((len(left), 4, 4))
    for table in gauge.poses.tables():
        for start in range(0, len(left), 32):
            part = slice(start, start + 32)
            gaps = (table.palettes[left[part]] - table.palettes[right[part]]).reshape(len(left[part]), 4, -1)
            forms[part] += gaps @ gaps.transpose(0, 2, 1)
    forms = np.where(np.isfinite(forms), forms, 0) * scales * scales[:, None]
    sizes = np.abs(forms).max(axis=(1, 2), keepdims=True)
    # The odd factor keeps a size that is a power of two, as closed forms give, off the edge between two exponents.
    exponents = np.frexp(1.37 * np.maximum(sizes, 1e-6 * sizes.max()))[1] - _FORM_BITS
    rounded: Floats = np.ldexp(np.rint(np.ldexp(forms, -exponents)), exponents)
    return rounded


def _best_four(spreads: Floats, weights: Floats) -> Floats:
    """Try every four of the first lanes. `spreads` is (vertices, those lanes, all lanes)."""
    count, choice, lanes = spreads.shape
    largest = spreads.max(axis=(1, 2), keepdims=True)
    spreads = spreads / np.where(largest > 0, largest, 1) + _RIDGE * (1 - np.eye(choice, lanes))
    fours = np.array(list(combinations(range(choice), 4)))
    pulls = dot(spreads, weights[:, None])[:, fours]  # (vertices, fours, 4): each joint's spread from the target.
    among = spreads[:, fours[:, :, None], fours[:, None, :]]
    # The first weight is 1 less the others, which leaves a 3 × 3 system for Cramer's rule.
    edges = among[..., 0, 1:]
    gram = (edges[..., :, None] + edges[..., None, :] - among[..., 1:, 1:]) / 2
    wanted = (edges + pulls[..., :1] - pulls[..., 1:]) / 2
    minors = [cross(gram[..., (row + 1) % 3, :], gram[..., (row + 2) % 3, :]) for row in range(3)]
    volume = dot(minors[0], gram[..., 0, :])
    x, y, z = (dot(minor, wanted) / np.where(volume > 0, volume, 1) for minor in minors)
    shares = np.maximum(np.stack([1 - x - y - z, x, y, z], axis=-1), 0)
    shares /= dot(shares, np.ones(4))[..., None]
    errors = dot(shares, pulls) - dot(shares, dot(among, shares[..., None, :])) / 2
    rows, best = np.arange(count), errors.argmin(axis=1)
    fitted = np.zeros_like(weights)
    fitted[rows[:, None], fours[best]] = shares[rows, best]
    return fitted
