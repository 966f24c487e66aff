"""The GRID, NORMALS and MORPHS codecs: vertex values as whole numbers, predicted across the mesh."""

from typing import NamedTuple

import numpy as np

from ....native.reader import cells as cell_kernels
from ....native.reader import normals as normal_kernels
from ...arrays import Floats, Ints, offsets_of, run_indices
from .numbers import Numbers, unfold
from .topology import TARGET_COUNTS, VERTEX_COUNTS, Groups, Topology

_DIVISORS, _DELTAS_BY_AXIS = 0, 1  # Streams.
_MORPH_BLOCK = 1 << 16  # Deltas decoded at once. All together, their temporaries would be five times the result.


class Grid(NamedTuple):
    cells: Floats  # (groups, columns), whole numbers.
    divisors: Floats  # (groups, 1)
    signs: Floats  # (primitives, columns): -1 where a mirror image is negated.

    def values(self) -> Floats:
        return (self.cells / self.divisors + 0.0).astype(np.float32)

    def tangents(self) -> Floats:
        """From a point of the octahedron and a sign. Sign 0 is a primitive without tangents."""
        (x, y), signs = (self.cells[:, :2] / self.divisors).T, self.cells[:, 2]
        z = 1 - np.abs(x) - np.abs(y)
        under = np.maximum(-z, 0)
        x, y = np.where(x < 0, x + under, x - under), np.where(y < 0, y + under, y - under)
        length = np.sqrt(x * x + y * y + z * z)
        columns = np.where(signs == 0, 0, np.array([x / length, y / length, z / length, signs]))
        return np.ascontiguousarray((columns + 0.0).T, np.float32)


def decode_grid(numbers: Numbers, topology: Topology, groups: Groups, primitives: int, columns: int) -> Grid:
    divisors = _divisors(numbers, primitives)
    cells, signs = numbers.read_with(
        cell_kernels.decode_cells,
        corners=topology.corners,
        coded_triangles=topology.coded_triangles,
        columns=columns,
        primitives=primitives,
        **groups._asdict(),
    )
    return Grid(cells, divisors.take(groups.owners)[:, None], signs)


def decode_normals(numbers: Numbers, topology: Topology, groups: Groups, positions: Grid) -> Floats:
    normals: Floats = numbers.read_with(
        normal_kernels.decode_normals,
        cells=positions.cells,
        signs=positions.signs,
        point_of=topology.points.group_of,
        corners=topology.corners,
        **groups._asdict(),
    )
    return normals


def decode_morphs(numbers: Numbers, topology: Topology, primitives: Ints, by_point: bool) -> Floats:
    vertex_counts, targets = primitives[:, VERTEX_COUNTS], primitives[:, TARGET_COUNTS].astype(np.int64)
    divisors = _divisors(numbers, len(primitives))
    # Each primitive's number of elements, and the element of each stored vertex.
    counts, places = vertex_counts, run_indices(np.zeros_like(vertex_counts), vertex_counts)
    if by_point:
        owners = topology.points.owners
        counts = np.bincount(owners, minlength=len(primitives))
        ranks = np.empty(len(owners), np.int64)
        ranks[owners.argsort(kind="stable")] = run_indices(np.zeros_like(counts), counts)
        places = topology.stored(ranks, topology.points)
    total = int((counts * targets).sum())
    streams = [numbers.take(_DELTAS_BY_AXIS + axis, total) for axis in range(3)]
    deltas = np.empty((int((vertex_counts * targets).sum()), 3), np.float32)
    starts, sums, read, written = offsets_of(vertex_counts), np.zeros((3, 1), np.int64), 0, 0
    for primitive in np.flatnonzero(targets * counts).tolist():
        count, own = int(counts[primitive]), places[starts[primitive] : starts[primitive + 1]]
        step = max(_MORPH_BLOCK // len(own), 1)
        for first in range(0, targets[primitive], step):
            some = min(step, int(targets[primitive]) - first)
            cells = unfold(np.array([each[read : read + some * count] for each in streams])).cumsum(axis=1) + sums
            values = np.ascontiguousarray((cells / divisors[primitive]).T, np.float32).reshape(some, count, 3)
            deltas[written : written + some * len(own)] = values.take(own, axis=1).reshape(-1, 3)
            sums, read, written = cells[:, -1:], read + some * count, written + some * len(own)
    return deltas


def _divisors(numbers: Numbers, count: int) -> Floats:
    divisors = numbers.running(_DIVISORS, count).astype(np.uint32).view(np.float32).astype(np.float64)
    numbers.require((np.isfinite(divisors) & (divisors > 0)).all(), "has a divisor that is not positive")
    return divisors
