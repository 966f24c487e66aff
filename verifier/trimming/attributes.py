"""An artifact may lack a vertex array that nothing reads."""

from dataclasses import replace
from functools import cache

import numpy as np

from ...formats.arrays import Bools
from ...formats.model import Model
from ..compare.sides import OPTIONAL
from ..reference.document import Object
from ..reference.primitives import Primitive, no_deltas
from ..reference.source import Source
from ..reference.surfaces import slots_of, uv_set
from .homes import Homes


def without_unread_attributes(source: Source, model: Model, homes: Homes, spared: Bools) -> Source:
    table, thinned, draws = model.geometry.primitives, cache(_without), []
    for draw in source.draws:
        primitives = model.draws.primitives[homes[draw.node, draw.place]]
        if len(primitives) and not spared[draw.node]:
            # The artifact's material is held to the source's later. It lacks the textures whose images are damaged.
            material = int(table.materials[primitives[0]])
            read = _read_by(model.surfaces.materials[material] if material >= 0 else {}, draw.primitive)
            held = np.bitwise_and.reduce(table.attributes[primitives])
            gone = frozenset(name for name, bit in OPTIONAL.items() if not held & bit and name not in read)
            draw = replace(draw, primitive=thinned(draw.primitive, gone))
        draws.append(draw)
    return replace(source, draws=draws)


def _read_by(material: Object, primitive: Primitive) -> set[str]:
    extensions, read = material.get("extensions", {}), set()
    if primitive.colors is not None and (primitive.colors != 1).any():
        read.add("colors")
    if primitive.later_uvs:  # The artifact numbers its sets in another way, and has only those that are sampled.
        read |= {"uv0", "uv1"}
    if any(not name.startswith("KHR_materials_") for name in extensions):
        read |= {"uv0", "uv1", "tangents"}
    if "KHR_materials_anisotropy" in extensions:
        read |= {"uv0", "tangents"}
    for _, holder, key in slots_of(material):
        read.add(f"uv{uv_set(holder[key])}")
        if key.lower().endswith("normaltexture"):
            read.add("tangents")
    return read


def _without(primitive: Primitive, names: frozenset[str]) -> Primitive:
    if "tangents" in names:
        primitive = replace(primitive, morph_tangents=no_deltas(*primitive.morph_tangents.shape[:2]))
    return replace(primitive, **dict.fromkeys(names))  # type: ignore[arg-type]
