"""How far one surface gets from another. See surface_gap.h."""

import numpy as np

from ..kernels import Floats, Ints, Kernel

_surface_gap = Kernel(
    "surface_gap",
    "inout i32 guesses[spots] in 0..triangles",
    "f64 sources[source_vertices, 3]",
    "i32 spot_corners[spots, 3] in 0..source_vertices",
    "f64 spot_shares[spots, 3]",
    "f64 positions[vertices, 3]",
    "i32 corners[triangles, 3] in 0..vertices",
    "f64 least",
    "size spots",
    "size triangles",
    returns="f64",
)


class SurfaceGap:
    """From spots on one surface to the triangles of another, in pose after pose. Both have a triangle."""

    def __init__(self, spot_corners: Ints, spot_shares: Floats, triangles: Ints) -> None:
        self._spot_corners, self._spot_shares = spot_corners.astype(np.int32), spot_shares
        self._triangles, self._guesses = triangles.astype(np.int32), np.zeros(len(spot_corners), np.int32)

    def widest(self, sources: Floats, positions: Floats, least: float = 0.0) -> float:
        """`sources` are the vertices under the spots, and `positions` those of the triangles. Never below `least`."""
        spots = {"spot_corners": self._spot_corners, "spot_shares": self._spot_shares, "sources": sources}
        gap: float = _surface_gap(
            guesses=self._guesses, positions=positions, corners=self._triangles, least=least, **spots
        )
        return gap
