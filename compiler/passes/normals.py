"""Flat normals, for the vertices that have none."""

import numpy as np

from ...formats.arrays import Floats, any_in_row
from ..parts import Part
from ..vectors import cross, normalized


def with_flat_normals(part: Part) -> Part:
    """Give each corner whose normal is zero its triangle's. The result has one vertex for each corner."""
    corners = part.expanded()
    missing = ~any_in_row(corners.arrays["normals"] != 0)[:, None]
    positions = corners.arrays["positions"].astype(np.float64)
    flat = _corner_normals(positions)
    flat[~flat.any(axis=1)] = (0, 0, 1)  # A triangle without area covers no pixel, so any direction serves.
    arrays = {"normals": np.where(missing, flat, corners.arrays["normals"]).astype(np.float32) + 0}
    if (moves := corners.arrays.get("morph_positions")) is not None:
        # glTF asks for flat normals on each target too; they are stored as deltas from the base.
        morphed = _corner_normals(positions[:, None] + moves)
        deltas = np.where(morphed.any(axis=2, keepdims=True), morphed - flat[:, None], 0)
        given = corners.arrays.get("morph_normals", 0)
        arrays["morph_normals"] = np.where(missing[:, None], deltas, given).astype(np.float32) + 0
    return corners.with_arrays(**arrays)


def _corner_normals(corners: Floats) -> Floats:
    return normalized(cross(corners[1::3] - corners[0::3], corners[2::3] - corners[0::3])).repeat(3, axis=0)
