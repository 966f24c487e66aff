"""--max-texture: makes images smaller, averaging each as what its materials use it for."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ...formats.findings import info, warning
from ...formats.model import Image
from ..context import Context
from ..draft import Draft
from ..errors import label
from ..images.averaging import Role, averaged, fitted_size, image_roles
from ..images.files import FORMATS, LeftAsItIs, decoded, is_lossless_webp, with_file

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

_QUALITIES = (92, 88, 84, 80, 75, 70, 60, 50)  # The first is taken at which the file does not grow.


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
            images[number] = _downsized(image, size, roles[number])
            changes.append(f"{subject} is averaged to {size[0]:,} x {size[1]:,} as {roles[number].value}")
        except LeftAsItIs as reason:
            hint = f"Save the texture again, at most {max_side:,} pixels a side, and export."
            message = f"{subject} keeps its size, since {reason}"
            findings.append(warning("IMAGE_NOT_RESIZED", "/images", message, hint, name=name or ""))
    if changes:
        message = changes[0] + (f", and {len(changes) - 1} more are made smaller" if len(changes) > 1 else "")
        hint = "Nothing to do: --max-texture asks for it."
        findings.append(info("IMAGE_RESIZED", "/images", message, hint, count=len(changes)))
    return draft.with_model(surfaces=replace(model.surfaces, images=images))


def _downsized(image: Image, size: tuple[int, int], role: Role) -> Image:
    """Raises LeftAsItIs."""
    from PIL import Image as Pictures

    picture = decoded(image)
    smaller = Pictures.fromarray(averaged(picture, size, role))
    if picture.getbands()[0] in ("1", "L", "I") and role is not Role.NORMAL:
        smaller = smaller.convert("LA" if smaller.mode == "RGBA" else "L")
    files = []
    for data in _files(smaller, image):
        files.append(data)
        if len(data) <= image.info.byte_count:
            break
    return with_file(image, min(files, key=len), resized=True)


def _files(picture: "Picture", original: Image) -> Iterator[bytes]:
    """In the original's format, from the finest to the smallest."""
    kind = FORMATS[original.info.mime_type]
    lossless = kind == "PNG" or (kind == "WEBP" and is_lossless_webp(original.data or b""))
    settings = [(_QUALITIES[0], False), *((quality, True) for quality in _QUALITIES[: 1 if lossless else None])]
    for quality, optimize in settings:
        file = io.BytesIO()
        picture.save(file, kind, quality=quality, optimize=optimize, subsampling=0, lossless=lossless, exact=True)
        yield file.getvalue()
