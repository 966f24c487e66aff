"""A GLB's vertices and skins, with the unit of quantised positions taken out again."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from ...formats.arrays import Array, Floats
from ...formats.limits import INFLUENCES
from ...formats.model import MORPH_ARRAYS, VERTEX_ARRAYS, Geometry, Model, Skins
from ..reference.errors import SourceError
from ..reference.primitives import Primitive
from ..reference.source import Source
from .draws import Drawn

_ANY_DIRECTION = 3**-0.5  # In each component, for a sliver's flat normal.


def read_skins(glb: Source, artifact: Model, drawn: list[Drawn]) -> tuple[Skins, Floats]:
    """Also returns each skin's unit of POSITION.

    That is a guess, from the size of the inverse binds. It divides these and multiplies the positions, so a wrong one
    moves no vertex.
    """
    written = {each.skin: each.draw.skin for each in drawn if each.draw.skin is not None}
    skins, units = artifact.skins, np.ones(len(artifact.skins))
    joints, binds, records = skins.joints.copy(), skins.inverse_binds.copy(), list(skins.records)
    for index, record in enumerate(skins.records):
        skin, span = written[index], skins.span(index)
        if len(skin.joints) != record.joint_count or skin.joints.max() >= len(artifact.nodes):
            raise SourceError("its joints are not those of the artifact", f"/skins/{index}")
        ratio = np.abs(skin.inverse_binds[:, :3, :3]).sum() / np.abs(binds[span, :, :3]).sum()
        units[index] = 2.0 ** np.rint(np.log2(ratio)) if ratio > 0 else 1
        joints[span], binds[span] = skin.joints, skin.inverse_binds[:, :3]
        binds[span, :, :3] /= units[index]
        records[index] = msgspec.structs.replace(record, **glb.labels["skins"][index]._asdict())
    return replace(skins, records=records, joints=joints, inverse_binds=binds), units


def read_geometry(artifact: Model, drawn: list[Drawn], skin_units: Floats) -> tuple[Geometry, list[Drawn]]:
    """Also returns the draw from which each primitive was taken."""
    table = artifact.geometry.primitives
    if not len(table):
        return artifact.geometry, []
    users: list[list[Drawn]] = [[] for _ in range(len(table))]
    for primitive, each in zip(artifact.draws.primitives.tolist(), drawn, strict=True):
        users[primitive].append(each)
    firsts = [max(own, key=lambda each: each.skin) for own in users]  # A skinned draw has all attributes.
    parts = []
    for own, first, targets in zip(users, firsts, table.target_counts.tolist(), strict=True):
        units = {float(skin_units[each.skin]) if each.skin >= 0 else each.scale for each in own}
        variants = {each.draw.primitive for each in own}
        if len(units) > 1 or not all(_is_alike(first.draw.primitive, each) for each in variants):
            raise SourceError("the draws of one primitive differ", first.draw.pointer)
        if len(first.draw.primitive.morph_positions) != targets:
            raise SourceError("its morph targets are not those of the artifact", first.draw.pointer)
        parts.append(_arrays(first.draw.primitive, units.pop()))

    primitives = [each.draw.primitive for each in firsts]
    arrays: dict[str, Any] = {}
    for array in VERTEX_ARRAYS:
        if (example := next((part[array.name] for part in parts if array.name in part), None)) is not None:
            blanks = (np.zeros((len(each.positions), example.shape[1]), example.dtype) for each in primitives)
            arrays[array.name] = np.concatenate([part.get(array.name, next(blanks)) for part in parts])
    for array in MORPH_ARRAYS if table.target_counts.any() else ():
        arrays[array.name] = np.concatenate([part[array.name].reshape(-1, 3) for part in parts])
    if "tangents" not in arrays:
        arrays["morph_tangents"] = None
    table = replace(
        table,
        materials=np.array([-1 if each.material is None else each.material for each in primitives], np.int32),
        attributes=np.array([sum({a.bit for a in VERTEX_ARRAYS if a.name in part}) for part in parts], np.int32),
        vertex_counts=np.array([len(each.positions) for each in primitives], np.int32),
        triangle_counts=np.array([len(each.triangles) for each in primitives], np.int32),
        extras={at: each.extras for at, each in enumerate(primitives) if each.extras is not None},
    )
    return Geometry(table, np.concatenate([each.triangles for each in primitives]).astype(np.uint32), **arrays), firsts


def _is_alike(first: Primitive, other: Primitive) -> bool:
    names = ("triangles", "positions", "normals", "tangents", "uv0", "uv1", "colors", "morph_positions", "material")
    pairs = ((getattr(first, name), getattr(other, name)) for name in names)
    return first is other or all(np.asarray(a).tobytes() == np.asarray(b).tobytes() for a, b in pairs)


def _arrays(primitive: Primitive, unit: float) -> dict[str, Array]:
    """By their names in Geometry."""
    names = ("positions", "normals", "tangents", "uv0", "uv1", "colors", *(array.name for array in MORPH_ARRAYS))
    arrays = {name: values for name in names if (values := getattr(primitive, name)) is not None}
    arrays |= {name: arrays[name] * unit for name in ("positions", "morph_positions")}
    if primitive.is_flat:
        arrays["normals"] = np.nan_to_num(arrays["normals"], nan=_ANY_DIRECTION)
        arrays["morph_normals"] = np.zeros_like(arrays["morph_positions"])
    if not all(np.isfinite(values).all() for values in arrays.values()):
        raise SourceError("a normal or a tangent has no direction", "/meshes")
    arrays = {name: values.astype(np.float32) for name, values in arrays.items()}
    if (influences := primitive.influences) is not None:
        if influences.joints.shape[1] != INFLUENCES or influences.undefined.any():
            raise SourceError("a vertex has no weight, or more than one set of them", "/meshes")
        arrays |= {"joints": influences.joints.astype(np.uint16), "weights": influences.weights.astype(np.float32)}
    return arrays
