"""Finds the points and triangles of each primitive that mirror others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel, require

ALONE, SOURCE, IMAGE = range(3)  # The roles of a triangle.

_find_twins = Kernel(
    "find_twins",
    "out i64 twins[points]",
    "out f64 sides[points]",
    "f32 positions[points, 3]",
    "i64 starts[primitives + 1] offsets points",
    "size points",
    "size primitives",
    returns="status",
)
_pair_triangles = Kernel(
    "pair_triangles",
    "out u8 roles[triangles]",
    "out i64 images[triangles, 3]",
    "i64 corners[triangles, 3] in 0..vertices",
    "i64 starts[primitives + 1] offsets triangles",
    "bool keep_order[primitives]",
    "i64 point_of[vertices] in 0..vertices",
    "i64 twins[vertices] in -1..vertices",
    "f64 sides[vertices]",
    "size triangles",
    "size primitives",
    "size vertices",
    returns="status",
)


def find_twins(positions: NDArray[Any], starts: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each point's twin or -1, and its signed distance from its primitive's best mirror plane."""
    require(len(positions) < 2**30, "too many points to match")
    twins, sides = _find_twins(positions=positions, starts=starts)
    return twins, sides


def pair_triangles(corners: NDArray[Any], **mesh: NDArray[Any]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Each triangle's role, and for a source its image's vertices. `mesh` holds the arrays that mirrors.h names."""
    require(max(len(corners), len(mesh["point_of"])) < 2**30, "too many triangles to match")
    roles, images = _pair_triangles(corners=corners, **mesh)
    return roles, images
