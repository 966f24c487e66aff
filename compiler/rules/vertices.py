"""The rules for vertex data other than influences."""

import numpy as np

from ...formats.arrays import Floats, any_in_row
from ...formats.findings import Finding, error, warning
from ...formats.limits import MAX_MAGNITUDE
from ...formats.materials import texture_slots, uv_set_of
from ...formats.model import MORPH_ARRAYS, VERTEX_ARRAYS, Attribute
from ..context import Context
from ..draft import Draft
from ..errors import EXPORT_AGAIN, label

SHRINK_HINT = "Move the model near the origin, or export it in larger units."


def check_vertices(draft: Draft, context: Context) -> Draft:
    geometry, findings = draft.model.geometry, context.findings
    for array in VERTEX_ARRAYS:
        key, values = array.semantic, getattr(geometry, array.name)
        if values is not None and array.bit != Attribute.INFLUENCES and not np.isfinite(values).all():
            hint = "Look for zero-area faces and broken modifiers in the mesh, and export again."
            for found in draft.culprits(any_in_row(~np.isfinite(values))):
                pointer, message = f"{found.pointer}/attributes/{key}", found.sentence(f"NaN or infinity in {key}")
                findings.append(
                    error("ACCESSOR_INVALID_FLOAT", pointer, message, hint, count=found.amount, name=found.mesh_name)
                )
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
        for primitive in range(len(geometry.primitives)):
            own = deltas[geometry.primitives.morphs(primitive)]
            if (rows := np.flatnonzero(~(np.abs(own) <= MAX_MAGNITUDE).all(axis=1))).size:
                mesh = model.meshes[geometry.primitives.meshes[primitive]]
                target, place = divmod(int(rows[0]), int(geometry.primitives.vertex_counts[primitive]))
                vertex = draft.source_vertices[geometry.primitives.vertex_offsets[primitive] + place]
                message = (
                    f"morph target {target} of {label('mesh', mesh.source_index, mesh.name)} moves the {key} of "
                    f"vertex {vertex} by {own[rows[0]].tolist()}"
                )
                code = "NUMERIC_BUDGET" if np.isfinite(own[rows[0]]).all() else "ACCESSOR_INVALID_FLOAT"
                pointer = f"{draft.primitive_pointer(primitive)}/targets/{target}/{key}"
                findings.append(error(code, pointer, message, EXPORT_AGAIN, count=len(rows), name=mesh.name or ""))


def _check_uv_sets(draft: Draft, findings: list[Finding]) -> None:
    model, primitives = draft.model, draft.model.geometry.primitives
    needed = [{uv_set_of(slot) for _, slot in texture_slots(material)} for material in model.surfaces.materials]
    for primitive, (material, bits) in enumerate(
        zip(primitives.materials.tolist(), primitives.attributes.tolist(), strict=True)
    ):
        present = {number for number, bit in enumerate((Attribute.UV0, Attribute.UV1)) if bits & bit}
        if material >= 0 and (missing := needed[material] - present):
            mesh = model.meshes[primitives.meshes[primitive]]
            subject = label("mesh", mesh.source_index, mesh.name)
            message = f"a texture on {subject} uses TEXCOORD_{min(missing)}, which the compiled primitive does not have"
            pointer, hint = (
                f"{draft.primitive_pointer(primitive)}/material",
                "Map the texture with the first or second UV set.",
            )
            findings.append(warning("MESH_PRIMITIVE_TOO_FEW_TEXCOORDS", pointer, message, hint, name=mesh.name or ""))
