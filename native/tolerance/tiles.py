"""Tiles of points that follow the same joints. See tiles.h."""

import numpy as np

from ..kernels import Filled, Floats, Ints, Kernel, Struct, require

Tiles = Struct(
    "Tiles",
    *(f"size {name}" for name in ("nodes", "weights", "joints", "matrices", "tiles", "patches", "points")),
    "i32 joint_nodes[joints] in 0..nodes",
    "i64 point_offsets[patches + 1] offsets points",
    "i64 tile_patches[tiles] in 0..patches",
    "i64 tile_matrices[tiles, INFLUENCES] in 0..matrices",
    "u8 tile_lanes[tiles] in 0..INFLUENCES + 1",
    "i64 tile_holders[tiles] in 0..nodes",
    "i64 first_weights[tiles] in 0..weights + 1",
    "i64 target_counts[tiles] in 0..weights + 1",
    "i64 delta_strides[patches]",
    "i64 first_deltas[points]",
)
_Shape = Struct(
    "Shape",
    *(f"size {name}" for name in ("joints", "points", "delta_rows")),
    "f32 inverse_binds[joints, 3, 4]",
    "f32 positions[points, 3]",
    "f32 influences[points, INFLUENCES]",
    "f32 deltas[delta_rows, 3]",
)
_are_sound = Kernel("tiles_are_sound", "Tiles tiling", "Shape shape", returns="bool")
_cut_patches = Kernel(
    "cut_patches",
    "out u8 starts[points]",
    "inout i64 order[points] in 0..vertices",
    "i64 run_offsets[runs + 1] offsets points",
    "f32 positions[vertices, 3]",
    *(f"size {name}" for name in ("points", "runs", "vertices")),
)


def cut_patches(vertices: Ints, run_offsets: Ints, positions: Floats) -> tuple[Ints, Ints]:
    """The vertices in a new order, and the offsets of patches: small, compact parts of the runs."""
    order = vertices.astype(np.int64)
    starts = _cut_patches(order=order, run_offsets=run_offsets, positions=positions)
    return order, np.append(starts.nonzero()[0], len(order))


def shape_for(tiling: Filled, inverse_binds: Floats, positions: Floats, influences: Floats, deltas: Floats) -> Filled:
    shape = _Shape(inverse_binds=inverse_binds, positions=positions, influences=influences, deltas=deltas)
    require(_are_sound(tiling=tiling, shape=shape), "the tiles do not fit the shape")
    return shape
