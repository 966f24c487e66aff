"""Removes triangles within a distance that holds in every pose. See simplify.h."""

from collections.abc import Sequence

import numpy as np

from ..kernels import Filled, Floats, Ints, Kernel, Struct, require

BLOCK_POSES = 8
TRAITS = 8  # Numbers in a vertex's looks, and in its frame.
_LARGEST_LIMIT = 1e15  # Its square fits a float32.

PosedMesh = Struct(
    "PosedMesh",
    *(f"size {name}" for name in ("points", "vertices", "triangles", "deltas", "blocks", "matrices", "targets")),
    "f32 positions[points, 3]",
    "i32 slots[points, INFLUENCES] in 0..matrices",
    "f32 weights[points, INFLUENCES]",
    "bool locked[points]",
    "i64 delta_starts[points + 1] offsets deltas",
    "i32 delta_targets[deltas] in 0..targets",
    "f32 delta_moves[deltas, 3]",
    "i32 point_of[vertices] in 0..points",
    "i32 primitive_of[vertices]",
    "i32 kin_of[vertices] in 0..vertices",
    f"f32 looks[vertices, {TRAITS}]",
    f"f32 frames[vertices, {TRAITS}]",
    "i32 corners[triangles, 3] in 0..vertices",
    f"f32 palettes[blocks, matrices, 12, {BLOCK_POSES}]",
    f"f32 morph_weights[blocks, targets, {BLOCK_POSES}]",
)
_simplify = Kernel(
    "simplify",
    "out i32 kept[levels, triangles, 3]",
    "out f64 errors[levels]",
    "PosedMesh mesh",
    "f64 limits[levels]",
    "size levels",
    "size leading",
    returns="status",
)


def simplify(mesh: Filled, limits: Sequence[float], leading: int) -> tuple[Ints, Floats]:
    """For each limit, the corners that are left, with -1 for a triangle that went, and the measured distance."""
    sizes = mesh.sizes
    require(sizes["blocks"], "there is no pose to measure in")
    require(sizes["vertices"] + 3 * sizes["triangles"] < 2**31, "too many triangles to simplify")
    require(all(limit >= 0 for limit in limits), "a limit is negative")
    kept, errors = _simplify(mesh=mesh, limits=np.minimum(limits, _LARGEST_LIMIT), leading=leading)
    return kept, errors


def in_blocks(values: Floats) -> Floats:
    """From (poses, ...) to float32 (blocks, ..., BLOCK_POSES). The last pose fills the last block."""
    blocks = -(-len(values) // BLOCK_POSES)
    rows = np.minimum(np.arange(blocks * BLOCK_POSES), len(values) - 1).reshape(blocks, BLOCK_POSES)
    return np.ascontiguousarray(np.moveaxis(values[rows], 1, -1), np.float32)
