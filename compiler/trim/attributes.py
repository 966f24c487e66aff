"""Drops the vertex arrays that no material reads, and welds the vertices that only they told apart."""

import numpy as np

from ...formats.arrays import Bools, Ints
from ...formats.materials import texture_slots, uv_set_of
from ...formats.model import VERTEX_ARRAYS, Attribute, Model
from ...formats.records import Json
from ...formats.replacing import replace
from ...formats.text import counted
from ..gltf.extensions import has_unknown_extension
from ..parts import Part, join_parts, part_of
from ..passes.vertex_order import is_blended

_UVS = Attribute.UV0 | Attribute.UV1
_NEED_TANGENTS = ("normalTexture", "clearcoatNormalTexture")


def drop_unread_attributes(model: Model, spared: Bools) -> tuple[Model, list[str]]:
    """`spared` marks meshes. Also returns what went, in words."""
    geometry, table, materials = model.geometry, model.geometry.primitives, model.surfaces.materials
    unread = np.array([*map(_unread_by, materials), _unread_by({})])[table.materials]
    unread |= _all_white(model) * Attribute.COLORS.value
    dropped = np.where(spared[table.meshes], 0, unread & table.attributes)
    if not dropped.any():
        return model, []
    parts = [part_of(geometry, primitive) for primitive in range(len(table))]
    for primitive in np.flatnonzero(dropped).tolist():
        blended = is_blended(materials, int(table.materials[primitive]))
        parts[primitive] = _without(parts[primitive], int(dropped[primitive])).welded(sort_triangles=not blended)
    counts = {array.semantic: int(np.count_nonzero(dropped & array.bit)) for array in VERTEX_ARRAYS}
    words = [f"{semantic} of {counted(count, 'primitive')}" for semantic, count in counts.items() if count]
    return replace(model, geometry=join_parts(table, range(len(parts)), parts)), words


def _unread_by(material: dict[str, Json]) -> int:
    """As Attribute bits."""
    if has_unknown_extension(material):
        return 0
    read = 0
    for path, slot in texture_slots(material):
        # glTF numbers UV sets without gaps, so the second cannot stay without the first.
        read |= _UVS if uv_set_of(slot) else Attribute.UV0
        read |= Attribute.TANGENTS if path[-1] in _NEED_TANGENTS else 0
    if "KHR_materials_anisotropy" in material.get("extensions", {}):
        read |= Attribute.TANGENTS | Attribute.UV0
    return (_UVS | Attribute.TANGENTS) & ~read


def _all_white(model: Model) -> Bools:
    """For each primitive. The pieces of a split one answer together."""
    colors, table = model.geometry.colors, model.geometry.primitives
    if colors is None:
        return np.zeros(len(table), np.bool_)
    tinted = np.logical_or.reduceat((colors != 1).any(axis=1), table.vertex_offsets[:-1])
    wholes: Ints = table.meshes.astype(np.int64) << 32 | table.source_indices
    return ~np.isin(wholes, wholes[tinted])


def _without(part: Part, bits: int) -> Part:
    names = {array.name for array in VERTEX_ARRAYS if array.bit & bits}
    return Part(
        part.triangles,
        {name: values for name, values in part.arrays.items() if name.removeprefix("morph_") not in names},
    )
