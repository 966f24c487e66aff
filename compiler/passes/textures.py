"""--max-texture: makes images smaller, averaging each as what its materials use it for."""

import hashlib
import io
from dataclasses import replace
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.findings import info, warning
from ...formats.materials import image_sources, texture_slots
from ...formats.model import Image, Surfaces
from ..context import Context
from ..draft import Draft
from ..errors import label
from ..vectors import dot

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

MAX_DECODED_PIXELS = 8_192 * 8_192  # 256 MiB of RGBA.

_FORMATS = {"image/png": "PNG", "image/jpeg": "JPEG", "image/webp": "WEBP"}
_COVERAGE_SLOTS = {"baseColorTexture", "diffuseTexture"}
_COLOUR_SLOTS = {"emissiveTexture", "specularGlossinessTexture"}  # And any other "...ColorTexture".
_QUALITY = 92
_STRIP_PIXELS = 1 << 18  # Turned into floats at a time.
_FAINT = 1e-6  # The weight of a fully transparent pixel, so that a clear area keeps its colour for filtering.
_LINEAR_STEPS = 65_535


class _Role(Enum):
    DATA = "data"
    NORMAL = "a normal map"
    COLOUR = "colour"
    COVERING = "colour with transparency"


_IN_LINEAR_LIGHT = {_Role.COLOUR, _Role.COVERING}


