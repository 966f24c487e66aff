"""The materials that a scene uses, with their textures, samplers and image files."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .document import Document, Object
from .errors import reading

_WRAPS = (10497, 33071, 33648)
_SAMPLER_VALUES = {
    "magFilter": (9728, 9729),
    "minFilter": (9728, 9729, 9984, 9985, 9986, 9987),
    "wrapS": _WRAPS,
    "wrapT": _WRAPS,
}


@dataclass(frozen=True, eq=False)
class Surfaces:
    """Under the source's own indices. What the scene does not use is empty, or None for an image."""

    materials: list[Object]
    textures: list[Object]
    samplers: list[Object]
    images: list[bytes | None]


def is_texture_slot(key: str, value: Any) -> bool:
    """glTF and all its material extensions end the name of a texture reference this way."""
    return key.endswith("Texture") and isinstance(value, dict) and "index" in value


def _texture_indices(holder: Object) -> Iterator[Any]:
    for key, value in holder.items():
        if is_texture_slot(key, value):
            yield value["index"]
        elif isinstance(value, dict) and key != "extras":
            yield from _texture_indices(value)


def image_holders(texture: Object) -> dict[str, Object]:
    """The objects that name a PNG, JPEG, WebP or KTX2 image: the texture itself, under "", and its extensions."""
    extensions = texture.get("extensions", {})
    holders = {"": texture} | {name: extensions.get(name, {}) for name in ("EXT_texture_webp", "KHR_texture_basisu")}
    return {name: holder for name, holder in holders.items() if "source" in holder}


def _sampler(written: Object) -> Object:
    """A value that glTF does not list gives way to the default."""
    return {key: int(written[key]) for key, allowed in _SAMPLER_VALUES.items() if written.get(key) in allowed}


def _image(document: Document, index: int) -> bytes:
    with reading(f"/images/{index}"):
        image = document.item("images", index)
        return bytes(document.read(image["uri"]) if image.get("uri") else document.view(image["bufferView"]))


def read_surfaces(document: Document, used: set[int | None]) -> Surfaces:
    empty: list[Object] = [{}]
    materials, textures, samplers = (
        empty * len(document.items(kind)) for kind in ("materials", "textures", "samplers")
    )
    surfaces = Surfaces(materials, textures, samplers, [None] * len(document.items("images")))
    for index in sorted(material for material in used if material is not None):
        with reading(f"/materials/{index}"):
            surfaces.materials[index] = dict(document.item("materials", index))
            if "emissiveFactor" in (material := surfaces.materials[index]):
                material["emissiveFactor"] = material["emissiveFactor"][:3]  # Some exporters add an alpha.
            for value in _texture_indices(surfaces.materials[index]):
                texture = surfaces.textures[document.index("textures", value)] = document.item("textures", value)
                if "sampler" in texture:
                    sampler = document.index("samplers", texture["sampler"])
                    surfaces.samplers[sampler] = _sampler(document.item("samplers", sampler))
                for holder in image_holders(texture).values():
                    image = document.index("images", holder["source"])
                    surfaces.images[image] = surfaces.images[image] or _image(document, image)
    return surfaces
