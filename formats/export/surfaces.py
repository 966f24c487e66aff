"""Materials, textures and embedded images as glTF objects, and the extensions that they need."""

from collections.abc import Iterator
from typing import NamedTuple

from ..errors import ArtifactError
from ..materials import image_sources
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


def export_surfaces(surfaces: Surfaces, buffers: Buffers) -> ExportedSurfaces:
    images = []
    for index, image in enumerate(surfaces.images):
        info = image.info
        if image.data is None:
            message = f"image {index} is stored outside the artifact: read it from its path, or name the image folder"
            raise ArtifactError("ARTIFACT_IMAGE", message)
        view = buffers.image_view(image.data)
        images.append(present(name=info.name, mimeType=info.mime_type, bufferView=view, extras=info.extras))
    needs = [_EXTENSION_OF_TYPE.get(image.info.mime_type) for image in surfaces.images]
    textures = [_texture(texture, needs) for texture in surfaces.textures]
    materials = [with_valid_factors(material) for material in surfaces.materials]
    lists = {"materials": materials, "textures": textures, "samplers": surfaces.samplers, "images": images}
    # Without a PNG or JPEG to fall back on, a loader must know the extension that names the image.
    required = {
        name
        for texture in textures
        if texture.get("source") is None
        for name, choice in texture.get("extensions", {}).items()
        if choice.get("source") is not None
    }
    return ExportedSurfaces(lists, {*_extensions_in(lists), *filter(None, needs)}, required)


def _texture(texture: dict[str, Json], needs: list[str | None]) -> dict[str, Json]:
    """Name each image in the place that its real type calls for, whatever the source did."""
    choices = {needs[holder["source"]]: holder["source"] for holder in image_sources(texture)}
    extensions = {name: choice for name, choice in texture.get("extensions", {}).items() if "source" not in choice}
    for name, source in choices.items():
        if name is not None:
            extensions[name] = texture.get("extensions", {}).get(name, {}) | {"source": source}
    return present(**texture | {"source": choices.get(None), "extensions": extensions or None})


def _extensions_in(value: Json) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _extensions_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key == "extensions" and isinstance(item, dict):
                yield from item
            if key != "extras":
                yield from _extensions_in(item)
