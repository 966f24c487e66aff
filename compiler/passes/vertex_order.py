"""Triangle order for the GPU's vertex cache, and vertex order for fetching."""

import meshopt
import numpy as np

from ...formats.arrays import Ints
from ...formats.background import in_threads
from ...formats.records import Json
from ...native.compiler.first_use import Numbered, number_by_first_use

# The optimiser's time grows with the square of the triangles around one vertex.
_MAX_VALENCE = 2_048
_FACETED = 1.25  # Vertices to a triangle. Such a mesh shares so little that its own order is often the best.
_FEW_MISSES = 0.03  # Vertices transformed twice, as a share of all.
_BLOCK = 1 << 17  # Triangles. Only vertices on the border of a block are transformed once more.
_MOST_SHARED = 1.1  # Vertices summed over blocks, to those of the mesh.


def is_blended(materials: list[dict[str, Json]], material: int) -> bool:
    """Blended triangles are seen in the order in which they are drawn, so that order must be kept."""
    return material >= 0 and materials[material].get("alphaMode") == "BLEND"


def order_for_cache(triangles: Ints, *, sort_triangles: bool = True, strips: bool = False) -> tuple[Ints, Ints]:
    """Return the triangles renumbered in order of first use, and the old number of each vertex that they use.

    With `strips` the order is a little worse for the GPU, and better for meshopt's codecs.
    """
    corners, order, span, misses = number_by_first_use(triangles.reshape(-1))
    in_order = span > _FACETED * len(triangles) and misses <= _FEW_MISSES * (len(order) - 1)
    if not sort_triangles or in_order or _has_hub(corners):
        return corners.reshape(-1, 3), order
    if len(triangles) >= 2 * _BLOCK and (blocks := _sorted_blocks(corners, span + 1)) is not None:
        corners, moved, _, _ = number_by_first_use(blocks)
        return corners.reshape(-1, 3), order.take(moved)
    return _sorted(corners, order, strips)


def _has_hub(corners: Ints) -> bool:
    """Every eighth corner is enough to find one, at an eighth of the cost."""
    return len(corners) > 3 * _MAX_VALENCE and bool(np.bincount(corners[::8]).max() > _MAX_VALENCE // 8)


def _sorted(corners: Ints, order: Ints, strips: bool = False) -> tuple[Ints, Ints]:
    """The corners use every vertex of `order`. How these are numbered has no bearing on the order of triangles."""
    renumbered, places, _ = meshopt.reorder_mesh(corners, True, strips)
    new_order = np.empty_like(order)
    new_order.put(places, order)
    return renumbered.reshape(-1, 3), new_order


def _sorted_blocks(corners: Ints, vertex_count: int) -> Ints | None:
    """Sort a large mesh in blocks, side by side. None if its triangles are too scattered for a block to be a patch."""
    pieces = [corners[at : at + 3 * _BLOCK] for at in range(0, len(corners), 3 * _BLOCK)]

    def sort(block: Numbered) -> Ints:
        triangles, order = _sorted(block.corners, block.order)
        return order.astype(np.uint32).take(triangles.ravel())

    blocks = in_threads(number_by_first_use, pieces)
    if sum(len(block.order) for block in blocks) > _MOST_SHARED * vertex_count:
        return None
    return np.concatenate(in_threads(sort, blocks))  # meshopt releases the GIL.
