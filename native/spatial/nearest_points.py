"""Nearest neighbours, with arithmetic and ties that come out alike on every machine."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiler.equal_rows import first_equal_rows
from ..kernels import Kernel, require

_nearest_points = Kernel(
    "nearest_points",
    "out i64 nearest[count]",
    "f64 queries[count, 3]",
    "f64 positions[points, 3]",
    "size count",
    "size points",
    returns="status",
)


def nearest_points(queries: NDArray[Any], points: NDArray[Any]) -> NDArray[np.intp]:
    """For each query, the first of the points that are nearest to it."""
    require(len(points), "there is no point to be nearest")
    # Every tie has to be looked at, so many points in one place, or many queries there, would be slow.
    asked, query_of = np.unique(first_equal_rows([queries]), return_inverse=True)
    distinct = np.flatnonzero(first_equal_rows([points]) == np.arange(len(points)))
    nearest: NDArray[np.intp] = distinct[_nearest_points(queries=queries[asked], positions=points[distinct])]
    return nearest[query_of]
