"""Pairs the vertices of one mesh with points on another, for two versions whose vertices do not correspond."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ...formats.arrays import Floats, Ints

_NEIGHBOURS = 8
_CHUNK = 4_096  # Vertices whose candidates are held at once.
_SIZE_CLASSES = 5  # Each holds triangles a quarter as wide as the one before.


class SurfaceMatch:
    """Ties each of the `points` to places on the surface of the `vertices`. Both are (n, poses, 3), rest pose first.

    One place is the nearest at rest. The other stays nearest over all the poses, which tells apart surfaces that
    touch only at rest. Both lie on the surface, so the lesser distance is never below the true one.
    """

    def __init__(self, points: Floats, vertices: Floats, triangles: Ints) -> None:
        self._at_rest, self._throughout = _match(points, vertices, triangles)

    def largest_squares(self, points: Floats, vertices: Floats) -> Floats:
        """For each of any poses, the squared distance of the point that is furthest from its places."""
        flat = vertices.reshape(len(vertices), -1)
        squares = _squared_gaps(self._throughout @ flat, points)
        # The other place can only lower a distance, so only points that may still be the furthest need it.
        leaders = np.unique(squares.argmax(axis=0))
        floor = self._lesser(leaders, squares, points, flat).max(axis=0)
        rivals = np.union1d(leaders, np.flatnonzero((squares > floor).any(axis=1)))
        largest: Floats = self._lesser(rivals, squares, points, flat).max(axis=0)
        return largest

    def _lesser(self, rows: Ints, squares: Floats, points: Floats, flat: Floats) -> Floats:
        lesser: Floats = np.minimum(squares[rows], _squared_gaps(self._at_rest[rows] @ flat, points[rows]))
        return lesser


def _squared_gaps(places: Floats, points: Floats) -> Floats:
    gaps = places.reshape(points.shape)
    gaps -= points
    gaps *= gaps
    return gaps[..., 0] + gaps[..., 1] + gaps[..., 2]


def _match(points: Floats, vertices: Floats, triangles: Ints) -> list[csr_array]:
    incident = np.zeros(len(vertices), np.intp)
    incident[triangles.ravel()] = np.repeat(np.arange(len(triangles)), 3)
    at_rest, throughout = KDTree(vertices[:, 0]), KDTree(vertices.reshape(len(vertices), -1))
    classes = _size_classes(vertices[triangles, 0])
    found: list[list[tuple[Ints, Floats]]] = [[], []]
    for start in range(0, len(points), _CHUNK):
        part = points[start : start + _CHUNK]
        candidates = np.column_stack(
            [
                incident[_nearest(at_rest, part[:, 0], 2)],
                incident[_nearest(throughout, part.reshape(len(part), -1), 2)],
                *(members[_nearest(tree, part[:, 0], _NEIGHBOURS)] for members, tree in classes),
            ]
        )
        corners = triangles[candidates]
        weights = closest_weights(part[:, None, 0], vertices[corners, 0])
        gaps = [
            np.linalg.norm(np.einsum("nkc,nkcx->nkx", weights, vertices[corners, pose]) - part[:, None, pose], axis=2)
            for pose in range(part.shape[1])
        ]
        rows = np.arange(len(part))
        for results, scores in zip(found, (gaps[0], np.max(gaps, axis=0)), strict=True):
            best = scores.argmin(axis=1)
            results.append((corners[rows, best], weights[rows, best]))
    return [_matrix(results, len(vertices)) for results in found]


def closest_weights(points: Floats, corners: Floats) -> Floats:
    """Barycentric weights (..., 3) of the point of each triangle (..., 3, 3) that is closest to a point (..., 3)."""
    edges = np.roll(corners, -1, axis=-2) - corners
    offsets = points[..., None, :] - corners
    along = np.clip(_ratio(_dot(offsets, edges), _dot(edges, edges)), 0, 1)
    aside = offsets - along[..., None] * edges
    edge = _dot(aside, aside).argmin(axis=-1)[..., None]
    fraction = np.take_along_axis(along, edge, axis=-1)
    on_edge = (1 - fraction) * (np.arange(3) == edge) + fraction * (np.arange(3) == (edge + 1) % 3)
    normal = np.cross(edges[..., 0, :], edges[..., 1, :])[..., None, :]
    # The area between the point and an edge is the weight of the corner across from that edge.
    areas = np.roll(_dot(np.cross(edges, offsets), normal), -1, axis=-1)
    inside = (areas > 0).all(axis=-1, keepdims=True)
    return np.where(inside, _ratio(areas, areas.sum(axis=-1, keepdims=True)), on_edge)


def _size_classes(corners: Floats) -> list[tuple[Ints, KDTree]]:
    """Among small triangles, a large one is never nearest by its centre, so each size is searched on its own."""
    centres = corners.mean(axis=1)
    radii = np.maximum(np.linalg.norm(corners - centres[:, None], axis=2).max(axis=1), 1e-30)
    sizes = np.minimum(np.log2(radii.max() / radii) // 2, _SIZE_CLASSES - 1)
    return [(members, KDTree(centres[members])) for members in (np.flatnonzero(sizes == s) for s in np.unique(sizes))]


def _nearest(tree: KDTree, points: Floats, count: int) -> Ints:
    return np.asarray(tree.query(points, min(count, tree.n))[1]).reshape(len(points), -1)


def _matrix(results: list[tuple[Ints, Floats]], columns: int) -> csr_array:
    corners, weights = (np.concatenate(parts).ravel() for parts in zip(*results, strict=True))
    matrix = csr_array((weights, corners, np.arange(0, len(corners) + 1, 3)), shape=(len(corners) // 3, columns))
    matrix.eliminate_zeros()
    return matrix


def _dot(a: Floats, b: Floats) -> Floats:
    product: Floats = np.einsum("...x,...x->...", a, b)
    return product


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, 1)
