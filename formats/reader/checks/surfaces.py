"""Materials, textures and images, embedded or external."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from ...digests import sha256_of
from ...errors import ArtifactError
from ...image_headers import image_header
from ...layout import IMAGE_SUFFIXES
from ...limits import MAX_IMAGE_PIXELS
from ...materials import Material, Sampler, Texture, TextureSlot, image_sources, texture_slots
from ...model import Image, Surfaces
from ...records import ImageInfo, Metadata
from ..faults import require
from ..sections import Sections


def read_surfaces(sections: Sections, meta: Metadata, image_folders: Sequence[Path]) -> Surfaces:
    """With no folder to look in, external images are left without data."""
    _check_references(meta)
    for info in meta.images:
        require(info.mime_type in IMAGE_SUFFIXES, f"an image has the type {info.mime_type!r}", "ARTIFACT_IMAGE")
        require(0 < info.width * info.height <= MAX_IMAGE_PIXELS, "an image has too many pixels", "RESOURCE_LIMIT")
    images: list[Image] = []
    if "IMGS" in sections:
        stored, at = sections.take("IMGS", sum(info.byte_count for info in meta.images)), 0
        for info in meta.images:
            images.append(Image(info, stored[at : at + info.byte_count].tobytes()))
            at += info.byte_count
    else:
        images = [Image(info, _find(info, image_folders) if image_folders else None) for info in meta.images]
    for index, image in enumerate(images):
        if image.data is not None:
            info = image.info
            message = f"image {index} does not have the hash {info.sha256}"
            require(sha256_of([image.data]).hex() == info.sha256, message, "ARTIFACT_IMAGE")
            message = f"image {index} is not a {info.width} x {info.height} {info.mime_type}"
            require(image_header(image.data) == (info.mime_type, info.width, info.height), message, "ARTIFACT_IMAGE")
    return Surfaces(meta.materials, meta.textures, meta.samplers, images)


def _check_references(meta: Metadata) -> None:
    try:
        msgspec.convert(meta.materials, list[Material])
        msgspec.convert(meta.samplers, list[Sampler])
        textures = msgspec.convert(meta.textures, list[Texture])
        slots = [msgspec.convert(slot, TextureSlot) for each in meta.materials for _, slot in texture_slots(each)]
    except msgspec.ValidationError as error:
        raise ArtifactError("ARTIFACT_MALFORMED", f"a material, texture or sampler is not valid: {error}") from None
    require(all(slot.index < len(textures) for slot in slots), "a material names no texture", "ARTIFACT_INDEX")
    for texture, raw in zip(textures, meta.textures, strict=True):
        known = texture.sampler is None or texture.sampler < len(meta.samplers)
        require(known, "a texture names no sampler", "ARTIFACT_INDEX")
        known = all(holder["source"] < len(meta.images) for holder in image_sources(raw))
        require(known, "a texture names no image", "ARTIFACT_INDEX")


def _find(info: ImageInfo, folders: Sequence[Path]) -> bytes:
    name = info.sha256 + IMAGE_SUFFIXES[info.mime_type]
    for folder in folders:
        if (path := folder / name).is_file():
            require(path.stat().st_size == info.byte_count, f"external image {name} is damaged", "ARTIFACT_IMAGE")
            return path.read_bytes()
    raise ArtifactError("ARTIFACT_IMAGE", f"external image {name} is missing")
