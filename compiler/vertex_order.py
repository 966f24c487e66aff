"""Triangle order for the GPU's vertex cache, and vertex order for fetching."""

import meshopt
import numpy as np

from ..formats.arrays import Ints
from ..formats.records import Json

# The optimiser's time grows with the square of the triangles around one vertex.
_MAX_VALENCE = 2_048
_UNUSED = 0xFFFFFFFF


def is_blended(materials: list[dict[str, Json]], material: int) -> bool:
    """Blended triangles are seen in the order in which they are drawn, so that order must be kept."""
    return material >= 0 and materials[material].get("alphaMode") == "BLEND"


def order_for_cache(triangles: Ints, *, sort_triangles: bool = True) -> tuple[Ints, Ints]:
    """Return the triangles renumbered in order of first use, and the old number of each vertex that they use."""
    corners = np.ascontiguousarray(triangles, np.uint32).reshape(-1)
    if sort_triangles and len(triangles) > _MAX_VALENCE:
        # Every eighth corner is enough to find a hub, at an eighth of the cost.
        sort_triangles = bool(np.bincount(corners[::8]).max() <= _MAX_VALENCE // 8)
    renumbered, places, count = meshopt.reorder_mesh(corners, sort_triangles, False)
    order = np.empty(count, np.intp)
    if count == len(places):
        order[places] = np.arange(count)
    else:
        used = np.flatnonzero(places != _UNUSED)
        order[places[used]] = used
    return renumbered.reshape(-1, 3), order
