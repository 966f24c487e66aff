"""Mends normals and tangents whose meaning is clear."""

import numpy as np

from ...formats.arrays import Bools
from ...formats.findings import warning
from ...formats.model import Attribute
from ...native.compiler.unit_lengths import length_errors
from ..context import Context
from ..draft import Draft
from ..vectors import normalized, perpendicular

_ROUNDING = 1e-3  # A squared length this near 1 is left as it is.
_NOTICEABLE = 0.03  # One further from 1 than 8-bit storage explains.


def mend_directions(draft: Draft, context: Context) -> Draft:
    """Scale them to unit length, in place: nothing else holds the arrays yet."""
    geometry, primitives = draft.model.geometry, draft.model.geometry.primitives

    def report(bad: Bools, code: str, key: str, fault: str) -> None:
        for found in draft.culprits(bad):
            pointer, hint = f"{found.pointer}/attributes/{key}", "Recalculate the normals, and export again."
            context.findings.append(
                warning(code, pointer, found.sentence(fault), hint, count=found.amount, name=found.mesh_name)
            )

    errors, count = length_errors(vectors=geometry.normals, slack=_ROUNDING)
    if count:
        off = errors > _ROUNDING
        geometry.normals[off] = normalized(geometry.normals[off].astype(np.float64))
        given = draft.given_normals.repeat(primitives.vertex_counts)
        fault = "a normal that is not of unit length (it is normalised, or if zero made flat)"
        report(given & (errors > _NOTICEABLE), "ACCESSOR_VECTOR3_NON_UNIT", "NORMAL", fault)
    if geometry.tangents is not None:
        given = (primitives.attributes & Attribute.TANGENTS.value != 0).repeat(primitives.vertex_counts)
        directions, signs = geometry.tangents[:, :3], geometry.tangents[:, 3]
        errors, _ = length_errors(vectors=directions, slack=_ROUNDING)
        if (off := given & (errors > _ROUNDING)).any():
            unit = normalized(directions[off].astype(np.float64))
            directions[off] = np.where(unit.any(axis=1, keepdims=True), unit, perpendicular(geometry.normals[off]))
            fault = "a tangent that is not of unit length (it is normalised, or if zero replaced)"
            report(off & (errors > _NOTICEABLE), "ACCESSOR_VECTOR3_NON_UNIT", "TANGENT", fault)
        if (off := given & (np.abs(signs) != 1) & np.isfinite(signs)).any():
            signs[off] = np.where(signs[off] < 0, -1, 1)
            report(off, "ACCESSOR_INVALID_SIGN", "TANGENT", "a tangent whose w is not 1 or -1 (its sign is kept)")
    return draft
