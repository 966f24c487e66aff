"""Predicts whole cells across a mesh, and across its mirror plane."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel, require
from .numbers import Tagged

_CELLS = f"i64 cells[groups, columns] in {-(2**31)}..{2**31}"

_encode_spread = Kernel(
    "encode_spread",
    "out i64 numbers[groups, columns]",
    _CELLS,
    "i64 corners[triangles, 3] in 0..groups",
    "size groups",
    "size columns",
    "size triangles",
    "size rounds",
    "size interval",
    returns="status",
)
_mirror_changes = Kernel(
    "mirror_changes",
    "out i64 changes[columns, images]",
    "out i64 signs[columns, primitives]",
    _CELLS,
    "i64 sources[images] in 0..groups",
    "i64 owners[images] in 0..primitives",
    "size groups",
    "size columns",
    "size images",
    "size primitives",
)


def spread_numbers(cells: NDArray[Any], corners: NDArray[Any], rounds: int, interval: int) -> Tagged:
    require(cells.shape[1] <= 4 and max(len(cells), len(corners)) < 2**30, "the grid is too large")
    require(rounds <= 128 and interval > 0, "too many rounds or no seed interval")
    numbers: Tagged = _encode_spread(cells=cells, corners=corners, rounds=rounds, interval=interval).reshape(-1)
    return numbers


def mirror_changes(
    cells: NDArray[Any], sources: NDArray[Any], owners: NDArray[Any], primitives: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The (columns, images) changes of the last groups' offsets from their sources, and (columns, primitives) signs."""
    require(len(sources) <= len(cells), "more images than groups")
    changes, signs = _mirror_changes(cells=cells, sources=sources, owners=owners, primitives=primitives)
    return changes, signs
