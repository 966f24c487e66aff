"""Sums, maxima and questions of ancestry along a hierarchy, for arrays with a row for each node."""

import numpy as np
from numpy.typing import NDArray

from ..kernels import Bools, Floats, Ints, Kernel

_PARENTS = "i32 parents[nodes] in -1..nodes"
_order = Kernel("tree_order", "out i32 order[nodes]", _PARENTS, "size nodes", returns="status")
_fold = Kernel(
    "tree_fold",
    "inout f64 values[nodes, width]",
    _PARENTS,
    "i32 order[nodes] in 0..nodes",
    "size nodes",
    "size width",
    "bool upward",
    "bool largest",
)


class Tree:
    def __init__(self, parents: Ints) -> None:
        """-1 marks a root. There must be no cycle."""
        self.parents = parents
        self.order: Ints = _order(parents=parents)  # Each node comes after its parent.

    def path_sums(self, values: Floats | Ints | Bools) -> Floats:
        """Over each node and its ancestors."""
        return self._folded(values, upward=False, largest=False)

    def subtree_sums(self, values: Floats | Ints | Bools) -> Floats:
        """Over each node and its descendants."""
        return self._folded(values, upward=True, largest=False)

    def subtree_maxima(self, values: Floats) -> Floats:
        return self._folded(values, upward=True, largest=True)

    def depths(self) -> Ints:
        """How many ancestors each node has."""
        return self.path_sums(self.parents >= 0).astype(np.intp)

    def roots(self) -> Ints:
        """The topmost ancestor of each node."""
        return self.path_sums(np.arange(len(self.parents)) * (self.parents < 0)).astype(np.intp)

    def at_or_below(self, nodes: Ints | int) -> Bools:
        """Which nodes are among `nodes` or descend from one."""
        return self.path_sums(self._marks(nodes)) > 0

    def at_or_above(self, nodes: Ints | int) -> Bools:
        """Which nodes are among `nodes` or are their ancestors."""
        return self.subtree_sums(self._marks(nodes)) > 0

    def _marks(self, nodes: Ints | int) -> Bools:
        marks = np.zeros(len(self.parents), np.bool_)
        marks[nodes] = True
        return marks

    def _folded(self, values: Floats | Ints | Bools, *, upward: bool, largest: bool) -> Floats:
        folded: NDArray[np.float64] = np.array(values, np.float64, order="C")
        rows = folded[:, None] if folded.ndim == 1 else folded
        _fold(values=rows, parents=self.parents, order=self.order, upward=upward, largest=largest)
        return folded
