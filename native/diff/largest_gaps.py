"""How far skinned points get from the places that they are tied to."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Filled, Kernel, Struct, require
from ..posing.four_poses import aligned_floats
from ..spatial.nearest_places import Places

_TiedPoints = Struct(
    "TiedPoints",
    "u32 slots[points, 4] in 0..matrices",
    "f32 influences[points, 4]",
    "u32 corners[ties, 2, 3] in 0..points",
    "f64 shares[ties, 2, 3]",
    "size points",
    "size ties",
    "size matrices",
)
_largest_gaps = Kernel(
    "largest_gaps",
    "out f64 squares[poses]",
    "inout f64 posed[points, 12]",
    "TiedPoints tied",
    "MorphedPoints morphed",
    "f64 palettes[poses, matrices, 12]",
    "f64 morph_weights[poses, weights]",
    "size poses",
    "size weights",
    returns="status",
)


class TiedPoints:
    """Points that each follow four of `matrices` matrices. The first of them have `places` among the others."""

    def __init__(
        self, points: Filled, slots: NDArray[Any], influences: NDArray[Any], places: Places, matrices: int
    ) -> None:
        require(len(places.corners) <= len(slots), "there are more ties than points")
        self._points, self._posed = points, aligned_floats(len(slots), 12)
        self._tied = _TiedPoints(slots=slots, influences=influences, matrices=matrices, **places._asdict())

    def largest_squares(self, palettes: NDArray[Any], morph_weights: NDArray[Any]) -> NDArray[np.float64]:
        """For each pose of (poses, matrices, 3, 4), the largest squared distance from a point to its nearer place."""
        squares: NDArray[np.float64] = _largest_gaps(
            posed=self._posed,
            tied=self._tied,
            morphed=self._points,
            palettes=palettes.reshape(len(palettes), -1, 12),
            morph_weights=morph_weights,
        )
        return squares
