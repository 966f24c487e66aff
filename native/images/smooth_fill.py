"""Fills the texels that nothing shows from those around them."""

from ..kernels import Bools, Ints, Kernel

_smooth_fill = Kernel(
    "smooth_fill",
    "inout u8 pixels[height, width, 4]",
    "bool mask[height, width]",
    "size height",
    "size width",
    returns="status",
)


def smoothly_filled(pixels: Ints, mask: Bools) -> Ints:
    filled = pixels.copy()
    _smooth_fill(pixels=filled, mask=mask)
    return filled
