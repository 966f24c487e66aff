"""Triangle order for the GPU's vertex cache, and vertex order for fetching."""

import os

import meshopt
import numpy as np

from ...formats.arrays import Ints
from ...formats.records import Json

# The optimiser's time grows with the square of the triangles around one vertex.
_MAX_VALENCE = 2_048
_FACETED = 1.25  # Vertices to a triangle. Such a mesh shares so little that its own order is often the best.
_CACHE_SIZE = 16
_FEW_MISSES = 0.03  # Vertices transformed twice, as a share of all.
_BLOCK = 1 << 17  # Triangles. Only vertices on the border of a block are transformed once more.
_MOST_SHARED = 1.1  # Vertices summed over blocks, to those of the mesh.
_MOST_THREADS = 4
_UNUSED = 0xFFFFFFFF


def is_blended(materials: list[dict[str, Json]], material: int) -> bool:
    """Blended triangles are seen in the order in which they are drawn, so that order must be kept."""
    return material >= 0 and materials[material].get("alphaMode") == "BLEND"


def order_for_cache(triangles: Ints, *, sort_triangles: bool = True) -> tuple[Ints, Ints]:
    """Return the triangles renumbered in order of first use, and the old number of each vertex that they use."""
    corners: Ints = np.ascontiguousarray(triangles, np.uint32).reshape(-1)
    if lowest := int(corners.min()):  # Many primitives may share one accessor, and meshopt's tables start at vertex 0.
        triangles, order = order_for_cache(corners.reshape(-1, 3) - lowest, sort_triangles=sort_triangles)
        return triangles, order + lowest
    if sort_triangles and corners.max() > _FACETED * len(triangles):
        plain = _renumbered(corners, False)
        if _is_in_cache_order(plain[0].reshape(-1)):
            return plain
    if sort_triangles and len(triangles) > _MAX_VALENCE:
        # Every eighth corner is enough to find a hub, at an eighth of the cost.
        sort_triangles = bool(np.bincount(corners[::8]).max() <= _MAX_VALENCE // 8)
    if sort_triangles and len(triangles) >= 2 * _BLOCK and (blocks := _sorted_blocks(corners)) is not None:
        corners, sort_triangles = blocks, False
    return _renumbered(corners, sort_triangles)


def _is_in_cache_order(corners: Ints) -> bool:
    """With vertices numbered by first use, a corner is in the cache if few new ones have come since its own."""
    newest = np.maximum.accumulate(corners)
    return bool(np.count_nonzero(newest - corners >= _CACHE_SIZE) <= _FEW_MISSES * newest[-1])


def _sorted_blocks(corners: Ints) -> Ints | None:
    """Sort a large mesh in blocks, side by side. None if its triangles are too scattered for a block to be a patch."""
    from concurrent.futures import ThreadPoolExecutor

    pieces = (corners[at : at + 3 * _BLOCK].reshape(-1, 3) for at in range(0, len(corners), 3 * _BLOCK))

    def sort(block: tuple[Ints, Ints]) -> Ints:
        triangles, order = _renumbered(block[0].ravel(), True)
        return block[1][order].astype(np.uint32).take(triangles.ravel())

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:  # meshopt releases the GIL.
        blocks = list(threads.map(lambda piece: order_for_cache(piece, sort_triangles=False), pieces))
        if sum(len(vertices) for _, vertices in blocks) > _MOST_SHARED * (int(corners.max()) + 1):
            return None
        return np.concatenate(list(threads.map(sort, blocks)))


def _renumbered(corners: Ints, sort_triangles: bool) -> tuple[Ints, Ints]:
    renumbered, places, count = meshopt.reorder_mesh(corners, sort_triangles, False)
    order = np.empty(count, np.intp)
    if count == len(places):
        order[places] = np.arange(count)
    else:
        used = np.flatnonzero(places != _UNUSED)
        order[places[used]] = used
    return renumbered.reshape(-1, 3), order
