"""Finds which joint stands for which across a mirror plane."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel, require

_find_partners = Kernel(
    "find_partners",
    "out i64 partners[joint_count]",
    "out bool differs[images]",
    "u16 joints[points, INFLUENCES] in 0..joint_count",
    "f32 weights[points, INFLUENCES]",
    "i64 sources[images] in 0..points",
    "size points",
    "size images",
    "size joint_count",
    returns="status",
)


def find_partners(
    joints: NDArray[Any], weights: NDArray[Any], sources: NDArray[Any]
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The partner of each joint up to the highest that a source has, and the images that are no copy of theirs."""
    require(len(sources) <= len(joints), "more images than points")
    partners, differs = _find_partners(
        joints=joints, weights=weights, sources=sources, joint_count=int(joints.max()) + 1
    )
    return partners[: int(joints.take(sources, 0).max(initial=0)) + 1], differs
