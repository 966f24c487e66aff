"""How far skinned points get from the places that they are tied to."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Filled, Kernel, Struct, require
from ..posing.four_poses import aligned_floats
from ..spatial.nearest_places import Places

_TiedPoints = Struct(
    "TiedPoints",
    "u32 slots[points, INFLUENCES] in 0..matrices",
    "f32 influences[points, INFLUENCES]",
    "u32 corners[ties, 2, 3] in 0..points",
    "f64 shares[ties, 2, 3]",
    "u32 order[ties] in 0..ties",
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
    "f64 known",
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
        # Two meshes may each be tied to the other. A point of the later one then goes with its place on the earlier.
        order = np.minimum(np.arange(len(places.corners)), places.corners[:, 0, 0]).argsort(kind="stable")
        self._tied = _TiedPoints(slots=slots, influences=influences, order=order, matrices=matrices, **places._asdict())

    def largest_squares(
        self, palettes: NDArray[Any], morph_weights: NDArray[Any], known: float = 0.0
    ) -> NDArray[np.float64]:
        """For each pose of (poses, matrices, 3, 4), the largest squared distance from a point to its nearer place.

        It may be too low in a pose that is clearly outdone by another, or by the distance `known`.
        """
        squares: NDArray[np.float64] = _largest_gaps(
            posed=self._posed,
            tied=self._tied,
            morphed=self._points,
            palettes=palettes.reshape(len(palettes), -1, 12),
            morph_weights=morph_weights,
            known=known,
        )
        return squares
