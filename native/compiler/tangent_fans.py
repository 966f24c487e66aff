"""MikkTSpace tangents."""

from ..kernels import Floats, Ints, Kernel, require
from .equal_rows import first_equal_rows

_corner_tangents = Kernel(
    "corner_tangents",
    "out f32 tangents[triangles, 3, 4]",
    "i32 corners[triangles, 3] in 0..vertices",
    "size triangles",
    "f32 positions[vertices, 3]",
    "f32 normals[vertices, 3]",
    "f32 uvs[vertices, 2]",
    "size vertices",
    returns="status",
)


def corner_tangents(triangles: Ints, positions: Floats, normals: Floats, uvs: Floats) -> Floats:
    """Return (corners, 4) float32 tangents, with w as glTF defines it."""
    require(triangles.size < 2**31, "too many corners for tangents")
    corners = first_equal_rows([positions + 0, normals + 0, uvs + 0])[triangles]
    tangents: Floats = _corner_tangents(corners=corners, positions=positions, normals=normals, uvs=uvs)
    return tangents.reshape(-1, 4)
