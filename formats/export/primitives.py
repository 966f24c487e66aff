"""One primitive as a glTF object."""

from collections.abc import Collection

import msgspec
import numpy as np

from ..arrays import Array, Ints
from ..materials import TextureSlot, texture_slots
from ..model import Attribute, Model
from ..records import Json
from .buffers import INDICES, VERTICES, Buffers
from .fields import present
from .rows import Rows, as_floats, as_normalized, as_they_are, padded
from .style import Style

_MOST_UV_SETS = 8
_FILTERED = {"NORMAL": "normals", "TANGENT": "tangents"}
_NORMALIZED_TYPES = {"TEXCOORD": (np.uint16,), "COLOR": (np.uint8, np.uint16), "WEIGHTS": (np.uint8, np.uint16)}


def export_primitive(model: Model, primitive: int, unit: float, buffers: Buffers, *, skinned: bool) -> dict[str, Json]:
    """`unit` is its mesh's: see units.py."""
    geometry, primitives, style = model.geometry, model.geometry.primitives, buffers.style
    arrays, vertices = _vertex_arrays(model, primitive, skinned), primitives.vertices(primitive)
    if primitive in style.flat:
        del arrays["NORMAL"]
    if unit:
        arrays["POSITION"] = (arrays["POSITION"] / np.float32(unit)).astype(np.int16)
    attributes = {}
    for name, values in arrays.items():
        rows = _compact_rows(name, values, vertices, style) if style.compact else as_they_are(values)
        attributes[name] = buffers.accessor(name, rows, target=VERTICES, bounded=values if name == "POSITION" else None)
    material = int(primitives.materials[primitive])
    return present(
        attributes=attributes,
        indices=store_indices(geometry.triangles[primitives.triangles(primitive)], len(arrays["POSITION"]), buffers),
        material=material if material >= 0 else None,
        targets=_targets(model, primitive, arrays.keys(), unit or 1, buffers),
        extras=primitives.extras.get(primitive),
    )


def store_indices(triangles: Ints, vertex_count: int, buffers: Buffers) -> int:
    indices = triangles.ravel().astype(np.min_scalar_type(vertex_count))  # A type's largest index restarts a strip.
    if indices.itemsize == 1 and (buffers.style.meshopt or not buffers.style.compact):
        indices = indices.astype(np.uint16)
    return buffers.accessor("indices", as_they_are(indices), target=INDICES)


def _compact_rows(name: str, values: Array, vertices: slice, style: Style) -> Rows:
    if values.dtype.kind != "f":
        return padded(as_they_are(values))
    inputs = style.filter_inputs.get(_FILTERED.get(name, ""))
    if inputs is not None and inputs[vertices, 2].all():
        return Rows(inputs[vertices], values.shape[1], normalized=True, filter="OCTAHEDRAL")
    rows = as_normalized(values, *_NORMALIZED_TYPES.get(name.partition("_")[0], ()))
    return rows or as_floats(values, filtered=style.quantized)


def _vertex_arrays(model: Model, primitive: int, skinned: bool) -> dict[str, Array]:
    geometry = model.geometry
    rows, used = geometry.primitives.vertices(primitive), geometry.primitives.attributes[primitive]
    arrays: dict[str, Array] = {"POSITION": geometry.positions[rows], "NORMAL": geometry.normals[rows]}
    if geometry.tangents is not None and used & Attribute.TANGENTS:
        arrays["TANGENT"] = geometry.tangents[rows]
    uvs = [(geometry.uv0, Attribute.UV0), (geometry.uv1, Attribute.UV1)]
    stored = {number: values[rows] for number, (values, bit) in enumerate(uvs) if values is not None and used & bit}
    # Sets are numbered without gaps, and those that the material samples must exist. An absent one reads as zeros.
    for number in range(min(max([*stored, *_sampled_uv_sets(model, primitive)], default=-1) + 1, _MOST_UV_SETS)):
        arrays[f"TEXCOORD_{number}"] = stored.get(number, np.zeros((rows.stop - rows.start, 2), np.float32))
    if geometry.colors is not None and used & Attribute.COLORS:
        colors = geometry.colors[rows].clip(0, 1)  # glTF allows no other values.
        arrays["COLOR_0"] = colors[:, :3] if (colors[:, 3] == 1).all() else colors
    if skinned and geometry.joints is not None and geometry.weights is not None:
        joints = geometry.joints[rows]
        arrays["JOINTS_0"] = joints.astype(np.uint8) if joints.max() < 256 else joints
        arrays["WEIGHTS_0"] = _summing_to_one(geometry.weights[rows])
    return arrays


def _summing_to_one(weights: Array) -> Array:
    """glTF allows a sum to be 2e-7 off for each weight, which is less than an artifact allows."""
    sums = weights.sum(axis=1, keepdims=True, dtype=np.float64)
    return np.where(np.abs(sums - 1) > 1.5e-7, weights / sums, weights).astype(np.float32)


def _sampled_uv_sets(model: Model, primitive: int) -> list[int]:
    material = model.geometry.primitives.materials[primitive]
    found = texture_slots(model.surfaces.materials[material]) if material >= 0 else ()
    slots = [msgspec.convert(slot, TextureSlot) for _, slot in found]
    return [number for slot in slots for number in (slot.tex_coord, slot.uv_set)]


def _targets(
    model: Model, primitive: int, attributes: Collection[str], unit: float, buffers: Buffers
) -> list[dict[str, int]]:
    geometry, primitives = model.geometry, model.geometry.primitives
    targets: list[dict[str, int]] = [{} for _ in range(primitives.target_counts[primitive])]
    for name, stored in {
        "POSITION": geometry.morph_positions,
        "NORMAL": geometry.morph_normals,
        "TANGENT": geometry.morph_tangents,
    }.items():
        if stored is None or not targets or name not in attributes:
            continue
        deltas = stored[primitives.morphs(primitive)].reshape(len(targets), -1, 3)
        if name == "POSITION":
            deltas = deltas / np.float32(unit)
        if name == "POSITION" or deltas.any():
            for target, values in zip(targets, deltas, strict=True):
                target[name] = buffers.morph_accessor(name, values, bounds=name == "POSITION")
    return targets
