"""How far changes of weights move points, at the most, over tables of poses."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Filled, Kernel, require

_MOST_CHANGES = 3

_largest_moves = Kernel(
    "largest_moves",
    "inout f64 squares[changes, points]",
    "inout i64 poses[changes, points]",
    "PoseTable table",
    "MorphedPoints morphed",
    "u32 slots[points, lanes] in 0..joints",
    "f64 shares[changes, points, lanes]",
    "u32 order[points] in 0..points",
    "f64 tie",
    "size changes",
    "size points",
    "size lanes",
    returns="status",
)


def largest_moves(
    tables: Iterable[Filled], points: Filled, slots: NDArray[Any], shares: NDArray[Any], tie: float
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The largest squared moves and their poses, as (changes, points)."""
    require(1 <= len(shares) <= _MOST_CHANGES, "there must be one to three changes")
    squares, poses = np.zeros(shares.shape[:2]), np.zeros(shares.shape[:2], np.int64)
    order = np.lexsort((slots.sum(axis=1), slots.max(axis=1), slots.min(axis=1))).astype(np.uint32)
    for table in tables:
        _largest_moves(
            squares=squares, poses=poses, table=table, morphed=points, slots=slots, shares=shares, order=order, tie=tie
        )
    return squares, poses
