"""The rules for vertex data other than influences."""

from collections.abc import Iterator

import numpy as np

from ...formats.arrays import Bools, Floats, any_in_row
from ...formats.findings import Finding, error, warning
from ...formats.limits import MAX_MAGNITUDE
from ...formats.materials import texture_slots, uv_set_of
from ...formats.model import MORPH_ARRAYS, VERTEX_ARRAYS, Attribute
from ..context import Context
from ..draft import Draft
from ..errors import EXPORT_AGAIN, label, mendable

SHRINK_HINT = "Move the model near the origin, or export it in larger units."

_CLEAN_UP = "Look for zero-area faces and broken modifiers in the mesh, and export again."
_STAND_INS = {
    "NORMAL": "it is taken as zero, and so made flat",
    "TANGENT": "it is taken as zero, and so replaced; a w becomes 1",
    "TEXCOORD": "each such number becomes 0",
    "COLOR": "each such number becomes 1",
}


def check_vertices(draft: Draft, context: Context) -> Draft:
    geometry, findings = draft.model.geometry, context.findings
    for array in VERTEX_ARRAYS:
        key, values = array.semantic, getattr(geometry, array.name)
        if values is not None and array.bit != Attribute.INFLUENCES and not np.isfinite(values).all():
            _clear_non_finite(draft, key, values, findings)
    if _is_huge(geometry.positions):
        huge = any_in_row(np.isfinite(geometry.positions) & (np.abs(geometry.positions) > MAX_MAGNITUDE))
        for found in draft.culprits(huge):
            pointer, message = (
                f"{found.pointer}/attributes/POSITION",
                found.sentence(f"a coordinate beyond {MAX_MAGNITUDE:g}"),
            )
            findings.append(
                error("NUMERIC_BUDGET", pointer, message, SHRINK_HINT, count=found.amount, name=found.mesh_name)
            )
    if (colors := geometry.colors) is not None and (colors.min() < 0 or colors.max() > 1):
        for found in draft.culprits(any_in_row((colors < 0) | (colors > 1))):
            pointer, hint = f"{found.pointer}/attributes/COLOR_0", "Export colours from 0 to 1."
            message = found.sentence("a colour outside 0 to 1, which is carried as it is")
            findings.append(
                warning("ACCESSOR_NON_CLAMPED", pointer, message, hint, count=found.amount, name=found.mesh_name)
            )
    _check_morphs(draft, findings)
    _check_uv_sets(draft, findings)
    return draft


def _clear_non_finite(draft: Draft, key: str, values: Floats, findings: list[Finding]) -> None:
    """In place: nothing else holds the arrays yet."""
    bad, code = ~np.isfinite(values), "ACCESSOR_INVALID_FLOAT"
    kind = key.partition("_")[0]
    for found in draft.culprits(any_in_row(bad)):
        pointer, message = f"{found.pointer}/attributes/{key}", found.sentence(f"NaN or infinity in {key}")
        fault = error(code, pointer, message, _CLEAN_UP, count=found.amount, name=found.mesh_name)
        findings.append(mendable(fault, _STAND_INS[kind]) if kind in _STAND_INS else fault)
    if kind in ("NORMAL", "TANGENT"):
        values[any_in_row(bad[:, :3]), :3] = 0
        values[bad[:, 3:].any(axis=1), 3:] = 1
    elif kind in _STAND_INS:
        values[bad] = kind == "COLOR"


def _is_huge(values: Floats) -> bool:
    """Also true for NaN."""
    return bool(values.size) and not (values.min() >= -MAX_MAGNITUDE and values.max() <= MAX_MAGNITUDE)


def _check_morphs(draft: Draft, findings: list[Finding]) -> None:
    model, geometry = draft.model, draft.model.geometry
    if _is_huge(model.nodes.morph_weights):
        findings.append(
            error("NUMERIC_BUDGET", "/nodes", f"a rest morph weight is beyond {MAX_MAGNITUDE:g}", EXPORT_AGAIN)
        )
    for array in MORPH_ARRAYS:
        key, deltas = array.semantic, getattr(geometry, array.name)
        if deltas is None or not _is_huge(deltas):
            continue
        broken = any_in_row(~np.isfinite(deltas))
        for fault in _morph_faults(draft, key, deltas, broken, "ACCESSOR_INVALID_FLOAT", _CLEAN_UP):
            findings.append(fault if key == "POSITION" else mendable(fault, "each such delta becomes zero"))
        deltas[broken] = 0
        huge = any_in_row(np.abs(deltas) > MAX_MAGNITUDE)
        findings += _morph_faults(draft, key, deltas, huge, "NUMERIC_BUDGET", SHRINK_HINT)


def _morph_faults(draft: Draft, key: str, deltas: Floats, bad: Bools, code: str, hint: str) -> Iterator[Finding]:
    primitives = draft.model.geometry.primitives
    for primitive in range(len(primitives)):
        if (rows := np.flatnonzero(bad[primitives.morphs(primitive)])).size:
            mesh = draft.model.meshes[primitives.meshes[primitive]]
            target, place = divmod(int(rows[0]), int(primitives.vertex_counts[primitive]))
            vertex = draft.source_vertices[primitives.vertex_offsets[primitive] + place]
            message = (
                f"morph target {target} of {label('mesh', mesh.source_index, mesh.name)} moves the {key} of "
                f"vertex {vertex} by {deltas[primitives.morphs(primitive)][rows[0]].tolist()}"
            )
            pointer = f"{draft.primitive_pointer(primitive)}/targets/{target}/{key}"
            yield error(code, pointer, message, hint, count=len(rows), name=mesh.name or "")


def _check_uv_sets(draft: Draft, findings: list[Finding]) -> None:
    model, primitives = draft.model, draft.model.geometry.primitives
    needed = [{uv_set_of(slot) for _, slot in texture_slots(material)} for material in model.surfaces.materials]
    for primitive, (material, bits) in enumerate(
        zip(primitives.materials.tolist(), primitives.attributes.tolist(), strict=True)
    ):
        if material < 0 or not needed[material]:
            continue
        present = {number for number, bit in enumerate((Attribute.UV0, Attribute.UV1)) if bits & bit}
        if missing := needed[material] - present:
            mesh = model.meshes[primitives.meshes[primitive]]
            subject = label("mesh", mesh.source_index, mesh.name)
            message = f"a texture on {subject} uses TEXCOORD_{min(missing)}, which the compiled primitive does not have"
            pointer, hint = (
                f"{draft.primitive_pointer(primitive)}/material",
                "Give the mesh that UV set, and map the textures of one material with at most two.",
            )
            findings.append(warning("MESH_PRIMITIVE_TOO_FEW_TEXCOORDS", pointer, message, hint, name=mesh.name or ""))
