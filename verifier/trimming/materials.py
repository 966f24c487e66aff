"""Materials that say the same, whatever they are called, may share one in the artifact: that of the first."""

from dataclasses import replace
from functools import cache
from typing import Any

from ...formats.arrays import Bools
from ...formats.model import Model
from ..reference.document import Object
from ..reference.primitives import Primitive
from ..reference.source import Source
from ..reference.surfaces import image_holders, is_texture_slot
from .homes import Homes


def with_equal_materials_merged(source: Source, model: Model, homes: Homes, spared: Bools) -> Source:
    sharing: dict[int, set[int]] = {}  # By the artifact's material.
    for draw in source.draws:
        if (rows := homes[draw.node, draw.place]) and draw.primitive.material is not None:
            compiled = int(model.geometry.primitives.materials[model.draws.primitives[rows[0]]])
            sharing.setdefault(compiled, set()).add(draw.primitive.material)
    own = {draw.primitive.material for draw in source.draws if spared[draw.node]}
    heirs: dict[int | None, int] = {}
    for first, *others in map(sorted, sharing.values()):
        heirs |= {
            other: first for other in others if other not in own and _meaning(source, other) == _meaning(source, first)
        }

    @cache
    def repainted(primitive: Primitive) -> Primitive:
        return replace(primitive, material=heirs.get(primitive.material, primitive.material))

    return replace(source, draws=[replace(draw, primitive=repainted(draw.primitive)) for draw in source.draws])


def _meaning(source: Source, material: int) -> Any:
    def followed(key: str, value: Any) -> Any:
        if not isinstance(value, dict) or key == "extras":
            return value
        inner = {name: followed(name, each) for name, each in value.items()}
        if is_texture_slot(key, value):
            inner["index"] = _texture(source, source.surfaces.textures[value["index"]])
        return inner

    return followed("", source.surfaces.materials[material]) | {"name": None}


def _texture(source: Source, texture: Object) -> Any:
    sampler = source.surfaces.samplers[texture["sampler"]] if "sampler" in texture else {}
    images = {
        name: (source.surfaces.images[holder["source"]], source.labels["images"][holder["source"]].extras)
        for name, holder in image_holders(texture).items()
    }
    return images, sampler | {"name": None}, texture.get("extras")
