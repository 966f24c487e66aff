"""The GRID and MORPHS codecs: vertex values as whole numbers, predicted across the mesh."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, offsets_of, run_indices
from ...layout import MAX_GRID_ROUNDS
from .numbers import Numbers, magnitude, unfold
from .topology import Groups, Topology, rising_order

# For a vote without a far corner, with one, and across a diagonal: the factors of the edge's ends and of the far
# corner, the vote's weight, and the factor of its doubt.
_VOTES = np.array([[0.5, 1.75, 8], [0, 1.5, 8], [1, 2, 8], [2, 2, 1]])


class Grid(NamedTuple):
    cells: Floats  # (columns, groups), whole numbers.
    divisors: Floats  # For each group.
    signs: Floats  # (columns, primitives): -1 where a mirror image is negated.


def decode_grid(numbers: Numbers, topology: Topology, groups: Groups, primitives: int, columns: int) -> Grid:
    divisors = _divisors(numbers, primitives)
    mirrored, rounds, interval = numbers.take(0, 3).tolist()
    numbers.require(rounds <= MAX_GRID_ROUNDS and interval > 0, "has too many rounds or no seed interval")
    signs = np.where(numbers.take(0, columns * primitives).reshape(columns, -1), -1.0, 1.0)
    cells = np.zeros((columns, len(groups.owners)))
    count = groups.originals if mirrored else len(groups.owners)
    left: Ints = np.arange(count)
    if rounds:
        triangles = groups.of_vertex.take(topology.corners[: topology.coded_triangles if mirrored else None])
        left = _spread(numbers, triangles, cells, _seeds(triangles, count, interval), count, rounds)
    cells[:, left] = numbers.signed(4, columns * len(left)).reshape(columns, -1).cumsum(axis=1)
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
    cells = np.stack([numbers.running(1 + axis, total) for axis in range(3)], axis=1)
    deltas = (cells / divisors.repeat(counts * targets)[:, None]).astype(np.float32)
    lists = np.arange(len(primitives)).repeat(targets)  # One for each target of each primitive.
    rows = places[run_indices(offsets_of(vertex_counts)[lists], vertex_counts[lists])]
    return deltas.take(rows + offsets_of(counts[lists])[:-1].repeat(vertex_counts[lists]), axis=0)


def _divisors(numbers: Numbers, count: int) -> Floats:
    divisors = numbers.running(0, count).astype(np.uint32).view(np.float32).astype(np.float64)
    numbers.require((np.isfinite(divisors) & (divisors > 0)).all(), "has a divisor that is not positive")
    return divisors


def _spread(
    numbers: Numbers, triangles: Ints, cells: Floats, seeded: tuple[Ints, Ints], count: int, rounds: int
) -> Ints:
    """Fill the first `count` groups outwards from the seeds, and return those that were not reached."""
    columns, targets, (seeds, streams) = len(cells), triangles.reshape(-1), seeded
    known = np.zeros(count + 1, np.bool_)  # Group `count` stands for none, and is never known.
    cells[:, seeds] = unfold(numbers.each(streams[None].repeat(columns, 0))).cumsum(axis=1)
    known[seeds] = True
    corners = np.array([targets, *(triangles.take(turn, 1).reshape(-1) for turn in ([1, 2, 0], [2, 0, 1]))])
    edges = corners[1] * count + corners[2]
    order = rising_order(edges)
    edges, facing = np.append(edges[order], -1), np.append(targets[order], count)
    slots = np.empty(count, np.intp)
    for turn in range(rounds):
        if turn % 3 == 0:  # Dropping the finished corners costs more than passing over them a few times.
            corners = corners.take((~known.take(corners[0])).nonzero()[0], 1)
        have = known.take(corners)
        voters = corners.take(((have[1] & have[2]) > have[0]).nonzero()[0], 1)
        if not voters.size:
            break
        aims, wanted = voters[0].copy(), voters[2] * count + voters[1]
        found = edges[:-1].searchsorted(wanted)
        voters[0] = np.where(edges.take(found) == wanted, facing.take(found), count)
        ends = cells.take(voters, 1, mode="clip")  # The far corner of the triangle across the edge, then the edge.
        far, base, other = _squares(ends - ends.take([1, 2, 0], 1))
        kinds = known.take(voters[0]) * (1 + (base > np.maximum(far, other)))
        edge_weights, far_weights, weights, doubts = _VOTES.take(kinds, 1)
        votes = (ends[:, 1] + ends[:, 2]) * edge_weights - ends[:, 0] * far_weights

        known[aims] = True
        reached = np.bincount(aims).nonzero()[0]
        slots[reached] = np.arange(len(reached))
        which = slots.take(aims)
        means = np.array([np.bincount(which, row) for row in votes]) / np.bincount(which, weights)
        doubt = np.full(len(reached), np.inf)
        np.minimum.at(doubt, which, np.sqrt(base) * doubts)
        streams = (6 + magnitude(doubt, 11))[None].repeat(columns, 0)
        cells[:, reached] = np.floor(means + 0.5) + unfold(numbers.each(streams))
    return np.flatnonzero(~known[:count])


def _squares(differences: Floats) -> Floats:
    squares = differences * differences
    total: Floats = squares[0]
    for column in squares[1:]:
        total += column
    return total


def _seeds(triangles: Ints, count: int, interval: int) -> tuple[Ints, Ints]:
    """The groups that are coded without a prediction from the mesh, and the stream of each."""
    numbered = np.arange(len(triangles)).repeat(3)
    firsts = np.full(count, len(triangles))
    np.minimum.at(firsts, triangles.reshape(-1), numbered)
    fresh = (firsts.take(triangles.reshape(-1)) == numbered).view(np.uint8)
    seeding = fresh[0::3] + fresh[1::3] + fresh[2::3] >= 2
    seeding[::interval] = True
    seeds = np.flatnonzero(seeding[firsts])
    return seeds, np.where(np.diff(firsts[seeds], prepend=-1) == 0, 5, 4)
