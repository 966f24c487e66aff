"""--max-texture: makes images smaller, averaging each as what its materials use it for."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ...formats.findings import Finding, info, warning
from ...formats.model import Image
from ...formats.text import counted
from ..context import Context
from ..draft import Draft
from ..errors import label
from ..images.averaging import Role, averaged, fitted_size, image_roles
from ..images.files import FORMATS, LeftAsItIs, decoded, is_lossless_webp, with_file

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

_QUALITIES = (92, 88, 84, 80, 75, 70, 60, 50)  # The first is taken at which the file does not grow.


class _File(NamedTuple):
    data: bytes
    quality: int  # The first of _QUALITIES for a lossless file.


class _Change(NamedTuple):
    text: str
    quality: int
    added_bytes: int


def downsize_images(draft: Draft, context: Context) -> Draft:
    """Each image keeps its format and shape. One that cannot be made smaller stays as it is, with a warning."""
    model, max_side, findings = draft.model, context.options.max_texture, context.findings
    assert max_side is not None
    images, roles, changes = list(model.surfaces.images), image_roles(model.surfaces), []
    for number, image in enumerate(images):
        width, height, name = image.info.width, image.info.height, image.info.name
        if max(width, height) <= max_side or image.info.resized:
            continue
        subject = f"{label('compiled image', number, name)} of {width:,} x {height:,} pixels"
        size = fitted_size(width, height, max_side)
        try:
            if image.info.encoding:  # --textures has tried it at that size, and chosen the source's file.
                raise LeftAsItIs("a smaller one would take more bytes at the quality asked for")
            file = _downsized(image, size, roles[number])
            images[number] = with_file(image, file.data, resized=True)
            text = f"{subject} is averaged to {size[0]:,} x {size[1]:,} as {roles[number].value}"
            changes.append(_Change(text, file.quality, len(file.data) - image.info.byte_count))
        except LeftAsItIs as reason:
            hint = f"Save the texture again, at most {max_side:,} pixels a side, and export."
            message = f"{subject} keeps its size, since {reason}"
            findings.append(warning("IMAGE_NOT_RESIZED", "/images", message, hint, name=name or ""))
    if changes:
        findings.append(_summary(changes))
    return draft.with_model(surfaces=replace(model.surfaces, images=images))


def _summary(changes: list[_Change]) -> Finding:
    parts = [changes[0].text + (f", and {len(changes) - 1} more are made smaller" if len(changes) > 1 else "")]
    if lowered := [change.quality for change in changes if change.quality < _QUALITIES[0]]:
        parts.append(f"to save bytes, the quality of {counted(len(lowered), 'file')} is as low as {min(lowered)}")
    if grown := [change.added_bytes for change in changes if change.added_bytes > 0]:
        parts.append(f"{counted(len(grown), 'file')} grew by {counted(sum(grown), 'byte')}")
    hint = "Nothing to do: --max-texture asks for it."
    if lowered or grown:
        hint = "With --textures webp the quality is measured, and no file grows."
    return info("IMAGE_RESIZED", "/images", "; ".join(parts), hint, count=len(changes))


def _downsized(image: Image, size: tuple[int, int], role: Role) -> _File:
    """Raises LeftAsItIs."""
    from PIL import Image as Pictures

    picture = decoded(image)
    smaller = Pictures.fromarray(averaged(picture, size, role))
    if picture.getbands()[0] in ("1", "L", "I") and role is not Role.NORMAL:
        smaller = smaller.convert("LA" if smaller.mode == "RGBA" else "L")
    files = []
    for file in _files(smaller, image):
        files.append(file)
        if len(file.data) <= image.info.byte_count:
            break
    return min(files, key=lambda file: len(file.data))


def _files(picture: "Picture", original: Image) -> Iterator[_File]:
    """In the original's format, from the finest to the smallest."""
    kind = FORMATS[original.info.mime_type]
    lossless = kind == "PNG" or (kind == "WEBP" and is_lossless_webp(original.data or b""))
    settings = [(_QUALITIES[0], False), *((quality, True) for quality in _QUALITIES[: 1 if lossless else None])]
    for quality, optimize in settings:
        file = io.BytesIO()
        picture.save(file, kind, quality=quality, optimize=optimize, subsampling=0, lossless=lossless, exact=True)
        yield _File(file.getvalue(), quality)
