"""The shapes of glTF's material, texture and sampler objects, and where they refer to one another."""

from collections.abc import Collection, Iterator
from typing import Literal

import msgspec

from .records import Count, Json

IMAGE_EXTENSIONS = ("EXT_texture_webp", "KHR_texture_basisu")
# These can be on a material, and hold indices of other materials or of data at the document's root.
INDEXING_EXTENSIONS = frozenset(
    {
        "EXT_structural_metadata",
        "KHR_techniques_webgl",
        "KHR_texture_procedurals",
        "KHR_xmp",
        "KHR_xmp_json_ld",
        "MSFT_lod",
        "NV_materials_mdl",
    }
)


class _Shape(msgspec.Struct, frozen=True, rename="camel"):
    pass


class TextureTransform(_Shape, frozen=True):
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)
    tex_coord: Count | None = None


class SlotExtensions(_Shape, frozen=True):
    transform: TextureTransform | None = msgspec.field(default=None, name="KHR_texture_transform")


class TextureSlot(_Shape, frozen=True):
    index: Count
    tex_coord: Count = 0
    scale: float = 1.0
    strength: float = 1.0
    extensions: SlotExtensions = SlotExtensions()

    @property
    def uv_set(self) -> int:
        transform = self.extensions.transform
        return self.tex_coord if transform is None or transform.tex_coord is None else transform.tex_coord


class MetallicRoughness(_Shape, frozen=True):
    base_color_factor: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    metallic_factor: float = 1.0
    roughness_factor: float = 1.0
    base_color_texture: TextureSlot | None = None
    metallic_roughness_texture: TextureSlot | None = None


class Material(_Shape, frozen=True):
    name: str = ""
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: TextureSlot | None = None
    occlusion_texture: TextureSlot | None = None
    emissive_texture: TextureSlot | None = None
    emissive_factor: tuple[float, float, float] = (0.0, 0.0, 0.0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    extensions: dict[str, dict[str, Json]] = {}


class ImageChoice(_Shape, frozen=True):
    source: Count | None = None


class Texture(_Shape, frozen=True):
    name: str = ""
    sampler: Count | None = None
    source: Count | None = None
    extensions: dict[str, ImageChoice] = {}


class Sampler(_Shape, frozen=True):
    name: str = ""
    mag_filter: Literal[9728, 9729] | None = None
    min_filter: Literal[9728, 9729, 9984, 9985, 9986, 9987] | None = None
    wrap_s: Literal[33071, 33648, 10497] = 10497
    wrap_t: Literal[33071, 33648, 10497] = 10497


def texture_slots(material: dict[str, Json], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Json]]:
    """Yield (path, object) for each texture reference: by glTF's convention, an object named "...Texture"."""
    for key, value in material.items():
        if isinstance(value, dict) and key != "extras":
            if key.endswith("Texture") and "index" in value:
                yield (*path, key), value
            else:
                yield from texture_slots(value, (*path, key))


def uv_set_of(slot: dict[str, Json]) -> int:
    """The UV set that a checked texture reference samples."""
    return msgspec.convert(slot, TextureSlot).uv_set


def image_sources(texture: dict[str, Json]) -> list[dict[str, Json]]:
    """The objects of a texture that have a `source`: the texture itself first, then its extensions."""
    holders = [texture, *texture.get("extensions", {}).values()]
    return [holder for holder in holders if holder.get("source") is not None]


def extensions_in(value: Json) -> Iterator[str]:
    """The name of each extension on or within glTF objects."""
    if isinstance(value, list):
        for item in value:
            yield from extensions_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key == "extensions" and isinstance(item, dict):
                yield from item
            if key != "extras":
                yield from extensions_in(item)


def drop_extensions(holder: dict[str, Json], names: Collection[str]) -> list[tuple[str, ...]]:
    """Delete these extensions from an object and those within it. Returns the path of each."""
    paths: list[tuple[str, ...]] = []
    for key, value in list(holder.items()):
        if isinstance(value, dict) and key != "extras":
            if key == "extensions" and (found := [name for name in value if name in names]):
                paths += [(key, name) for name in found]
                value = holder[key] = {name: each for name, each in value.items() if name not in found}
                if not value:
                    del holder[key]
            paths += [(key, *path) for path in drop_extensions(value, names)]
    return paths
