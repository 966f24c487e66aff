"""The tables that most of the reader's kernels share."""

from ..kernels import Filled, Struct

StoredLayout = Filled

stored_layout = Struct(
    "StoredLayout",
    "i32 attributes[primitives]",
    "i64 vertex_offsets[primitives + 1] offsets vertices",
    "i64 triangle_offsets[primitives + 1] offsets triangles",
    "i64 morph_offsets[primitives + 1] offsets deltas",
    "i64 skin_offsets[skins + 1] offsets joints",
    "i32 draw_nodes[draws] in 0..nodes",
    "i32 draw_primitives[draws] in 0..primitives",
    "i32 draw_skins[draws] in -1..skins",
    "size primitives",
    "size vertices",
    "size triangles",
    "size deltas",
    "size skins",
    "size joints",
    "size draws",
    "size nodes",
)
