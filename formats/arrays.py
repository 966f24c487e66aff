"""Array type names, and index arithmetic for tables that keep many runs in one flat array."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Shapes and exact widths are stated where each array is declared.
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

_FEW = 32  # So many numbers are summed sooner as a list.

# glibc hands freed memory back to the kernel until it has seen one large block freed, and faulting arrays in again
# costs more than computing them. This block is never touched, so it takes no memory itself.
np.empty(30 << 20, np.uint8)


def any_in_row(marks: Bools) -> Bools:
    rows: Bools = np.logical_or.reduce(marks, axis=1)
    return rows


def offsets_of(counts: Ints | list[int]) -> Ints:
    """Where each run starts, then the total: run i is offsets[i]:offsets[i + 1]."""
    if isinstance(counts, list) or len(counts) <= _FEW:
        return np.array([0, *accumulate(counts if isinstance(counts, list) else counts.tolist())], np.int64)
    offsets = np.zeros(len(counts) + 1, np.int64)
    offsets[1:] = counts
    np.add.accumulate(offsets, out=offsets)
    return offsets


def run_indices(starts: Ints, counts: Ints) -> Ints:
    """The indices of every run, end to end: starts[i], starts[i] + 1, ... for counts[i] steps."""
    offsets = offsets_of(counts)
    indices: Ints = (starts - offsets[:-1]).repeat(counts)
    indices += np.arange(offsets[-1])
    return indices
