"""Holds an artifact's images to the options of its build."""

from collections.abc import Iterator

import msgspec

from ...compiler.options import CompileOptions
from ...formats.basis import BLOCK
from ...formats.image_quality import MOST_SHORTFALL
from ...formats.model import Image
from ...formats.records import ImageInfo


def images_as_asked(images: list[Image], options: CompileOptions) -> tuple[list[Image], list[str]]:
    """The images with no allowance beyond the options, and each departure, in words that follow "the artifact"."""
    problems = dict.fromkeys(problem for image in images for problem in _departures(image.info, options))
    return [Image(_as_asked(image.info, options), image.data) for image in images], list(problems)


def _quality(info: ImageInfo, options: CompileOptions) -> int | None:
    """What was asked for, or the little less that a UASTC image declares."""
    if isinstance(asked := options.texture_quality, str):
        return None
    if info.encoding and (info.mime_type, info.encoding.codec) == ("image/ktx2", "uastc"):
        return max(min(info.encoding.quality or asked, asked), 100 - MOST_SHORTFALL * (100 - asked))
    return asked


def _as_asked(info: ImageInfo, options: CompileOptions) -> ImageInfo:
    encoding = None
    if info.encoding and options.textures != "keep":
        side = options.max_texture if info.encoding.measured_side else None
        encoding = msgspec.structs.replace(info.encoding, quality=_quality(info, options), measured_side=side)
    return msgspec.structs.replace(info, resized=info.resized and options.max_texture is not None, encoding=encoding)


def _departures(info: ImageInfo, options: CompileOptions) -> Iterator[str]:
    side, encoding = max(info.width, info.height), info.encoding
    if info.resized and options.max_texture is not None:
        grain = BLOCK if info.mime_type == "image/ktx2" else 1
        is_flat = encoding is not None and side == grain
        if side != options.max_texture // grain * grain and not is_flat:
            yield f"has an image resized to {side:,} pixels, but the build asked for {options.max_texture:,}"
    if encoding and encoding.codec != "source" and info.mime_type != f"image/{options.textures}":
        yield f"has an image encoded as {info.mime_type}, but the build asked for --textures {options.textures}"
    elif encoding and encoding.quality != _quality(info, options):
        declared = encoding.quality or "lossless"
        yield f"has an image of quality {declared}, but the build asked for {options.texture_quality}"
