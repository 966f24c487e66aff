"""The MESH codec: triangles over points, their mirror images, and the vertices that each point splits into."""

from typing import NamedTuple

import meshopt
import numpy as np

from ...arrays import Bools, Ints, offsets_of
from .numbers import Numbers, unfold

_NEW = 1  # The split symbol of an item that starts a group.


class Groups(NamedTuple):
    """Vertices that share a value, numbered so that the groups of the coded triangles come first."""

    of_vertex: Ints  # For each vertex, in coded order.
    owners: Ints  # Each group's primitive.
    sources: Ints  # For each of the last groups, the one that it is the mirror image of.

    @property
    def originals(self) -> int:
        return len(self.owners) - len(self.sources)


class Topology(NamedTuple):
    corners: Ints  # (triangles, 3) vertices in coded order: the coded triangles, then the mirror images.
    coded_triangles: int
    points: Groups
    vertex_sources: Ints  # As Groups.sources.
    order: Ints  # The coded number of each stored vertex.


def decode_mesh(numbers: Numbers, primitives: Ints) -> tuple[Ints, Topology]:
    """Return the INDX rows, and what the vertex sections need to know."""
    vertex_counts, totals = primitives[:, 3], primitives[:, 4].astype(np.int64)
    image_counts = numbers.take(0, len(primitives))
    numbers.require((2 * image_counts <= totals).all(), "mirrors more triangles than it has")
    owners = np.arange(len(primitives)).repeat(totals - image_counts)
    coded = _coded_triangles(numbers, len(owners))
    mirrored = np.flatnonzero(image_counts[owners])
    mirrored = mirrored[numbers.take(3, len(mirrored)) == 0]
    found = np.bincount(owners[mirrored], minlength=len(primitives))
    numbers.require(np.array_equal(found, image_counts), "miscounts its mirrored triangles")
    source_corners = (3 * mirrored[:, None] + [0, 2, 1]).reshape(-1)
    images, point_sources = _mirror_points(numbers, coded, coded[source_corners])
    points, owners = np.concatenate([coded, images]), np.concatenate([owners, owners[mirrored]])

    point_owners = np.full(int(points.max()) + 1, -1)
    point_owners[points] = owners.repeat(3)
    sound = point_owners.min() >= 0 and np.array_equal(point_owners[points], owners.repeat(3))
    numbers.require(sound, "has a point that is not in exactly one primitive")

    by_point, later = _runs(points)
    symbols = np.full(len(points), _NEW)
    context = np.full(len(coded) // 3, 6)
    for slot in range(3):
        column, asked = symbols[slot : len(coded) : 3], later[slot : len(coded) : 3]
        column[asked] = numbers.each(context[asked])
        context = 7 + 4 * slot + np.where(asked, np.minimum(column, 2), 3)
    _mirror_symbols(numbers, 15, symbols, later, source_corners)
    corners, firsts = _split(numbers, symbols, by_point, later)
    vertex_owners = owners[firsts // 3]
    found = np.bincount(vertex_owners, minlength=len(primitives))
    numbers.require(np.array_equal(found, vertex_counts), "does not have the vertices that PRIM counts")

    order = vertex_owners.argsort(kind="stable")
    places = np.empty(len(order), np.uint32)
    places[order] = np.arange(len(order)) - offsets_of(vertex_counts)[:-1].repeat(vertex_counts)
    vertex_sources = corners[source_corners[firsts[firsts >= len(coded)] - len(coded)]]
    corners = corners.reshape(-1, 3)
    groups = Groups(points[firsts], point_owners, point_sources)
    rows = places.take(corners.take(owners.argsort(kind="stable"), axis=0))
    return rows, Topology(corners, len(coded) // 3, groups, vertex_sources, order)


def read_groups(numbers: Numbers, topology: Topology) -> Groups:
    """Which vertices of a point share this section's value, from streams 1 and 2."""
    points, sources = topology.points.of_vertex, topology.vertex_sources
    originals = len(points) - len(sources)
    by_point, later = _runs(points)
    symbols = np.full(len(points), _NEW)
    symbols[:originals][later[:originals]] = numbers.take(1, int(later[:originals].sum()))
    _mirror_symbols(numbers, 2, symbols, later, sources)
    groups, firsts = _split(numbers, symbols, by_point, later)
    owners = topology.points.owners[points[firsts]]
    return Groups(groups, owners, groups[sources[firsts[firsts >= originals] - originals]])


def rising_order(keys: Ints) -> Ints:
    """A stable order. Sorting is far quicker than ranking, so each key carries its place in its low bits."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return keys.argsort(kind="stable")
    order: Ints = np.sort(keys.astype(np.int64) << bits | np.arange(len(keys))) & ((1 << bits) - 1)
    return order


def _coded_triangles(numbers: Numbers, count: int) -> Ints:
    data = np.concatenate([numbers.take(1, count + 1), numbers.rest(2)])
    numbers.require(data.max() < 256, "has a triangle byte above 255")
    try:
        decoded = meshopt.decode_index_buffer(data.astype(np.uint8), 3 * count, 4)
    except (ValueError, RuntimeError):
        raise numbers.fault("has triangles that do not decode") from None
    points: Ints = decoded.astype(np.int64)
    numbers.require(points.max() < len(points), "names a point past the end")
    return points


def _mirror_points(numbers: Numbers, coded: Ints, reflected: Ints) -> tuple[Ints, Ints]:
    """The image of each of the `reflected` points, and the source of each point that this adds."""
    count = int(coded.max()) + 1
    used = np.flatnonzero(np.bincount(reflected))
    kinds = numbers.take(4, len(used))
    numbers.require(kinds.max(initial=0) <= 2, "has an unknown kind of mirror image")
    twins = np.arange(count)
    added, named = used[kinds == 0], used[kinds == 2]
    twins[named] = unfold(numbers.take(5, len(named))).cumsum()
    numbers.require(0 <= twins.min() <= twins.max() < count, "mirrors a point onto none")
    twins[added] = count + np.arange(len(added))
    return twins[reflected], added


def _runs(points: Ints) -> tuple[Ints, Bools]:
    """The items in order of their points, and for each item whether an earlier one has its point."""
    order = rising_order(points)
    ordered = points[order]
    later = np.zeros(len(points), np.bool_)
    later[order[1:]] = ordered[1:] == ordered[:-1]
    return order, later


def _mirror_symbols(numbers: Numbers, stream: int, symbols: Ints, later: Bools, sources: Ints) -> None:
    start = len(symbols) - len(sources)
    asked = np.flatnonzero(later[start:])
    told = numbers.take(stream, len(asked))
    symbols[start + asked] = np.where(told == 0, symbols[sources[asked]], told - 1)


def _split(numbers: Numbers, symbols: Ints, by_point: Ints, later: Bools) -> tuple[Ints, Ints]:
    """Each item's group, and each group's first item. Symbol 0 joins the point's latest group, 2 the one before."""
    ordered = symbols[by_point]
    fresh = ordered == _NEW
    latest = fresh.cumsum() - 1
    chosen = latest - np.maximum(ordered - 1, 0)
    earliest = np.maximum.accumulate(np.where(later[by_point], 0, latest))
    numbers.require((chosen >= earliest).all(), "joins a group that its point does not have")
    starts = symbols == _NEW
    groups = np.empty(len(symbols), np.int64)
    groups[by_point] = (starts.cumsum() - 1)[by_point[fresh]][chosen]
    return groups, np.flatnonzero(starts)
