"""Resizes an image, averaging it as what its materials use it for."""

from enum import Enum
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.materials import image_sources, texture_slots
from ...formats.model import Surfaces
from ..vectors import dot
from .files import bytes_of

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

_COVERAGE_SLOTS = {"baseColorTexture", "diffuseTexture"}
_COLOUR_SLOTS = {"emissiveTexture", "specularGlossinessTexture"}  # And any other "...ColorTexture".
_STRIP_PIXELS = 1 << 18  # Turned into floats at a time.
_FAINT = 1e-6  # The weight of a fully transparent pixel, so that a clear area keeps its colour for filtering.
_LINEAR_STEPS = 65_535


class Role(Enum):
    DATA = "data"
    NORMAL = "a normal map"
    COLOUR = "colour"
    COVERING = "colour with transparency"


_IN_LINEAR_LIGHT = {Role.COLOUR, Role.COVERING}


def image_roles(surfaces: Surfaces) -> list[Role]:
    """An image that serves in ways that disagree is averaged in the plainer one."""
    uses: list[set[Role]] = [set() for _ in surfaces.images]
    for material in surfaces.materials:
        for (*_, slot_name), slot in texture_slots(material):
            role = Role.DATA
            if slot_name in _COVERAGE_SLOTS:
                role = Role.COLOUR if material.get("alphaMode", "OPAQUE") == "OPAQUE" else Role.COVERING
            elif slot_name in _COLOUR_SLOTS or slot_name.endswith("ColorTexture"):
                role = Role.COLOUR
            elif slot_name.lower().endswith("normaltexture"):
                role = Role.NORMAL
            for holder in image_sources(surfaces.textures[slot["index"]]):
                uses[holder["source"]].add(role)
    return [own.pop() if len(own) == 1 else Role.COLOUR if own == _IN_LINEAR_LIGHT else Role.DATA for own in uses]


def fitted_size(width: int, height: int, max_side: int | None) -> tuple[int, int]:
    """The same shape, with no side above `max_side`."""
    longest = max(width, height)
    if max_side is None or longest <= max_side:
        return width, height
    return max(1, (2 * width * max_side // longest + 1) // 2), max(1, (2 * height * max_side // longest + 1) // 2)


def averaged(picture: "Picture", size: tuple[int, int], role: Role) -> Ints:
    """(height, width, 3 or 4) bytes. The work goes a strip or a band at a time, so that few floats are held."""
    weighted = role is Role.COVERING and picture.has_transparency_data
    plain = np.arange(256, dtype=np.float32) / np.float32(255)
    curves = [_linear_light()[0] if role in _IN_LINEAR_LIGHT else plain] * 3 + [plain] * picture.has_transparency_data
    planes: list[Floats] = [np.empty((picture.height, size[0]), np.float32) for _ in curves]
    step = max(1, _STRIP_PIXELS // picture.width)
    for top in range(0, picture.height, step):
        pixels = bytes_of(picture.crop((0, top, picture.width, min(top + step, picture.height))))
        bands = [curve.take(pixels[..., band]) for band, curve in enumerate(curves)]
        if weighted:
            weights = bands[3] + np.float32(_FAINT)
            bands = [*(band * weights for band in bands[:3]), weights]
        for plane, band in zip(planes, bands, strict=True):
            plane[top : top + step] = _resized(band, (size[0], len(band)))
    planes = [_resized(planes.pop(0), size) for _ in curves]
    result = np.empty((size[1], size[0], len(planes)), np.uint8)
    for top in range(0, size[1], step):
        result[top : top + step] = _encoded(np.stack([plane[top : top + step] for plane in planes], axis=-1), role)
    return result


def with_alpha(pixels: Ints) -> Ints:
    return pixels if pixels.shape[2] == 4 else np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])


def _encoded(values: Floats, role: Role) -> Ints:
    """The bytes for averages, which this overwrites."""
    if role is Role.COVERING and values.shape[-1] == 4:
        values[..., :3] /= values[..., 3:]
    if role is Role.NORMAL:
        directions = values[..., :3] * 2 - 1
        lengths = np.sqrt(dot(directions, directions))[..., None]
        # Where the normals cancel, what is left is rounding, and the surface is taken as flat.
        values[..., :3] = np.where(lengths > 2 / 255, directions / np.maximum(lengths, 2 / 255), (0, 0, 1)) / 2 + 0.5
    values = values.clip(0, 1)
    result: Ints = np.rint(values * 255).astype(np.uint8)
    if role in _IN_LINEAR_LIGHT:
        result[..., :3] = _linear_light()[1].take(np.rint(values[..., :3] * _LINEAR_STEPS).astype(np.uint16))
    return result


def _resized(band: Floats, size: tuple[int, int]) -> Floats:
    """A box filter is exact for a whole ratio, and beats against the pixels otherwise. Neither filter rings."""
    from PIL import Image as Pictures

    whole = band.shape[1] % size[0] == 0 and band.shape[0] % size[1] == 0
    method = Pictures.Resampling.BOX if whole else Pictures.Resampling.BILINEAR
    return np.asarray(Pictures.fromarray(band).resize(size, method))


@cache
def _linear_light() -> tuple[Floats, Ints]:
    """Tables from an sRGB byte to linear light, and back from its steps. float32 rounds away libm's last bits."""
    levels = [step / 510 for step in range(511)]  # Each byte, and the points halfway between them.
    linear = np.array([x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in levels], np.float32)
    return linear[::2], linear[1::2].searchsorted(np.arange(_LINEAR_STEPS + 1) / _LINEAR_STEPS).astype(np.uint8)
