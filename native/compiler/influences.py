"""Checks each vertex's joints and weights, and makes valid ones canonical."""

from ..kernels import Kernel

mark_influences = Kernel(
    "mark_influences",
    "out u8 marks[vertices]",
    "u16 joints[vertices, lanes]",
    "f32 weights[vertices, lanes]",
    "size lanes",
    "i64 vertex_offsets[primitives + 1] offsets vertices",
    "i64 limits[primitives]",
    "f32 slacks[primitives]",
    "size primitives",
    returns="i64",
)
normalized_influences = Kernel(
    "normalize_influences",
    "out u16 new_joints[vertices, INFLUENCES]",
    "out f32 new_weights[vertices, INFLUENCES]",
    "u16 joints[vertices, INFLUENCES]",
    "f32 weights[vertices, INFLUENCES]",
    "size vertices",
    "f32 rounding",
)
