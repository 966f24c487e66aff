"""Materials, textures and images as glTF objects, and the extensions that they need."""

from collections.abc import Collection
from copy import deepcopy
from typing import NamedTuple

from ..errors import ArtifactError
from ..layout import IMAGE_FOLDER, IMAGE_SUFFIXES
from ..materials import INDEXING_EXTENSIONS, drop_extensions, extensions_in, image_sources
from ..model import Surfaces
from ..records import Json
from .buffers import Buffers
from .factors import with_valid_factors
from .fields import present

_EXTENSION_OF_TYPE = {"image/webp": "EXT_texture_webp", "image/ktx2": "KHR_texture_basisu"}


class ExportedSurfaces(NamedTuple):
    lists: dict[str, Json]
    used: set[str]
    required: set[str]


def export_surfaces(surfaces: Surfaces, buffers: Buffers, source_required: Collection[str]) -> ExportedSurfaces:
    images = []
    for index, image in enumerate(surfaces.images):
        info = image.info
        if image.data is None:
            message = f"image {index} is stored outside the artifact: read it from its path, or name the image folder"
            raise ArtifactError("ARTIFACT_IMAGE", message)
        if buffers.style.external_images:
            place: dict[str, Json] = {"uri": f"{IMAGE_FOLDER}/{info.sha256}{IMAGE_SUFFIXES[info.mime_type]}"}
        else:
            place = {"bufferView": buffers.image_view(image.data)}
        images.append(present(name=info.name, mimeType=info.mime_type, **place, extras=info.extras))
    needs = [_EXTENSION_OF_TYPE.get(image.info.mime_type) for image in surfaces.images]
    textures = [_texture(texture, needs) for texture in surfaces.textures]
    materials = [with_valid_factors(material) for material in surfaces.materials]
    samplers = deepcopy(surfaces.samplers)
    for holder in (*materials, *samplers):
        drop_extensions(holder, INDEXING_EXTENSIONS)  # Artifacts of the first release hold them.
    lists = {"materials": materials, "textures": textures, "samplers": samplers, "images": images}
    # Without a PNG or JPEG to fall back on, a loader must know the extension that names the image.
    required = {
        name
        for texture in textures
        if texture.get("source") is None
        for name, choice in texture.get("extensions", {}).items()
        if choice.get("source") is not None
    }
    used = {*extensions_in(lists), *filter(None, needs)}
    return ExportedSurfaces(lists, used, required | used.intersection(source_required))


def _texture(texture: dict[str, Json], needs: list[str | None]) -> dict[str, Json]:
    """Name each image in the place that its real type calls for, whatever the source did."""
    choices = {needs[holder["source"]]: holder["source"] for holder in image_sources(texture)}
    extensions = {name: choice for name, choice in texture.get("extensions", {}).items() if "source" not in choice}
    for name, source in choices.items():
        if name is not None:
            extensions[name] = texture.get("extensions", {}).get(name, {}) | {"source": source}
    return present(**texture | {"source": choices.get(None), "extensions": extensions or None})
