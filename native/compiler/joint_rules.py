"""Marks the joints that break a rule. The header names the bits."""

from ..kernels import Kernel

REPEATED, NO_SCENE, APART, STRAY, BIND_NOT_FINITE, BIND_HUGE, BIND_PROJECTIVE, BIND_SINGULAR = (
    1 << bit for bit in range(8)
)
ENTRY_HUGE, ENTRY_SINGULAR, ENTRY_MIRRORED, ENTRY_UNSOUND = 1, 2, 4, 8

mark_joints = Kernel(
    "mark_joints",
    "out u8 marks[joints]",
    "i32 joint_nodes[joints] in 0..nodes",
    "f32 inverse_binds[joints, 3, 4]",
    "f32 last_rows[joints, 4]",
    "i64 skin_offsets[skins + 1] offsets joints",
    "i32 skeletons[skins]",
    "size skins",
    "i32 parents[nodes] in -1..nodes",
    "size nodes",
    "i32 scene_roots[roots] in 0..nodes",
    "size roots",
    "i64 unit_root",
    "f64 max_magnitude",
    "f64 affine_slack",
    "f64 singular_ratio",
    returns="i64",
)
mark_palette = Kernel(
    "mark_palette",
    "out u8 marks[joints]",
    "f64 worlds[nodes, 3, 4]",
    "i32 joint_nodes[joints] in 0..nodes",
    "f32 inverse_binds[joints, 3, 4]",
    "size joints",
    "f64 max_magnitude",
    "f64 singular_ratio",
    returns="i64",
)
