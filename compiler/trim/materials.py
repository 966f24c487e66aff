"""Makes one material of those that differ only in their names."""

from copy import deepcopy

import msgspec
import numpy as np

from ...formats.arrays import Bools
from ...formats.materials import image_sources, texture_slots
from ...formats.model import Model, Surfaces
from ...formats.records import Json
from ...formats.replacing import replace
from ...formats.text import counted
from ..gltf.extensions import has_unknown_extension


def merge_equal_materials(model: Model, spared: Bools) -> tuple[Model, list[str]]:
    """`spared` marks meshes, whose materials stay their own. Also returns what went, in words."""
    surfaces, table = model.surfaces, model.geometry.primitives
    own = set(table.materials[spared[table.meshes]].tolist())
    firsts: dict[bytes | int, int] = {}
    heirs = [
        firsts.setdefault(index if index in own else _content(material, surfaces), index)
        for index, material in enumerate(surfaces.materials)
    ]
    kept = list(firsts.values())
    if len(kept) == len(heirs):
        return model, []
    places = np.append(np.searchsorted(kept, heirs), -1).astype(np.int32)
    geometry = replace(model.geometry, primitives=replace(table, materials=places[table.materials]))
    fewer = _without_idle_textures(replace(surfaces, materials=[surfaces.materials[index] for index in kept]))
    gone = next(index for index, heir in enumerate(heirs) if heir != index)
    old, new = (surfaces.materials[index].get("name") for index in (gone, heirs[gone]))
    words = f"{counted(len(heirs) - len(kept), 'material')} equal to another"
    first = f' (the first is "{old}", which is now "{new}")' if old and new and old != new else ""
    return replace(model, geometry=geometry, surfaces=fewer), [words + first]


def _nameless(item: dict[str, Json]) -> dict[str, Json]:
    return {key: deepcopy(value) for key, value in item.items() if key != "name"}


def _content(material: dict[str, Json], surfaces: Surfaces) -> bytes:
    """With each index replaced by what it points at."""
    material = _nameless(material)
    for _, slot in texture_slots(material):
        texture = slot["index"] = _nameless(surfaces.textures[slot["index"]])
        if texture.get("sampler") is not None:
            texture["sampler"] = _nameless(surfaces.samplers[texture["sampler"]])
        for holder in image_sources(texture):
            info = surfaces.images[holder["source"]].info
            holder["source"] = info.sha256, info.extras
    return msgspec.json.encode(material, order="sorted")


def _without_idle_textures(surfaces: Surfaces) -> Surfaces:
    if any(map(has_unknown_extension, surfaces.materials)):  # Any number in such an extension may name a texture.
        return surfaces
    materials = deepcopy(surfaces.materials)
    slots = [slot for material in materials for _, slot in texture_slots(material)]
    textures = [deepcopy(surfaces.textures[index]) for index in _renumber(slots, "index")]
    samplers = _renumber([texture for texture in textures if texture.get("sampler") is not None], "sampler")
    images = _renumber([holder for texture in textures for holder in image_sources(texture)], "source")
    return replace(
        surfaces,
        materials=materials,
        textures=textures,
        samplers=[surfaces.samplers[index] for index in samplers],
        images=[surfaces.images[index] for index in images],
    )


def _renumber(holders: list[dict[str, Json]], key: str) -> list[int]:
    """Close the gaps between the holders' indices, in place. Returns the old index of each new one."""
    used = sorted({holder[key] for holder in holders})
    places = {old: new for new, old in enumerate(used)}
    for holder in holders:
        holder[key] = places[holder[key]]
    return used
