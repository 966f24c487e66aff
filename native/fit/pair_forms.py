"""How far two joints carry a point apart over many poses, as a quadratic form in the point."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import Filled, Kernel

_add_pair_forms = Kernel(
    "add_pair_forms",
    "inout f64 forms[count, 10]",
    "PoseTable table",
    "u32 pairs[count, 2] in 0..joints",
    "size count",
    returns="status",
)


def pair_forms(tables: Iterable[Filled], pairs: NDArray[Any]) -> NDArray[np.float64]:
    """(pairs, 10): the upper triangle of the sum over the poses of (A - B)ᵀ(A - B), row by row."""
    forms = np.zeros((len(pairs), 10))
    for table in tables:
        _add_pair_forms(forms=forms, table=table, pairs=pairs)
    return forms
