"""What a KTX2 image must have besides a first level that shows the source."""

from collections.abc import Iterator

import numpy as np

from ...formats import basis
from ...formats.arrays import Array
from ..reference.image_uses import ImageUse
from .images import averaged_as

_SMALLEST_COMPARED = 16  # Texels a side. Below it, a few blocks hold all the image's colours, and hold them badly.
_MIP_LEVELS = 16  # Of 255: how far a mip's brightness may be, on average, from that of the level above it.


def ktx2_problems(data: bytes, first_level: Array, use: ImageUse) -> Iterator[str]:
    """Each follows "it"."""
    layout, sides = basis.layout(data), first_level.shape[:2]
    if layout.is_srgb != use.is_colour:
        yield "is marked as sRGB, and holds data" if layout.is_srgb else "is marked as linear, and holds colour"
    if any(side % basis.BLOCK for side in sides):
        yield "has a side that is no multiple of four"
    if layout.levels != max(sides).bit_length():
        yield f"has {layout.levels} of its {max(sides).bit_length()} mip levels"
    above = first_level
    for number in range(1, layout.levels):
        try:
            level = basis.decode(data, number)
        except ValueError:
            yield f"has a mip level {number} that does not decode"
            return
        if min(level.shape[:2]) >= _SMALLEST_COMPARED and _gap(above, level, use) > _MIP_LEVELS:
            yield f"has a mip level {number} that does not show the one above it"
            return
        above = level


def _gap(above: Array, level: Array, use: ImageUse) -> float:
    expected = averaged_as(above, (level.shape[1], level.shape[0]), use.averagings)
    gaps = np.abs((expected[..., :3].astype(np.float32) - level[..., :3]).mean(axis=2))
    return float((gaps * expected[..., 3]).mean() / 255)
