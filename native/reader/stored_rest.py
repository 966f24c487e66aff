"""Poses an artifact at rest again, and checks what it stores about that pose."""

from ..kernels import Kernel

check_stored_rest = Kernel(
    "check_stored_rest",
    "out f32 measured[2, 3]",
    "out u8 windings[draws]",
    "StoredLayout layout",
    "f64 worlds[nodes, 3, 4]",
    "i32 joint_nodes[joints] in 0..nodes",
    "f32 inverse_binds[joints, 3, 4]",
    "f32 influence_bounds[joints, 2, 3]",
    "f32 rest_bounds[2, 3]",
    "f32 positions[vertices, 3]",
    "optional u16 lanes[vertices, INFLUENCES]",
    "optional f32 weights[vertices, INFLUENCES]",
    "optional f32 morph_positions[deltas, 3]",
    "f32 morph_weights[rest_weights]",
    "i64 weight_offsets[nodes + 1] offsets rest_weights",
    "optional f32 collision[drawn, 3]",
    "size drawn",
    "bool any_orientation",
    "f64 max_magnitude",
    "f64 singular_ratio",
    "f64 rest_slack",
    "optional Heap heap",
    returns="fault",
)
first_false_collision = Kernel(
    "first_false_collision",
    "StoredLayout layout",
    "u32 corners[triangles, 3]",
    "u8 windings[draws]",
    "u32 collision[drawn, 3]",
    "size drawn",
    returns="i64",
)
