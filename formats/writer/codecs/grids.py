"""Writes the GRID and MORPHS codecs. Both take values that are already whole numbers, and lose nothing more."""

import numpy as np

from ...arrays import Floats, Ints, offsets_of
from ...layout import Codec
from .exact import Encoded
from .numbers import Numbers, bit_lengths, fold
from .topology import Layout, Sharing, first_use, put_sharing

# Each round costs a decoder time, and each seed costs bytes.
_ROUNDS = 24
_SEED_INTERVAL = 128  # Triangles.


def encode_grid(layout: Layout, names: Ints | None, cells: Ints, divisors: Floats) -> tuple[Encoded, Floats]:
    """`cells` has a row for each of the caller's vertices, and `names` their groups; None groups them by point.

    Also returns (primitives, columns): the signs by which mirror images were predicted.
    """
    candidates = []
    for mirrored, spread in ((True, False), (True, True), (False, True)):
        numbers = Numbers()
        sharing = layout.points if names is None else put_sharing(numbers, layout, names)
        values = cells[sharing.members]
        signs, offsets = _mirror_offsets(sharing, values, len(divisors))
        numbers.running(0, divisors.view(np.uint32))
        numbers.put(0, [mirrored, _ROUNDS * spread, _SEED_INTERVAL])
        numbers.put(0, signs.T < 0)
        values = values[: len(values) - mirrored * len(offsets)]
        if spread:
            triangles = sharing.of_vertex[layout.corners[: layout.coded_triangles if mirrored else None]]
            values = values[_put_spread(numbers, triangles, values)]
        numbers.running(4, values.T)
        if mirrored:
            numbers.running(3, offsets.T)
        candidates.append(numbers.encoded(Codec.GRID))
        if spread and 8 * np.count_nonzero(np.diff(offsets, axis=0)) <= offsets.size:  # The mirror serves well.
            break
    return min(candidates, key=lambda each: len(each.payload)), signs


def encode_morphs(layout: Layout, lists: list[Ints], divisors: Floats, by_point: bool) -> Encoded:
    """`lists` has each primitive's (targets, stored vertices, 3) whole deltas."""
    numbers, offsets = Numbers(), offsets_of(layout.vertex_counts)
    numbers.running(0, divisors.view(np.uint32))
    points = layout.points.of_vertex[layout.stored]
    rows: list[Ints] = [np.zeros((0, 3), np.int64)]
    for primitive, deltas in enumerate(lists):
        if len(deltas) and by_point:
            _, firsts = np.unique(points[offsets[primitive] : offsets[primitive + 1]], return_index=True)
            deltas = deltas[:, firsts]
        rows.append(deltas.reshape(-1, 3))
    for axis, column in enumerate(np.concatenate(rows).T):
        numbers.running(1 + axis, column)
    return numbers.encoded(Codec.MORPHS)


def _mirror_offsets(sharing: Sharing, values: Ints, primitives: int) -> tuple[Floats, Ints]:
    """For each primitive and column the sign that leaves the steadiest offsets, and those offsets."""
    last = slice(len(values) - len(sharing.sources), None)
    images, sources, owners = values[last], values[sharing.sources], sharing.owners[last]
    costs = np.zeros((2, primitives, values.shape[1]), np.int64)
    for cost, sign in zip(costs, (1, -1), strict=True):
        np.add.at(cost, owners, bit_lengths(np.abs(np.diff(images - sign * sources, axis=0, prepend=0)), 64))
    signs: Ints = np.where(costs[1] < costs[0], -1, 1)
    return signs.astype(np.float64), images - signs[owners] * sources


def _put_spread(numbers: Numbers, triangles: Ints, values: Ints) -> Ints:
    """Return the groups that are not reached. That depends on the triangles alone, so all are predicted at once."""
    count, targets = len(values), triangles.reshape(-1)
    a, b = np.roll(triangles, -1, axis=1).reshape(-1), np.roll(triangles, 1, axis=1).reshape(-1)
    rounds = np.full(count + 1, _ROUNDS + 1)
    seeds = _put_seeds(numbers, targets, values)
    rounds[seeds] = 0
    waiting = np.arange(len(targets))
    for turn in range(1, _ROUNDS + 1):
        waiting = waiting[rounds[targets[waiting]] > turn]
        ready = waiting[(rounds[a[waiting]] < turn) & (rounds[b[waiting]] < turn)]
        if not len(ready):
            break
        rounds[targets[ready]] = turn

    edges, corners = np.unique(a * count + b, return_index=True)
    voters = np.flatnonzero((np.maximum(rounds[a], rounds[b]) < rounds[targets]) & (rounds[targets] <= _ROUNDS))
    a, b, targets, every_target = a[voters], b[voters], targets[voters], targets
    places = np.minimum(edges.searchsorted(b * count + a), len(edges) - 1)
    c = every_target[corners[places]]
    backed = (edges[places] == b * count + a) & (rounds[c] < rounds[targets])
    pa, pb, pc = (values[each].astype(np.float64) for each in (a, b, c))
    base, one, other = (np.square(p - q).cumsum(axis=1)[:, -1] for p, q in ((pa, pb), (pa, pc), (pb, pc)))
    diagonal = backed & (base > one) & (base > other)
    kind = backed.astype(np.intp) + diagonal
    guesses = (pa + pb) / 2 + ((pa + pb) / 2 - pc) * np.array([0, 0.75, 1])[kind, None]
    weights = np.array([1.0, 2.0, 8.0])[kind]
    doubts = np.full(count, np.inf)
    np.minimum.at(doubts, targets, np.sqrt(base) * np.where(diagonal, 1, 2))

    reached = np.flatnonzero(doubts < np.inf)
    totals = np.bincount(targets, weights, count)[reached]
    means = np.array([np.bincount(targets, column * weights, count)[reached] / totals for column in guesses.T])
    residuals = fold(values[reached].T - np.floor(means + 0.5))
    order = np.argsort(np.tile(rounds[reached], len(residuals)), kind="stable")
    numbers.each(np.tile(6 + bit_lengths(doubts[reached], 11), len(residuals))[order], residuals.reshape(-1)[order])
    return np.flatnonzero(rounds[:count] > _ROUNDS)


def _put_seeds(numbers: Numbers, corners: Ints, values: Ints) -> Ints:
    firsts = first_use(corners)[1]
    homes = np.empty(len(values), np.int64)
    homes[corners[firsts]] = firsts // 3
    numbered = np.arange(len(corners)) // 3
    newcomers = np.bincount(numbered, homes[corners] == numbered)
    seeds = np.flatnonzero((newcomers[homes] > 1) | (homes % _SEED_INTERVAL == 0))
    follows = np.append(False, homes[seeds[1:]] == homes[seeds[:-1]])
    numbers.each(4 + follows, fold(np.diff(values[seeds].T, prepend=0)))
    return seeds
