"""Fills a palette of joints greedily."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel

_full_palette = Kernel(
    "full_palette",
    "out bool palette[joints]",
    "u32 needs[count, 12] in 0..joints",
    "size count",
    "size joints",
    "size limit",
    returns="status",
)


def full_palette(needs: NDArray[Any], joints: int, limit: int) -> NDArray[np.bool_]:
    """Fill a palette with whichever need adds the fewest joints. This works however tangled the weights are."""
    palette: NDArray[np.bool_] = _full_palette(needs=needs, joints=joints, limit=limit)
    return palette
