"""The materials that a scene uses, with their textures, samplers and image files."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...formats.materials import INDEXING_EXTENSIONS
from .document import Document, Object, whole
from .errors import SourceError, reading

IMAGE_CHOICES = ("EXT_texture_webp", "KHR_texture_basisu")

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
    unread: dict[int, SourceError]  # Why an image that is used has no bytes.
    dangling: set[str]  # Extensions of materials whose indices point at what no artifact holds.


def is_texture_slot(key: str, value: Any) -> bool:
    """glTF and all its material extensions end the name of a texture reference this way."""
    return key.endswith("Texture") and isinstance(value, dict) and "index" in value


def slots_of(holder: Object, path: str = "") -> Iterator[tuple[str, Object, str]]:
    """For each texture reference of a material: its path, the object that has it, and its key there."""
    for key, value in holder.items():
        if is_texture_slot(key, value):
            yield f"{path}/{key}", holder, key
        elif isinstance(value, dict) and key != "extras":
            yield from slots_of(value, f"{path}/{key}")


def transform_of(slot: Object) -> Object:
    transform: Object = slot.get("extensions", {}).get("KHR_texture_transform", {})
    return transform


def uv_set(slot: Object) -> int:
    return whole(transform_of(slot).get("texCoord", slot.get("texCoord", 0)))


def _with_whole_numbers(value: Any) -> Any:
    """A copy in which 0.0 is 0, as it is in JSON."""
    if isinstance(value, dict):
        return {key: item if key == "extras" else _with_whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def image_holders(texture: Object) -> dict[str, Object]:
    """The objects that name a PNG, JPEG, WebP or KTX2 image: the texture itself, under "", and its extensions."""
    extensions = texture.get("extensions", {})
    holders = {"": texture} | {name: extensions.get(name, {}) for name in IMAGE_CHOICES}
    return {name: holder for name, holder in holders.items() if "source" in holder}


def _sampler(written: Object) -> Object:
    """A value that glTF does not list gives way to the default."""
    known = {key: int(written[key]) for key, allowed in _SAMPLER_VALUES.items() if written.get(key) in allowed}
    return known | {key: written[key] for key in ("name", "extras") if key in written}


def _read_image(document: Document, index: int, surfaces: Surfaces) -> None:
    try:
        with reading(f"/images/{index}"):
            image = document.item("images", index)
            data = document.read(image["uri"]) if image.get("uri") else document.view(image["bufferView"])
            surfaces.images[index] = bytes(data)
    except SourceError as fault:
        if fault.code == "VERIFY_SOURCE_URI":
            raise
        surfaces.unread[index] = fault


def _dangling(document: Document) -> set[str]:
    with reading("/extensions"):
        with_lists = {name for name, data in document.json.get("extensions", {}).items() if "[" in str(data)}
    return {name for name in with_lists if not name.startswith("KHR_materials_")} | INDEXING_EXTENSIONS


def read_surfaces(document: Document, used: set[int | None]) -> Surfaces:
    empty: list[Object] = [{}]
    materials, textures, samplers = (
        empty * len(document.items(kind)) for kind in ("materials", "textures", "samplers")
    )
    surfaces = Surfaces(materials, textures, samplers, [None] * len(document.items("images")), {}, _dangling(document))
    for index in sorted(material for material in used if material is not None):
        with reading(f"/materials/{index}"):
            material = materials[index] = _with_whole_numbers(document.item("materials", index))
            if "emissiveFactor" in material:
                material["emissiveFactor"] = material["emissiveFactor"][:3]  # Some exporters add an alpha.
            for _, holder, key in slots_of(material):
                number = document.index("textures", holder[key]["index"])
                texture = textures[number] = _with_whole_numbers(document.item("textures", number))
                if "sampler" in texture:
                    sampler = document.index("samplers", texture["sampler"])
                    samplers[sampler] = _sampler(document.item("samplers", sampler))
                for image in (document.index("images", each["source"]) for each in image_holders(texture).values()):
                    if surfaces.images[image] is None:
                        _read_image(document, image, surfaces)
    return surfaces
