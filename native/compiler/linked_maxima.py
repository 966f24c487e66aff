"""Makes linked values equal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel

_linked_maxima = Kernel(
    "linked_maxima",
    "out f64 maxima[count]",
    "out i64 leaders[count]",
    "f64 values[count]",
    "i64 first[links] in 0..count",
    "i64 second[links] in 0..count",
    "size count",
    "size links",
)


def linked_maxima(values: NDArray[Any], first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.float64]:
    """Raise values until those that the pairs link, directly or not, are equal."""
    maxima: NDArray[np.float64] = _linked_maxima(values=values, first=first, second=second)[0]
    return maxima
