"""Finds the texels that triangles touch."""

from ..kernels import Bools, Floats, Ints, Kernel

_cover_texels = Kernel(
    "cover_texels",
    "inout bool mask[height, width]",
    "f64 points[vertices, 2]",
    "u32 corners[triangles, 3] in 0..vertices",
    "size height",
    "size width",
    "size vertices",
    "size triangles",
    "i32 wrap_x",
    "i32 wrap_y",
)


def cover_texels(mask: Bools, points: Floats, corners: Ints, wraps: tuple[int, int]) -> None:
    """Marks them in `mask`. `points` are (x, y) in texels."""
    _cover_texels(mask=mask, points=points, corners=corners, wrap_x=wraps[0], wrap_y=wraps[1])
