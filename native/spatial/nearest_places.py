"""Pairs points with places on a surface, for two meshes whose vertices do not correspond."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..kernels import Kernel, require

_nearest_places = Kernel(
    "nearest_places",
    "out u32 corners[count, 2, 3]",
    "out f64 shares[count, 2, 3]",
    "f64 queries[count, poses, 3]",
    "f64 positions[vertices, poses, 3]",
    "u32 triangles[faces, 3] in 0..vertices",
    "size count",
    "size poses",
    "size vertices",
    "size faces",
    returns="status",
)


class Places(NamedTuple):
    """Two places for each point, as (points, 2, 3) vertices and their barycentric weights."""

    corners: NDArray[Any]
    shares: NDArray[Any]


def nearest_places(points: NDArray[Any], vertices: NDArray[Any], triangles: NDArray[Any]) -> Places:
    """`points` and `vertices` are (n, poses, 3), with the rest pose first.

    One place is the nearest at rest. The other stays nearest over all the poses, which tells apart surfaces that
    touch only at rest. Both lie on the surface, so the lesser distance is never below the true one.
    """
    require(0 < len(triangles) < 2**31 and points.shape[1], "there must be a pose and some triangles")
    return Places(*_nearest_places(queries=points, positions=vertices, triangles=triangles))
