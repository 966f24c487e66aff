"""Checks an artifact's triangles and vertices."""

from ..kernels import Kernel

check_stored_triangles = Kernel(
    "check_stored_triangles",
    "out u8 used[triangles, 3]",
    "StoredLayout layout",
    "u32 corners[triangles, 3]",
    returns="fault",
)
check_stored_vertices = Kernel(
    "check_stored_vertices",
    "StoredLayout layout",
    "f32 positions[vertices, 3]",
    "f32 normals[vertices, 3]",
    "optional f32 tangents[vertices, 4]",
    "optional f32 uv0[vertices, 2]",
    "optional f32 uv1[vertices, 2]",
    "optional f32 colors[vertices, 4]",
    "optional u16 lanes[vertices, INFLUENCES]",
    "optional f32 weights[vertices, INFLUENCES]",
    "optional f32 morph_positions[deltas, 3]",
    "optional f32 morph_normals[deltas, 3]",
    "optional f32 morph_tangents[deltas, 3]",
    "f64 max_magnitude",
    "f64 vector_slack",
    "f64 weight_slack",
    returns="fault",
)
