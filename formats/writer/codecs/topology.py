"""Writes the MESH codec, and says in which order that leaves the vertices."""

from typing import NamedTuple

import meshopt
import numpy as np

from ...arrays import Bools, Ints, offsets_of
from ...layout import Codec
from .exact import Encoded
from .numbers import Numbers, fold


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


class Layout(NamedTuple):
    corners: Ints  # (t + m, 3), in coded order.
    coded_triangles: int
    vertices: Ints  # The caller's number of each vertex, in coded order.
    vertex_sources: Ints
    points: Sharing
    stored: Ints  # The coded number of each stored vertex.
    triangles: Ints  # The INDX section.
    vertex_counts: Ints


def first_use(names: Ints) -> tuple[Ints, Ints]:
    """Renumber in order of first use. Returns the new numbers, and where each is first used."""
    firsts = np.full(int(names.max()) + 1, len(names))
    np.minimum.at(firsts, names, np.arange(len(names)))
    is_first = firsts[names] == np.arange(len(names))
    return (is_first.cumsum() - 1)[firsts[names]], np.flatnonzero(is_first)


def encode_mesh(mesh: HalfMesh, primitives: int) -> tuple[Encoded, Layout]:
    numbers, count = Numbers(), len(mesh.triangles)
    owners = mesh.owners[mesh.triangles[:, 0]]
    image_counts = np.bincount(owners[mesh.mirrored], minlength=primitives)
    numbers.put(0, image_counts)
    coded, turns = _put_triangles(numbers, mesh.points[mesh.triangles])
    triangles = np.take_along_axis(mesh.triangles, (turns[:, None] + np.arange(3)) % 3, axis=1)
    images = np.take_along_axis(mesh.images, (turns[mesh.mirrored, None] - np.arange(3)) % 3, axis=1)
    alone = np.ones(count, np.bool_)
    alone[mesh.mirrored] = False
    numbers.put(3, alone[image_counts[owners] > 0])

    given = np.concatenate([triangles, images]).reshape(-1)
    source_corners = np.arange(3 * count).reshape(-1, 3)[mesh.mirrored][:, [0, 2, 1]].reshape(-1)
    points, point_sources = _put_twins(numbers, mesh.points[given], coded, source_corners)
    corners, firsts = first_use(given)
    symbols, later = _split_symbols(points, corners, firsts)
    streams = np.full((count, 3), 6)
    seen = np.where(later, np.minimum(symbols, 2), 3)[: 3 * count].reshape(-1, 3)
    streams[:, 1:] = seen[:, :2] + [7, 11]
    for slot in range(3):
        asked = np.flatnonzero(later[slot : 3 * count : 3])
        numbers.each(streams[asked, slot], symbols[3 * asked + slot])
    _put_mirrored_symbols(numbers, 15, symbols, later, source_corners)

    vertices = given[firsts]
    members = np.empty(int(points.max()) + 1, np.int64)
    members[points[firsts]] = vertices
    stored = np.argsort(mesh.owners[vertices], kind="stable")
    vertex_counts = np.bincount(mesh.owners[vertices], minlength=primitives)
    local = np.argsort(stored) - offsets_of(vertex_counts)[mesh.owners[vertices]]
    rows = local[corners].reshape(-1, 3)[np.argsort(np.append(owners, owners[mesh.mirrored]), kind="stable")]
    layout = Layout(
        corners=corners.reshape(-1, 3),
        coded_triangles=count,
        vertices=vertices,
        vertex_sources=corners[source_corners[firsts[firsts >= 3 * count] - 3 * count]],
        points=Sharing(points[firsts], members, mesh.owners[members], point_sources),
        stored=stored,
        triangles=rows.astype(np.uint32),
        vertex_counts=vertex_counts.astype(np.int32),
    )
    return numbers.encoded(Codec.MESH), layout


def put_sharing(numbers: Numbers, layout: Layout, names: Ints) -> Sharing:
    """`names` numbers the groups in any way, for each of the caller's vertices. No group spans two points."""
    groups, firsts = first_use(names[layout.vertices])
    symbols, later = _split_symbols(layout.points.of_vertex, groups, firsts)
    plain = len(groups) - len(layout.vertex_sources)
    numbers.put(1, symbols[:plain][later[:plain]])
    _put_mirrored_symbols(numbers, 2, symbols, later, layout.vertex_sources)
    sources = groups[layout.vertex_sources[firsts[firsts >= plain] - plain]]
    return Sharing(groups, layout.vertices[firsts], layout.points.owners[layout.points.of_vertex[firsts]], sources)


def _put_triangles(numbers: Numbers, points: Ints) -> tuple[Ints, Ints]:
    """The corners' points as they decode, and the corner with which meshoptimizer starts each triangle."""
    numbered = first_use(points.reshape(-1))[0].astype(np.uint32)
    data = np.frombuffer(meshopt.encode_index_buffer(numbered), np.uint8)
    numbers.put(1, data[: len(points) + 1])
    numbers.put(2, data[len(points) + 1 :])
    decoded, before = meshopt.decode_index_buffer(data, len(numbered), 4).reshape(-1, 3), numbered.reshape(-1, 3)
    turns = np.argmax([(np.roll(before, -turn, axis=1) == decoded).all(axis=1) for turn in range(3)], axis=0)
    return decoded.reshape(-1).astype(np.int64), turns


def _put_twins(numbers: Numbers, given: Ints, coded: Ints, source_corners: Ints) -> tuple[Ints, Ints]:
    """The coded point of every corner, and the source of each point that only images use."""
    names = np.full(int(given.max()) + 1, -1)
    names[given[: len(coded)]] = coded
    used, where = np.unique(coded[source_corners], return_index=True)
    twins = given[len(coded) + where]
    added = names[twins] < 0
    named = ~added & (names[twins] != used)
    numbers.put(4, np.where(added, 0, 1 + named))
    numbers.put(5, fold(np.diff(names[twins[named]], prepend=0)))
    names[twins[added]] = coded.max() + 1 + np.arange(np.count_nonzero(added))
    return names[given], used[added]


def _split_symbols(points: Ints, groups: Ints, firsts: Ints) -> tuple[Ints, Bools]:
    """Each item's symbol, and whether it needs one: the first item of a point does not."""
    ranks = np.empty(len(firsts), np.int64)
    ranks[np.argsort(points[firsts], kind="stable")] = np.arange(len(firsts))
    order = np.argsort(points, kind="stable")
    mine = ranks[groups[order]]
    behind = np.maximum.accumulate(mine) - mine
    symbols = np.empty(len(points), np.int64)
    symbols[order] = behind + (behind > 0)
    symbols[firsts] = 1
    later = np.ones(len(points), np.bool_)
    later[first_use(points)[1]] = False
    return symbols, later


def _put_mirrored_symbols(numbers: Numbers, stream: int, symbols: Ints, later: Bools, sources: Ints) -> None:
    last = slice(len(symbols) - len(sources), None)
    numbers.put(stream, np.where(symbols[last] == symbols[sources], 0, symbols[last] + 1)[later[last]])
