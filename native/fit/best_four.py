"""Chooses and weights four of each vertex's joints."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel, require

_best_four = Kernel(
    "best_four",
    "out f64 fitted[vertices, lanes]",
    "f64 weights[vertices, lanes]",
    "i64 starts[vertices + 1] offsets points",
    "f64 positions[points, 4]",
    "u32 pair_of[points, choice, lanes] in 0..pairs",
    "f64 forms[pairs, 10]",
    "f64 ridge",
    "size vertices",
    "size points",
    "size choice",
    "size lanes",
    "size pairs",
    returns="status",
)


def best_four(
    weights: NDArray[Any],
    starts: NDArray[Any],
    positions: NDArray[Any],
    pair_of: NDArray[Any],
    forms: NDArray[Any],
    ridge: float,
) -> NDArray[np.float64]:
    """New weights in the same lanes, at most four of them positive. best_four.h describes the arguments."""
    require(4 <= pair_of.shape[1] <= min(8, weights.shape[1]), "the choice must be among four to eight of the lanes")
    fitted: NDArray[np.float64] = _best_four(
        weights=weights, starts=starts, positions=positions, pair_of=pair_of, forms=forms, ridge=ridge
    )
    return fitted
