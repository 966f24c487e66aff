"""The decoders of triangles, and of the groups that a section's vertices form."""

from ..kernels import Kernel
from .streams import READS

# The parameters that describe the mesh and one section's groups to a decoder of vertices.
GROUPS = (
    "u32 corners[triangles, 3] in 0..vertices",
    "u32 group_of[vertices] in 0..groups",
    "u32 owners[groups] in 0..primitives",
    "u32 sources[images] in 0..groups",
    *(f"size {name}" for name in ("triangles", "vertices", "groups", "images", "primitives")),
)

decode_mesh = Kernel(
    "decode_mesh",
    "out u32 rows[triangles, 3]",
    "out u32 corners[triangles, 3]",
    *(f"out u32 {name}[vertices]" for name in ("point_of", "order", "point_owners", "point_sources", "vertex_sources")),
    "out i64 counts[3]",
    *READS,
    "u32 coded[coded_triangles, 3]",
    "i64 coded_starts[primitives + 1] offsets coded_triangles",
    "i64 triangle_starts[primitives + 1] offsets triangles",
    "i64 vertex_starts[primitives + 1] offsets vertices",
    *(f"size {name}" for name in ("coded_triangles", "triangles", "vertices", "primitives")),
    returns="fault",
)
decode_groups = Kernel(
    "decode_groups",
    *(f"out u32 {name}[vertices]" for name in ("group_of", "owners", "sources")),
    "out i64 counts[2]",
    *READS,
    "u32 point_of[vertices] in 0..points",
    "u32 point_owners[points]",
    "u32 vertex_sources[images] in 0..vertices",
    *(f"size {name}" for name in ("vertices", "points", "images")),
    returns="fault",
)
