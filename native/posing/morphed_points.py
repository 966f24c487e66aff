"""Points with the morph deltas that move them, for a kernel to pose."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels import Filled, Kernel, Struct, require

_sparse_morphs = Kernel(
    "sparse_morphs",
    "out i64 offsets[vertices + 1]",
    "out u32 targets[rows]",
    "out f32 deltas[rows, 3]",
    "f32 pool[rows, 3]",
    "i64 vertex_offsets[primitives + 1] offsets vertices",
    "u32 target_counts[primitives]",
    "size rows",
    "size vertices",
    "size primitives",
)
_MorphedPoints = Struct(
    "MorphedPoints",
    "f64 positions[points, 3]",
    "u32 sources[points] in 0..vertices",
    "u32 first_weights[points]",
    "i64 offsets[vertices + 1] offsets entries",
    "u32 targets[entries]",
    "f32 deltas[entries, 3]",
    "size points",
    "size vertices",
    "size entries",
)


class SparseMorphs(NamedTuple):
    """The deltas that are not zero, vertex by vertex."""

    offsets: NDArray[np.int64]
    targets: NDArray[np.uint32]
    deltas: NDArray[np.float32]

    def followed_by(self, other: "SparseMorphs") -> "SparseMorphs":
        offsets = np.concatenate([self.offsets, other.offsets[1:] + self.offsets[-1]])
        return SparseMorphs(offsets, np.append(self.targets, other.targets), np.vstack([self.deltas, other.deltas]))


def sparse_morphs(pool: NDArray[Any] | None, vertex_offsets: NDArray[Any], target_counts: NDArray[Any]) -> SparseMorphs:
    """`pool` has each primitive's deltas as (targets, vertices, 3), end to end."""
    if pool is None:
        pool, target_counts = np.zeros((0, 3), np.float32), np.zeros_like(target_counts)
    require(np.diff(vertex_offsets) @ target_counts.astype(np.int64) == len(pool), "the deltas do not fit the targets")
    offsets, targets, deltas = _sparse_morphs(
        pool=pool, vertex_offsets=vertex_offsets, target_counts=target_counts, vertices=int(vertex_offsets[-1])
    )
    return SparseMorphs(offsets, targets[: offsets[-1]], deltas[: offsets[-1]])


def morphed_points(
    positions: NDArray[Any], sources: NDArray[Any], first_weights: NDArray[Any], morphs: SparseMorphs
) -> Filled:
    """Each point has the deltas of the vertex `sources`, and its target 0 follows the morph weight `first_weights`."""
    return _MorphedPoints(positions=positions, sources=sources, first_weights=first_weights, **morphs._asdict())
