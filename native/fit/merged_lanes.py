"""Puts each vertex's influences in one canonical order."""

from typing import Any

from numpy.typing import NDArray

from ..kernels import Kernel

_merged_lanes = Kernel(
    "merged_lanes",
    "out i64 merged_joints[vertices, lanes]",
    "out f64 merged_weights[vertices, lanes]",
    "i64 joints[vertices, lanes]",
    "f64 weights[vertices, lanes]",
    "size vertices",
    "size lanes",
)


def merge_lanes(joints: NDArray[Any], weights: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Add up each joint's positive weights, and put them in order of falling weight. Ties go to the lower joint."""
    merged_joints, merged_weights = _merged_lanes(joints=joints, weights=weights)
    return merged_joints, merged_weights
