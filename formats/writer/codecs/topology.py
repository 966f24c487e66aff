"""Writes the MESH codec, and says in which order that leaves the vertices."""

from typing import NamedTuple

import meshopt
import numpy as np

from ....native.writer.splits import first_use, split_symbols
from ...arrays import Bools, Ints, offsets_of
from ...layout import Codec
from .exact import Encoded
from .numbers import Numbers

# Streams of MESH. A corner's symbol goes to its first stream, plus what is seen at the corner before it.
_IMAGE_COUNTS, _TRIANGLE_CODES, _TRIANGLE_DATA, _UNMIRRORED, _TWIN_KINDS, _TWIN_NAMES = range(6)
_SYMBOLS_BY_CORNER = np.array([6, 7, 11])
_IMAGE_SYMBOLS = 15
_SHARING_SYMBOLS, _IMAGE_SHARING_SYMBOLS = 1, 2  # Streams of a vertex section.

_NEW_TWIN, _OWN_TWIN, _NAMED_TWIN = range(3)
_MOST_SEEN, _SEEN_FIRST = 2, 3
_TURNS = np.array([[0, 1, 2], [1, 2, 0], [2, 0, 1]])  # A triangle's corners, by the one that it starts with.
_REVERSED = np.array([0, 2, 1])


class HalfMesh(NamedTuple):
    """The triangles of all primitives, over any numbering of their vertices and points."""

    triangles: Ints  # (t, 3) vertices, grouped by primitive.
    mirrored: Ints  # The triangles, in rising order, that have a mirror image.
    images: Ints  # (m, 3): those images. Each corner is the twin of the corner in its place, so they wind backwards.
    points: Ints  # For each vertex. Vertices of a point have one position, and move alike.
    owners: Ints  # Each vertex's primitive.


class Sharing(NamedTuple):
    """Groups of vertices with one value, numbered in order of first use."""

    of_vertex: Ints  # In coded order.
    members: Ints  # For each group, one of its vertices in the caller's numbering.
    owners: Ints
    sources: Ints  # For each of the last groups, the group that it mirrors.

    @property
    def originals(self) -> int:
        return len(self.members) - len(self.sources)


class Layout(NamedTuple):
    corners: Ints  # (t + m, 3), in coded order.
    coded_triangles: int
    vertices: Ints  # The caller's number of each vertex, in coded order.
    vertex_sources: Ints
    points: Sharing
    stored: Ints  # The coded number of each stored vertex.
    triangles: Ints  # The INDX section.
    vertex_counts: Ints


def encode_mesh(mesh: HalfMesh, primitives: int) -> tuple[Encoded, Layout]:
    numbers, count = Numbers(), len(mesh.triangles)
    owners = mesh.owners[mesh.triangles[:, 0]]
    image_counts = np.bincount(owners[mesh.mirrored], minlength=primitives)
    numbers.put(_IMAGE_COUNTS, image_counts)
    coded, turns = _put_triangles(numbers, mesh.points.take(mesh.triangles))
    alone = np.ones(count, np.bool_)
    alone[mesh.mirrored] = False
    numbers.put(_UNMIRRORED, alone[image_counts[owners] > 0])

    triangles = _turned(mesh.triangles, _TURNS.take(turns, 0))
    images = _turned(mesh.images, _TURNS[:, _REVERSED].take(turns[mesh.mirrored], 0))
    given = np.concatenate([triangles, images])  # The caller's vertex at each corner, in coded order.
    source_corners = (3 * mesh.mirrored[:, None] + _REVERSED).reshape(-1)
    points, point_sources = _put_twins(numbers, mesh.points[given], coded, source_corners)
    corners, firsts = first_use(given)
    symbols, later = split_symbols(points, corners)
    _put_corner_symbols(numbers, symbols[: 3 * count], later[: 3 * count])
    _put_mirrored_symbols(numbers, _IMAGE_SYMBOLS, symbols, later, source_corners)

    vertices = given[firsts]
    members = np.empty(int(points.max()) + 1, np.int64)
    members[points[firsts]] = vertices
    stored, vertex_counts, local = _stored_order(mesh.owners[vertices], primitives)
    stored_triangles = np.argsort(np.append(owners, owners[mesh.mirrored]), kind="stable")
    layout = Layout(
        corners=corners.reshape(-1, 3),
        coded_triangles=count,
        vertices=vertices,
        vertex_sources=_sources(corners, firsts, source_corners),
        points=Sharing(points[firsts], members, mesh.owners[members], point_sources),
        stored=stored,
        triangles=local[corners].reshape(-1, 3).take(stored_triangles, 0),
        vertex_counts=vertex_counts,
    )
    return numbers.encoded(Codec.MESH), layout


