"""Grows palettes of joints along a mesh's limbs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel

_palette_growth = Kernel(
    "palette_growth",
    "out u32 grown[seeds, limit]",
    "out u32 closed[seeds, limit + 1]",
    "u32 needs[count, width] in 0..joints",
    "size count",
    "size width",
    "size joints",
    "size limit",
    "size seeds",
    returns="status",
)


def palette_growth(
    needs: NDArray[Any], joints: int, limit: int, seeds: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """For each seed, the joints in the order taken, and how many were closed at each size that a step ended on."""
    grown, closed = _palette_growth(needs=needs, joints=joints, limit=limit, seeds=seeds)
    return grown, closed
