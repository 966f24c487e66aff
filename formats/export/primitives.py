"""One primitive as a glTF object."""

import msgspec
import numpy as np

from ..arrays import Array
from ..materials import TextureSlot, texture_slots
from ..model import Attribute, Model
from ..records import Json
from .buffers import INDICES, VERTICES, Buffers
from .fields import present

_MOST_UV_SETS = 8


def export_primitive(model: Model, primitive: int, buffers: Buffers, *, skinned: bool) -> dict[str, Json]:
    geometry, primitives = model.geometry, model.geometry.primitives
    arrays = _vertex_arrays(model, primitive, skinned)
    indices = geometry.triangles[primitives.triangles(primitive)].ravel()
    if len(arrays["POSITION"]) <= 65_535:  # The index 65,535 itself would restart a strip.
        indices = indices.astype(np.uint16)
    material = int(primitives.materials[primitive])
    return present(
        attributes={
            name: buffers.accessor(name, values, target=VERTICES, bounds=name == "POSITION")
            for name, values in arrays.items()
        },
        indices=buffers.accessor("indices", indices, target=INDICES),
        material=material if material >= 0 else None,
        targets=_targets(model, primitive, "TANGENT" in arrays, buffers),
        extras=primitives.extras.get(primitive),
    )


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


def _targets(model: Model, primitive: int, has_tangents: bool, buffers: Buffers) -> list[dict[str, int]]:
    geometry, primitives = model.geometry, model.geometry.primitives
    targets: list[dict[str, int]] = [{} for _ in range(primitives.target_counts[primitive])]
    tangents = geometry.morph_tangents if has_tangents else None
    for name, stored in {
        "POSITION": geometry.morph_positions,
        "NORMAL": geometry.morph_normals,
        "TANGENT": tangents,
    }.items():
        if stored is None or not targets:
            continue
        deltas = stored[primitives.morphs(primitive)].reshape(len(targets), -1, 3)
        if name == "POSITION" or deltas.any():
            for target, values in zip(targets, deltas, strict=True):
                target[name] = buffers.morph_accessor(name, values, bounds=name == "POSITION")
    return targets
