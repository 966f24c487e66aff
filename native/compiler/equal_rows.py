"""Finds the rows that are equal, for welding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Floats, Ints, Kernel, require

_first_equal_rows = Kernel(
    "first_equal_rows", "out i64 firsts[rows]", "u32 words[rows, width]", "size rows", "size width", returns="status"
)
_first_equal_runs = Kernel(
    "first_equal_runs",
    "out i64 firsts[runs]",
    "u32 words[count]",
    "i64 starts[runs] in 0..count + 1",
    "i64 lengths[runs] in 0..count + 1",
    "size runs",
    returns="status",
)


def first_equal_rows(arrays: Sequence[NDArray[Any]]) -> NDArray[np.int64]:
    """For each row, the first row whose bytes are the same in all of the arrays. A row is a multiple of 4 bytes."""
    count = len(arrays[0])
    require(count < 2**31, "too many rows to compare")
    if not count:
        return np.zeros(0, np.int64)
    columns = [np.ascontiguousarray(each).reshape(count, -1).view(np.uint32) for each in arrays]
    firsts: NDArray[np.int64] = _first_equal_rows(words=np.concatenate(columns, axis=1) if columns[1:] else columns[0])
    return firsts


def first_equal_runs(values: Floats, starts: Ints, lengths: Ints) -> NDArray[np.int64]:
    """For each run of the float32 values, the first run that has the same bits."""
    require(len(starts) < 2**31 and (starts + lengths <= len(values)).all(), "a run lies outside the values")
    firsts: NDArray[np.int64] = _first_equal_runs(words=values.view(np.uint32), starts=starts, lengths=lengths)
    return firsts
