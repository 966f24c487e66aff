"""The MESH codec: triangles over points, their mirror images, and the vertices that each point splits into."""

from typing import NamedTuple

import meshopt
import numpy as np

from ....native.reader import mesh as kernels
from ...arrays import Array, Ints, offsets_of
from .numbers import Numbers

VERTEX_COUNTS, TRIANGLE_COUNTS, TARGET_COUNTS = 3, 4, 5  # Columns of PRIM.
_IMAGE_COUNTS, _TRIANGLE_CODES, _TRIANGLE_DATA = range(3)  # Streams.


class Groups(NamedTuple):
    """Vertices that share a value, numbered so that the groups of the coded triangles come first."""

    group_of: Ints  # For each vertex, in coded order.
    owners: Ints  # Each group's primitive.
    sources: Ints  # For each of the last groups, the one that it is the mirror image of.


class Topology(NamedTuple):
    corners: Ints  # (triangles, 3) vertices in coded order: the coded triangles, then the mirror images.
    coded_triangles: int
    points: Groups
    vertex_sources: Ints  # As Groups.sources.
    order: Ints  # The coded number of each stored vertex.

    def stored(self, values: Array, groups: Groups) -> Array:
        """From a row for each group to one for each stored vertex."""
        return values.take(groups.group_of.take(self.order), axis=0)


def decode_mesh(numbers: Numbers, primitives: Ints) -> tuple[Ints, Topology]:
    """Return the INDX rows, and what the vertex sections need to know."""
    triangle_starts, vertex_starts = (offsets_of(primitives[:, at]) for at in (TRIANGLE_COUNTS, VERTEX_COUNTS))
    numbers.require(vertex_starts[-1] <= 3 * triangle_starts[-1], "does not have the vertices that PRIM counts")
    image_counts = numbers.take(_IMAGE_COUNTS, len(primitives))
    numbers.require((2 * image_counts <= primitives[:, TRIANGLE_COUNTS]).all(), "mirrors more triangles than it has")
    coded_starts = triangle_starts - offsets_of(image_counts)
    coded = _coded_triangles(numbers, int(coded_starts[-1]))
    rows, corners, point_of, order, point_owners, point_sources, vertex_sources, counts = numbers.read_with(
        kernels.decode_mesh,
        coded=coded,
        coded_starts=coded_starts,
        triangle_starts=triangle_starts,
        vertex_starts=vertex_starts,
        triangles=triangle_starts[-1],
        vertices=vertex_starts[-1],
    )
    point_count, point_images, vertex_images = counts
    points = Groups(point_of, point_owners[:point_count], point_sources[:point_images])
    return rows, Topology(corners, len(coded), points, vertex_sources[:vertex_images], order)


def read_groups(numbers: Numbers, topology: Topology) -> Groups:
    """Which vertices of a point share this section's value."""
    group_of, owners, sources, (count, images) = numbers.read_with(
        kernels.decode_groups,
        point_of=topology.points.group_of,
        point_owners=topology.points.owners,
        vertex_sources=topology.vertex_sources,
    )
    return Groups(group_of, owners[:count], sources[:images])


def _coded_triangles(numbers: Numbers, count: int) -> Ints:
    data = np.concatenate([numbers.take(_TRIANGLE_CODES, count + 1), numbers.rest(_TRIANGLE_DATA)])
    numbers.require(data.max() < 256, "has a triangle byte above 255")
    try:
        points: Ints = meshopt.decode_index_buffer(data.astype(np.uint8), 3 * count, 4)
    except (ValueError, RuntimeError):
        raise numbers.fault("has triangles that do not decode") from None
    return points.reshape(-1, 3)
