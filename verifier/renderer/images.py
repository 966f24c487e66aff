"""Decodes an image file into RGBA8 mip levels, and uploads them."""

import io
import warnings

import numpy as np
from PIL import Image, UnidentifiedImageError

from ...formats import basis
from ...formats.arrays import Array
from ...formats.errors import SetupError
from ...formats.image_headers import image_header
from .device import Gpu
from .resources import Owner

_FORMATS = {"image/png": "PNG", "image/jpeg": "JPEG", "image/webp": "WEBP"}
_MOST_KTX2_PIXELS = 8_192 * 8_192


class UndrawableImage(Exception):
    """Its message finishes the sentence "The image is not drawn because ..."."""


def texture_bytes(data: bytes | None) -> int:
    """What the file would take as RGBA8 with mips, by its header alone."""
    header = None if data is None else image_header(data)
    if header is None:
        return 0
    _, width, height = header
    return 4 * sum(max(1, width >> n) * max(1, height >> n) for n in range(max(width, height).bit_length()))


def _decode(data: bytes | None, limit: int) -> Image.Image:
    if data is None:
        raise UndrawableImage("its file was not found")
    header = image_header(data)
    if header is None:
        raise UndrawableImage("it is not a PNG, JPEG, WebP or KTX2 file")
    mime_type, width, height = header
    if mime_type not in _FORMATS:
        return _transcode(data, width, height)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            image: Image.Image = Image.open(io.BytesIO(data), formats=[_FORMATS[mime_type]])
            if image.size != (width, height):  # The budget was counted from the header.
                raise ValueError(f"its header says {width}×{height} pixels and its data {image.width}×{image.height}")
            image.draft(None, (min(limit, width), min(limit, height)))  # A JPEG decodes faster when it may shrink.
            if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip instead of scaling.
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            return image.convert("RGBA")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as reason:
        raise UndrawableImage(f"{width:,}×{height:,} pixels are too many to decode safely") from reason
    except (OSError, SyntaxError, ValueError, EOFError) as reason:
        detail = "its start is unreadable" if isinstance(reason, UnidentifiedImageError) else reason
        raise UndrawableImage(f"it is damaged ({detail})") from reason


def _transcode(data: bytes, width: int, height: int) -> Image.Image:
    """The first level of a KTX2 file."""
    if width * height > _MOST_KTX2_PIXELS:
        raise UndrawableImage(f"{width:,}×{height:,} pixels are too many to decode safely")
    try:
        return Image.fromarray(basis.decode(data))
    except SetupError as reason:
        raise UndrawableImage(str(reason)) from reason
    except ValueError as reason:
        raise UndrawableImage(f"it is damaged, or is not Basis Universal ({reason})") from reason


def mip_levels(data: bytes | None, limit: int) -> list[Array]:
    """(height, width, 4) levels, from the first with no side above `limit` down to one texel."""
    image = _decode(data, limit)
    # Pillow shrinks RGBA with premultiplied alpha, which would blacken texels that an opaque material shows.
    level = Image.frombuffer("CMYK", image.size, image.tobytes(), "raw", "CMYK", 0, 1)
    levels = []
    while True:
        if max(level.size) <= limit:
            levels.append(np.asarray(level))
        if level.size == (1, 1):
            return levels
        if level.width % 2 or level.height % 2:
            level = level.resize((max(1, level.width // 2), max(1, level.height // 2)), Image.Resampling.BOX)
        else:
            level = level.reduce(2)


def upload_texture(owner: Owner, levels: list[Array]) -> Gpu:
    """Return a view of the new texture."""
    height, width = levels[0].shape[:2]
    texture = owner.texture((width, height, 1), "rgba8unorm", "TEXTURE_BINDING|COPY_DST", len(levels))
    for index, level in enumerate(levels):
        height, width = level.shape[:2]
        target = {"texture": texture, "mip_level": index}
        owner.device.queue.write_texture(target, level, {"bytes_per_row": 4 * width}, (width, height, 1))
    return texture.create_view()
