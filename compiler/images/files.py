"""Decodes an image's file, and puts another in its place."""

import hashlib
import io
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from ...formats.arrays import Ints
from ...formats.image_headers import image_header
from ...formats.model import Image

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

MAX_DECODED_PIXELS = 8_192 * 8_192  # 256 MiB of RGBA.
FORMATS = {"image/png": "PNG", "image/jpeg": "JPEG", "image/webp": "WEBP"}


class LeftAsItIs(Exception):
    """Its message says why an image is not changed, and follows "since"."""


def require_decodable(image: Image) -> None:
    """By its header. Raises LeftAsItIs."""
    if image.info.mime_type not in FORMATS or image.data is None:
        raise LeftAsItIs("KTX2 images are not decoded")
    if image.info.width * image.info.height > MAX_DECODED_PIXELS:
        raise LeftAsItIs(f"no image above {MAX_DECODED_PIXELS:,} pixels is decoded")


def decoded(image: Image) -> "Picture":
    """Raises LeftAsItIs."""
    from PIL import Image as Pictures
    from PIL import UnidentifiedImageError

    require_decodable(image)
    try:
        picture = Pictures.open(io.BytesIO(image.data or b""), formats=[FORMATS[image.info.mime_type]])
        if picture.size != (image.info.width, image.info.height):
            raise LeftAsItIs("its headers disagree on its size")
        picture.load()
    except UnidentifiedImageError:
        raise LeftAsItIs("its header does not decode") from None
    except (OSError, ValueError, SyntaxError, EOFError, Pictures.DecompressionBombError) as problem:
        raise LeftAsItIs(f"it does not decode: {problem}") from None
    return picture


def bytes_of(picture: "Picture") -> Ints:
    """(height, width, 4). Pillow would clip 16-bit grey, not scale it."""
    if not picture.mode.startswith("I"):
        return np.asarray(picture.convert("RGBA"))
    deep = np.asarray(picture)
    grey, alpha = np.rint(deep / 257), np.where(deep == picture.info.get("transparency", -1), 0, 255)
    return np.stack([grey, grey, grey, alpha], axis=-1).astype(np.uint8)


def is_lossless_webp(data: bytes) -> bool:
    at = 12
    while at < len(data) and data[at : at + 4] not in (b"VP8 ", b"VP8L"):
        at += 8 + (int.from_bytes(data[at + 4 : at + 8], "little") + 1) // 2 * 2
    return data[at : at + 4] == b"VP8L"


def with_file(image: Image, data: bytes, **changes: Any) -> Image:
    header = image_header(data)
    assert header is not None
    described = dict(zip(("mime_type", "width", "height"), header, strict=True))
    digest = hashlib.sha256(data).hexdigest()
    return Image(msgspec.structs.replace(image.info, **described, byte_count=len(data), sha256=digest, **changes), data)
