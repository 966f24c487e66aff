"""Numbers things in order of first use, and says how the items of a point split into groups."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Kernel

_first_use = Kernel(
    "first_use",
    "out i64 numbers[items]",
    "out i64 firsts[items]",
    "inout i64 taken[name_count]",
    "i64 names[items] in 0..name_count",
    "size items",
    "size name_count",
    returns="size",
)
_split_symbols = Kernel(
    "split_symbols",
    "out i64 symbols[items]",
    "out bool later[items]",
    "i64 points[items] in 0..point_count",
    "i64 groups[items] in 0..group_count",
    "size items",
    "size point_count",
    "size group_count",
    returns="status",
)


def first_use(names: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Renumber in order of first use. Returns the new numbers, and where each is first used."""
    numbers, firsts, count = _first_use(names=names, taken=np.zeros(int(names.max()) + 1, np.int64))
    return numbers, firsts[:count]


def split_symbols(points: NDArray[Any], groups: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Each item's symbol, and whether it needs one: the first item of a point does not."""
    symbols, later = _split_symbols(
        points=points, groups=groups, point_count=points.max() + 1, group_count=groups.max() + 1
    )
    return symbols, later
