"""Rounds and lists normals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel, require
from .numbers import Tagged

_encode_normals = Kernel(
    "encode_normals",
    "out f32 decoded[groups, 3]",
    "out i64 numbers[room]",
    "f32 normals[groups, 3]",
    "i64 corners[triangles, 3] in 0..vertices",
    "i64 cells[vertices, 3]",
    "i64 group_of[vertices] in 0..groups",
    "i64 sources[images] in 0..groups",
    "i64 signs[images, 3] in -1..2",
    "f64 error",
    "size groups",
    "size triangles",
    "size vertices",
    "size images",
    "size room",
    returns="status",
)


def normal_numbers(normals: NDArray[Any], error: float, **mesh: NDArray[Any]) -> tuple[Tagged, NDArray[np.float32]]:
    """Also returns the normals as they decode. `mesh` holds the other arrays that normals.h names."""
    require(len(mesh["sources"]) <= len(normals) and error >= 1e-5, "more images than groups, or too small an error")
    decoded, numbers = _encode_normals(normals=normals, error=error, room=2 * len(normals) + 3, **mesh)
    return numbers, decoded
