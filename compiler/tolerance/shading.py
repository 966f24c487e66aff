"""How finely the attributes that only shade a vertex must be kept, in any format."""

import numpy as np

from ...formats import accuracy
from ...formats.arrays import Floats
from ...formats.materials import texture_slots
from ...formats.model import Model

_TEXEL_STEP = 0.5


def uv_divisor(model: Model) -> float:
    """A power of two, so that the edges of tiles and texels stay where they are."""
    surfaces, stretch = model.surfaces, 1.0
    for material in surfaces.materials:
        for _, slot in texture_slots(material):
            scale = _member(_member(_member(slot, "extensions"), "KHR_texture_transform"), "scale")
            if isinstance(scale, list):
                stretch = max([stretch, *(min(abs(each), 1e12) for each in scale if isinstance(each, int | float))])
    texels = max((max(image.info.width, image.info.height) for image in surfaces.images), default=0)
    wanted = max(0.5 / accuracy.UV_ERROR, texels / _TEXEL_STEP) * stretch
    return float(1 << (int(wanted) - 1).bit_length())


def _member(holder: object, key: str) -> object:
    return holder.get(key) if isinstance(holder, dict) else None


def came_from_bytes(colors: Floats) -> bool:
    return bool((np.abs(colors * 255.0 - np.rint(colors * 255.0)) < 1e-2).all())
