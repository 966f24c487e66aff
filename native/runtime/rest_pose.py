"""The rest pose: world matrices, bounds and positions that may be stored."""

from ..kernels import Kernel

compose_rest_worlds = Kernel(
    "rest_worlds",
    "out f64 worlds[nodes, 3, 4]",
    "f32 translations[nodes, 3]",
    "f32 rotations[nodes, 4]",
    "f32 scales[nodes, 3]",
    "i32 parents[nodes] in -1..nodes",
    "size nodes",
    returns="status",
)
rest_extents = Kernel(
    "rest_extents",
    "out f32 bounds[2, 3]",
    "out f32 boxes[joints, 2, 3]",
    "out f32 posed[kept, 3]",
    "size kept",
    "f64 worlds[nodes, 3, 4]",
    "i32 joint_nodes[joints] in 0..nodes",
    "f32 inverse_binds[joints, 3, 4]",
    "size joints",
    "i64 skin_offsets[skins + 1] offsets joints",
    "i32 draw_nodes[draws] in 0..nodes",
    "i32 draw_primitives[draws] in 0..primitives",
    "i32 draw_skins[draws] in -1..skins",
    "size draws",
    "i64 vertex_offsets[primitives + 1] offsets vertices",
    "f32 positions[vertices, 3]",
    "optional u16 joint_lanes[vertices, lanes]",
    "optional f32 weights[vertices, lanes]",
    "size lanes",
    "optional i64 weight_offsets[nodes + 1] offsets amounts",
    "optional f32 morph_weights[amounts]",
    "optional i64 morph_offsets[primitives + 1] offsets moves",
    "optional f32 deltas[moves, 3]",
    returns="status",
)
