"""The GRID and MORPHS codecs: vertex values as whole numbers, predicted across the mesh."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, offsets_of, run_indices
from ..layout import GRID_ROUNDS, SEED_INTERVAL
from .numbers import Numbers, magnitude, unfold
from .topology import Groups, Topology, rising_order


class Grid(NamedTuple):
    cells: Floats  # (columns, groups), whole numbers.
    divisors: Floats  # For each group.
    signs: Floats  # (columns, primitives): -1 where a mirror image is negated.


def decode_grid(numbers: Numbers, topology: Topology, groups: Groups, primitives: int, columns: int) -> Grid:
    divisors = _divisors(numbers, primitives)
    mirrored = numbers.one(0)
    signs = np.where(numbers.take(0, columns * primitives).reshape(columns, -1), -1.0, 1.0)
    cells = np.zeros((columns, len(groups.owners)))
    count = groups.originals if mirrored else len(groups.owners)
    triangles = topology.corners[: topology.coded_triangles] if mirrored else topology.corners
    _spread(numbers, groups.of_vertex.take(triangles), cells, count)
    if mirrored:
        offsets = numbers.signed(3, columns * len(groups.sources)).reshape(columns, -1).cumsum(axis=1)
        cells[:, count:] = cells.take(groups.sources, 1) * signs.take(groups.owners[count:], 1) + offsets
    return Grid(cells, divisors[groups.owners], signs)


def tangents_of(grid: Grid) -> Floats:
    """(4, groups), from a point of the octahedron and a sign. Sign 0 is a primitive without tangents."""
    x, y = grid.cells[:2] / grid.divisors
    z = 1 - np.abs(x) - np.abs(y)
    under = np.maximum(-z, 0)
    x, y = np.where(x < 0, x + under, x - under), np.where(y < 0, y + under, y - under)
    length = np.sqrt(x * x + y * y + z * z)
    return np.where(grid.cells[2] == 0, 0, np.array([x / length, y / length, z / length, grid.cells[2]]))


def decode_morphs(numbers: Numbers, topology: Topology, primitives: Ints, by_point: bool) -> Floats:
    vertex_counts, targets = primitives[:, 3], primitives[:, 5].astype(np.int64)
    divisors = _divisors(numbers, len(primitives))
    counts, places = vertex_counts, run_indices(np.zeros_like(vertex_counts), vertex_counts)
    if by_point:
        owners = topology.points.owners
        counts = np.bincount(owners, minlength=len(primitives))
        ranks = np.empty(len(owners), np.int64)
        ranks[rising_order(owners)] = run_indices(np.zeros_like(counts), counts)
        places = ranks[topology.points.of_vertex[topology.order]]
    total = int((counts * targets).sum())
    deltas = np.stack([numbers.running(1 + axis, total) for axis in range(3)], axis=1)
    deltas = (deltas / divisors.repeat(counts * targets)[:, None]).astype(np.float32)
    lists = np.arange(len(primitives)).repeat(targets)  # One for each target of each primitive.
    rows = places[run_indices(offsets_of(vertex_counts)[lists], vertex_counts[lists])]
    return deltas.take(rows + offsets_of(counts[lists])[:-1].repeat(vertex_counts[lists]), axis=0)


def _divisors(numbers: Numbers, count: int) -> Floats:
    divisors = numbers.running(0, count).astype(np.uint32).view(np.float32).astype(np.float64)
    numbers.require((np.isfinite(divisors) & (divisors > 0)).all(), "has a divisor that is not positive")
    return divisors


def _spread(numbers: Numbers, triangles: Ints, cells: Floats, count: int) -> None:
    """Fill the first `count` groups, outwards from the seeds. Group `count` stands for none, and is never known."""
    columns, targets = len(cells), triangles.reshape(-1)
    known = np.zeros(count + 1, np.bool_)
    seeds, streams = _seeds(triangles, count)
    cells[:, seeds] = unfold(numbers.each(np.tile(streams, (columns, 1)))).cumsum(axis=1)
    known[seeds] = True
    ahead, behind = triangles[:, [1, 2, 0]].reshape(-1), triangles[:, [2, 0, 1]].reshape(-1)
    edges = ahead * count + behind
    order = rising_order(edges)
    edges, facing = np.append(edges[order], -1), np.append(targets[order], count)
    slots = np.empty(count, np.intp)
    for turn in range(GRID_ROUNDS):
        if turn % 4 == 0:  # Dropping the finished corners costs more than passing over them a few times.
            waiting = (~known.take(targets)).nonzero()[0]
            targets, ahead, behind = targets.take(waiting), ahead.take(waiting), behind.take(waiting)
        ready = (known.take(ahead) & known.take(behind) & ~known.take(targets)).nonzero()[0]
        if not len(ready):
            break
        first, second, aims = ahead[ready], behind[ready], targets[ready]
        wanted = second * count + first
        found = edges[:-1].searchsorted(wanted)
        across = np.where(edges[found] == wanted, facing[found], count)
        backed = known[across]
        a, b, c = cells.take(first, 1), cells.take(second, 1), cells.take(across, 1, mode="clip")
        ab, ac, bc = _squares(np.array([a - b, a - c, b - c]))
        diagonal = backed & (ab > np.maximum(ac, bc))
        middle = (a + b) * 0.5
        guesses = middle + (middle - c) * (backed * 0.75 + diagonal * 0.25)
        weights = 1.0 + backed + 6 * diagonal
        doubts = np.sqrt(ab) * (2 - diagonal)

        known[aims] = True
        reached = np.flatnonzero(np.bincount(aims))
        slots[reached] = np.arange(len(reached))
        which = slots[aims]
        total = np.bincount(which, weights)
        means = np.array([np.bincount(which, row) for row in guesses * weights]) / total
        doubt = np.full(len(reached), np.inf)
        np.minimum.at(doubt, which, doubts)
        streams = (6 + magnitude(doubt, 11))[None].repeat(columns, 0)
        cells[:, reached] = np.floor(means + 0.5) + unfold(numbers.each(streams))
    left = np.flatnonzero(~known[:count])
    cells[:, left] = numbers.signed(4, columns * len(left)).reshape(columns, -1).cumsum(axis=1)


def _squares(differences: Floats) -> Floats:
    squares = differences * differences
    total = squares[:, 0]
    for column in range(1, squares.shape[1]):
        total = total + squares[:, column]
    return total


def _seeds(triangles: Ints, count: int) -> tuple[Ints, Ints]:
    """The groups that are coded without a prediction from the mesh, and the stream of each."""
    numbered = np.arange(len(triangles)).repeat(3)
    firsts = np.full(count, len(triangles))
    np.minimum.at(firsts, triangles.reshape(-1), numbered)
    fresh = (firsts.take(triangles.reshape(-1)) == numbered).view(np.uint8)
    seeding = fresh[0::3] + fresh[1::3] + fresh[2::3] >= 2
    seeding[::SEED_INTERVAL] = True
    seeds = np.flatnonzero(seeding[firsts])
    return seeds, np.where(np.diff(firsts[seeds], prepend=-1) == 0, 5, 4)