def put_sharing(numbers: Numbers, layout: Layout, names: Ints) -> Sharing:
    """`names` numbers the groups in any way, for each of the caller's vertices. No group spans two points."""
    groups, firsts = first_use(names[layout.vertices])
    symbols, later = split_symbols(layout.points.of_vertex, groups)
    plain = len(groups) - len(layout.vertex_sources)
    numbers.put(_SHARING_SYMBOLS, symbols[:plain][later[:plain]])
    _put_mirrored_symbols(numbers, _IMAGE_SHARING_SYMBOLS, symbols, later, layout.vertex_sources)
    owners = layout.points.owners[layout.points.of_vertex[firsts]]
    return Sharing(groups, layout.vertices[firsts], owners, _sources(groups, firsts, layout.vertex_sources))


def _turned(triangles: Ints, slots: Ints) -> Ints:
    return triangles.take(slots.reshape(-1) + np.arange(0, triangles.size, 3).repeat(3))


def _sources(groups: Ints, firsts: Ints, item_sources: Ints) -> Ints:
    """For each group that one of the last items starts, the group of that item's source."""
    plain = len(groups) - len(item_sources)
    sources: Ints = groups[item_sources[firsts[firsts >= plain] - plain]]
    return sources


def _stored_order(owners: Ints, primitives: int) -> tuple[Ints, Ints, Ints]:
    """The coded vertices by primitive, how many each primitive has, and each vertex's number within its own."""
    stored, counts = np.argsort(owners, kind="stable"), np.bincount(owners, minlength=primitives)
    local = np.empty(len(owners), np.uint32)
    local[stored] = np.arange(len(owners)) - offsets_of(counts)[:-1].repeat(counts)
    return stored, counts.astype(np.int32), local


def _put_triangles(numbers: Numbers, points: Ints) -> tuple[Ints, Ints]:
    """The corners' points as they decode, and the corner with which meshoptimizer starts each triangle."""
    numbered = first_use(points.reshape(-1))[0].astype(np.uint32)
    data = np.frombuffer(meshopt.encode_index_buffer(numbered), np.uint8)
    numbers.put(_TRIANGLE_CODES, data[: len(points) + 1])
    numbers.put(_TRIANGLE_DATA, data[len(points) + 1 :])
    decoded = meshopt.decode_index_buffer(data, len(numbered), 4).reshape(-1)
    (a, b, c), (x, y, z) = numbered.reshape(-1, 3).T, decoded.reshape(-1, 3).T
    turns = np.where((a == x) & (b == y) & (c == z), 0, np.where((b == x) & (c == y) & (a == z), 1, 2))
    return decoded.astype(np.int64), turns


def _put_twins(numbers: Numbers, given: Ints, coded: Ints, source_corners: Ints) -> tuple[Ints, Ints]:
    """The coded point of every corner, and the source of each point that only images use."""
    count = int(coded.max()) + 1
    names = np.full(int(given.max()) + 1, -1)  # The coded number of each of the caller's points.
    names[given[: len(coded)]] = coded
    twin_of = np.full(count, -1)
    twin_of[coded[source_corners]] = given[len(coded) :]
    used = np.flatnonzero(twin_of >= 0)
    twins = twin_of[used]
    added = names[twins] < 0
    named = ~added & (names[twins] != used)
    numbers.put(_TWIN_KINDS, np.where(added, _NEW_TWIN, np.where(named, _NAMED_TWIN, _OWN_TWIN)))
    numbers.running(_TWIN_NAMES, names[twins[named]])
    names[twins[added]] = count + np.arange(np.count_nonzero(added))
    return names[given], used[added]


def _put_corner_symbols(numbers: Numbers, symbols: Ints, later: Bools) -> None:
    seen = np.where(later, np.minimum(symbols, _MOST_SEEN), _SEEN_FIRST)
    streams = np.tile(_SYMBOLS_BY_CORNER, len(symbols) // 3)
    streams[1::3] += seen[0::3]
    streams[2::3] += seen[1::3]
    numbers.put(streams[later], symbols[later])


def _put_mirrored_symbols(numbers: Numbers, stream: int, symbols: Ints, later: Bools, sources: Ints) -> None:
    last = slice(len(symbols) - len(sources), None)
    numbers.put(stream, np.where(symbols[last] == symbols[sources], 0, symbols[last] + 1)[later[last]])