def downsize_images(draft: Draft, context: Context) -> Draft:
    """Each image keeps its format and shape. One that cannot be made smaller stays as it is, with a warning."""
    model, max_side, findings = draft.model, context.options.max_texture, context.findings
    assert max_side is not None
    images, roles, changes = list(model.surfaces.images), _roles(model.surfaces), []
    for number, image in enumerate(images):
        width, height, name = image.info.width, image.info.height, image.info.name
        if (longest := max(width, height)) <= max_side:
            continue
        subject = f"{label('compiled image', number, name)} of {width:,} x {height:,} pixels"
        size = max(1, (2 * width * max_side // longest + 1) // 2), max(1, (2 * height * max_side // longest + 1) // 2)
        smaller = _downsized(image, size, roles[number])
        if isinstance(smaller, str):
            hint = f"Save the texture again, at most {max_side:,} pixels a side, and export."
            message = f"{subject} keeps its size, since {smaller}"
            findings.append(warning("IMAGE_NOT_RESIZED", "/images", message, hint, name=name or ""))
        else:
            images[number] = smaller
            changes.append(f"{subject} is averaged to {size[0]:,} x {size[1]:,} as {roles[number].value}")
    if changes:
        message = changes[0] + (f", and {len(changes) - 1} more are made smaller" if len(changes) > 1 else "")
        hint = "Nothing to do: --max-texture asks for it."
        findings.append(info("IMAGE_RESIZED", "/images", message, hint, count=len(changes)))
    return draft.with_model(surfaces=replace(model.surfaces, images=images))


def _roles(surfaces: Surfaces) -> list[_Role]:
    """An image that serves in ways that disagree is averaged in the plainer one."""
    uses: list[set[_Role]] = [set() for _ in surfaces.images]
    for material in surfaces.materials:
        for (*_, slot_name), slot in texture_slots(material):
            role = _Role.DATA
            if slot_name in _COVERAGE_SLOTS:
                role = _Role.COLOUR if material.get("alphaMode", "OPAQUE") == "OPAQUE" else _Role.COVERING
            elif slot_name in _COLOUR_SLOTS or slot_name.endswith("ColorTexture"):
                role = _Role.COLOUR
            elif slot_name.lower().endswith("normaltexture"):
                role = _Role.NORMAL
            for holder in image_sources(surfaces.textures[slot["index"]]):
                uses[holder["source"]].add(role)
    return [own.pop() if len(own) == 1 else _Role.COLOUR if own == _IN_LINEAR_LIGHT else _Role.DATA for own in uses]


def _downsized(image: Image, size: tuple[int, int], role: _Role) -> Image | str:
    """The smaller image, or the reason why there is none."""
    from PIL import Image as Pictures
    from PIL import UnidentifiedImageError

    kind = _FORMATS.get(image.info.mime_type)
    if kind is None or image.data is None:
        return "KTX2 images are not decoded"
    if image.info.width * image.info.height > MAX_DECODED_PIXELS:
        return f"no image above {MAX_DECODED_PIXELS:,} pixels is decoded"
    try:
        picture = Pictures.open(io.BytesIO(image.data), formats=[kind])
        if picture.size != (image.info.width, image.info.height):
            return "its headers disagree on its size"
        picture.load()
    except UnidentifiedImageError:
        return "its header does not decode"
    except (OSError, ValueError, SyntaxError, EOFError, Pictures.DecompressionBombError) as problem:
        return f"it does not decode: {problem}"
    smaller = Pictures.fromarray(_averaged(picture, size, role))
    if picture.getbands()[0] in ("1", "L", "I") and role is not _Role.NORMAL:
        smaller = smaller.convert("LA" if smaller.mode == "RGBA" else "L")
    file = io.BytesIO()
    lossless = kind == "WEBP" and _is_lossless_webp(image.data)
    smaller.save(file, kind, quality=_QUALITY, subsampling=0, lossless=lossless, exact=True)
    data = file.getvalue()
    described = msgspec.structs.replace(
        image.info,
        width=size[0],
        height=size[1],
        byte_count=len(data),
        sha256=hashlib.sha256(data).hexdigest(),
        resized=True,
    )
    return Image(described, data)


def _is_lossless_webp(data: bytes) -> bool:
    at = 12
    while at < len(data) and data[at : at + 4] not in (b"VP8 ", b"VP8L"):
        at += 8 + (int.from_bytes(data[at + 4 : at + 8], "little") + 1) // 2 * 2
    return data[at : at + 4] == b"VP8L"


def _averaged(picture: "Picture", size: tuple[int, int], role: _Role) -> Ints:
    """(height, width, 3 or 4) bytes. The work goes a strip or a band at a time, so that few floats are held."""
    weighted = role is _Role.COVERING and picture.has_transparency_data
    plain = np.arange(256, dtype=np.float32) / np.float32(255)
    curves = [_linear_light()[0] if role in _IN_LINEAR_LIGHT else plain] * 3 + [plain] * picture.has_transparency_data
    planes: list[Floats] = [np.empty((picture.height, size[0]), np.float32) for _ in curves]
    step = max(1, _STRIP_PIXELS // picture.width)
    for top in range(0, picture.height, step):
        pixels = _bytes_of(picture.crop((0, top, picture.width, min(top + step, picture.height))))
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


def _encoded(values: Floats, role: _Role) -> Ints:
    """The bytes for averages, which this overwrites."""
    if role is _Role.COVERING and values.shape[-1] == 4:
        values[..., :3] /= values[..., 3:]
    if role is _Role.NORMAL:
        directions = values[..., :3] * 2 - 1
        lengths = np.sqrt(dot(directions, directions))[..., None]
        # Where the normals cancel, what is left is rounding, and the surface is taken as flat.
        values[..., :3] = np.where(lengths > 2 / 255, directions / np.maximum(lengths, 2 / 255), (0, 0, 1)) / 2 + 0.5
    values = values.clip(0, 1)
    result: Ints = np.rint(values * 255).astype(np.uint8)
    if role in _IN_LINEAR_LIGHT:
        result[..., :3] = _linear_light()[1].take(np.rint(values[..., :3] * _LINEAR_STEPS).astype(np.uint16))
    return result


def _bytes_of(picture: "Picture") -> Ints:
    """(height, width, 4). Pillow would clip 16-bit grey, not scale it."""
    if not picture.mode.startswith("I"):
        return np.asarray(picture.convert("RGBA"))
    deep = np.asarray(picture)
    grey, alpha = np.rint(deep / 257), np.where(deep == picture.info.get("transparency", -1), 0, 255)
    return np.stack([grey, grey, grey, alpha], axis=-1).astype(np.uint8)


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
