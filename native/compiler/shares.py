"""Orders the influences of vertices, and rounds their weights to whole shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel

_sort_influences = Kernel(
    "sort_influences",
    "out u16 sorted_joints[vertices, INFLUENCES]",
    "out f32 sorted_weights[vertices, INFLUENCES]",
    "u16 joints[vertices, INFLUENCES]",
    "f32 weights[vertices, INFLUENCES]",
    "size vertices",
)
_round_shares = Kernel(
    "round_shares",
    "out i64 shares[vertices, INFLUENCES]",
    "out f32 rounded[vertices, INFLUENCES]",
    "f32 weights[vertices, INFLUENCES]",
    f"i64 totals[vertices] in 1..{2**32}",
    "i32 ties[vertices, INFLUENCES]",
    "size vertices",
)


def sort_influences(joints: NDArray[Any], weights: NDArray[Any]) -> tuple[NDArray[np.uint16], NDArray[np.float32]]:
    """The lanes with a weight come first, in rising order of joint. The others have joint 0."""
    joints, weights = _sort_influences(joints=joints, weights=weights)
    return joints, weights


def round_shares(
    weights: NDArray[Any], totals: NDArray[Any], ties: NDArray[Any]
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Whole shares of each vertex's total, and the weights that they stand for."""
    shares, rounded = _round_shares(weights=weights, totals=totals, ties=ties)
    return shares, rounded
