"""The verifier's world matrices and palettes, in many poses at once."""

from typing import Any

from numpy.typing import NDArray

from ..kernels import Kernel, require

Array = NDArray[Any]

_chain_matrices = Kernel(
    "chain_matrices",
    "inout f64 matrices[poses, nodes, 4, 4]",
    "i64 children[count] in 0..nodes",
    "i64 parents[count] in 0..nodes",
    "size count",
    "size poses",
    "size nodes",
)
_bind_matrices = Kernel(
    "bind_matrices",
    "out f64 palettes[poses, entries, 3, 4]",
    "f64 worlds[poses, nodes, rows, 4]",
    "i64 joints[entries] in 0..nodes",
    "f64 inverse_binds[entries, 4, 4]",
    "size poses",
    "size nodes",
    "size rows",
    "size entries",
)


def chain_matrices(matrices: Array, children: Array, parents: Array) -> None:
    """Turn (poses, nodes, 4, 4) local matrices into world ones. A child must come after its parent, if that is one."""
    _chain_matrices(matrices=matrices, children=children, parents=parents)


def bind_matrices(worlds: Array, joints: Array, inverse_binds: Array) -> Array:
    """(poses, joints, 3, 4) from (poses, nodes, 3 or 4, 4)."""
    require(worlds.shape[-2] >= 3, "bind_matrices: a world matrix has at least three rows")
    palettes: Array = _bind_matrices(worlds=worlds, joints=joints, inverse_binds=inverse_binds)
    return palettes
