"""Arrays for the kernels that take a *block* of four poses at a time."""

import math

import numpy as np
from numpy.typing import NDArray

BLOCK_POSES = 4
_CACHE_LINE = 64


def aligned_floats(*shape: int) -> NDArray[np.float64]:
    """Uninitialised. It starts on a cache line, so that no four values straddle two."""
    spare = np.empty(math.prod(shape) + _CACHE_LINE // 8)
    start = -spare.ctypes.data % _CACHE_LINE // 8
    return spare[start : start + math.prod(shape)].reshape(shape)
