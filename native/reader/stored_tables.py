"""Checks an artifact's primitives and draws."""

from ..kernels import Kernel

check_stored_primitives = Kernel(
    "check_stored_primitives",
    "out i64 mesh_offsets[meshes + 1]",
    "out i64 draws[1]",
    "out u8 held[meshes]",
    "i32 primitive_columns[7, primitives]",
    "size primitives",
    "i32 mesh_targets[meshes]",
    "size meshes",
    "i32 node_meshes[nodes] in -1..meshes",
    "size nodes",
    "size materials",
    returns="fault",
)
check_stored_draws = Kernel(
    "check_stored_draws",
    "out u8 skinned[primitives]",
    "i32 draw_columns[3, draws]",
    "size draws",
    "i32 primitive_columns[7, primitives]",
    "size primitives",
    "i64 mesh_offsets[meshes + 1] offsets primitives",
    "i32 node_meshes[nodes] in -1..meshes",
    "size nodes",
    "size skins",
    "f64 max_vertices",
    "f64 max_triangles",
    "f64 max_deltas",
    returns="fault",
)
