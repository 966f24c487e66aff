"""Local transforms to world matrices, for many poses at once.

`transforms` does this for one pose with the same rounding on every machine. This module trades that for speed, so
its results are measured and drawn, and never stored.
"""

from functools import cached_property

import numpy as np

from ..formats.arrays import Floats, Ints
from ..formats.model import Nodes

# A rotation matrix is linear in these products of a unit quaternion's components: xx yy zz xy xz yz wx wy wz.
_LEFT = np.array([0, 1, 2, 0, 0, 1, 3, 3, 3])
_RIGHT = np.array([0, 1, 2, 1, 2, 2, 0, 1, 2])
_ROTATION_TERMS = 2.0 * np.array(
    [
        [0, -1, -1, 0, 0, 0, 0, 0, 0],
        [0, 0, 0, 1, 0, 0, 0, 0, -1],
        [0, 0, 0, 0, 1, 0, 0, 1, 0],
        [0, 0, 0, 1, 0, 0, 0, 0, 1],
        [-1, 0, -1, 0, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 0, 1, -1, 0, 0],
        [0, 0, 0, 0, 1, 0, 0, -1, 0],
        [0, 0, 0, 0, 0, 1, 1, 0, 0],
        [-1, -1, 0, 0, 0, 0, 0, 0, 0],
    ]
)
_IDENTITY = np.eye(3).reshape(9, 1)
_MANY_POSES = 16
_STEP_COST = 50  # The overhead of one array step, in matrix products.

Steps = list[tuple[Ints, Ints]]  # Each step multiplies the matrices of some nodes by those of nodes above them.


def local_matrices(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    """(poses, nodes, 4, 4) from (components, poses, nodes) arrays. Rotations must have unit length."""
    q = rotations.reshape(4, -1)
    linear = _ROTATION_TERMS @ (q.take(_LEFT, 0) * q.take(_RIGHT, 0))
    linear += _IDENTITY
    entries = np.zeros((4, 4, q.shape[1]))
    np.multiply(linear.reshape(3, 3, -1), scales.reshape(3, -1), out=entries[:3, :3])
    entries[:3, 3] = translations.reshape(3, -1)
    entries[3, 3] = 1
    return entries.reshape(4, 4, *rotations.shape[1:]).transpose(2, 3, 0, 1)


def times_fixed(matrices: Floats, fixed: Floats) -> Floats:
    """(poses, k, rows, 4) matrices times (k, 4, columns) ones that are the same in every pose."""
    if len(matrices) < _MANY_POSES:
        return matrices @ fixed
    # One long product for each row, where there would be one tiny product for each pose.
    product = np.empty((*matrices.shape[:3], fixed.shape[2]))
    np.matmul(matrices.transpose(1, 2, 0, 3), fixed[:, None], out=product.transpose(1, 2, 0, 3))
    return product


def square(matrices: Floats) -> Floats:
    """Affine (..., 3, 4) matrices as float64 (..., 4, 4)."""
    full = np.zeros((*matrices.shape[:-2], 4, 4))
    full[..., :3, :] = matrices
    full[..., 3, 3] = 1
    return full


class Hierarchy:
    def __init__(self, nodes: Nodes) -> None:
        self._parents = nodes.parents.astype(np.intp)
        self._doublings: Steps = []
        self._depths = (self._parents >= 0).astype(np.intp)
        above = self._parents.copy()
        while (below := np.flatnonzero(above >= 0)).size:
            ancestors = above[below]
            self._doublings.append((below, ancestors))
            self._depths[below] += self._depths[ancestors]
            above[below] = above[ancestors]
        self._depth = int(self._depths.max(initial=0))
        self._doubling_products = sum(len(below) for below, _ in self._doublings)

    @cached_property
    def _levels(self) -> Steps:
        order = np.argsort(self._depths, kind="stable")
        levels = np.split(order, np.flatnonzero(np.diff(self._depths[order])) + 1)
        return [(level, self._parents[level]) for level in levels[1:]]

    def accumulate(self, matrices: Floats) -> Floats:
        """World matrices from (poses, nodes, k, k) affine local ones.

        Going level by level takes the fewest products, and doubling the ancestors covered takes the fewest steps.
        """
        poses, nodes = matrices.shape[:2]
        by_level = poses * nodes + _STEP_COST * self._depth
        by_doubling = poses * self._doubling_products + _STEP_COST * len(self._doublings)
        steps = self._levels if by_level < by_doubling else self._doublings
        if poses < _MANY_POSES:
            worlds = matrices.swapaxes(0, 1).copy()
            for below, above in steps:
                worlds[below] = worlds.take(above, 0) @ worlds.take(below, 0)
            return np.ascontiguousarray(worlds.swapaxes(0, 1))
        worlds = matrices.transpose(1, 2, 3, 0).copy()  # With poses innermost, each term is one long row.
        for below, above in steps:
            worlds[below, :-1] = np.einsum("nijp,njkp->nikp", worlds[above, :-1], worlds.take(below, 0))
        return np.ascontiguousarray(worlds.transpose(3, 0, 1, 2))
