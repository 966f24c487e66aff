"""Completes each primitive's vertices: flat normals, tangents, and welding of whatever was stored corner by corner."""

from functools import partial

import numpy as np

from ...formats.limits import MAX_DECODED_BYTES
from ...formats.materials import uv_set_of
from ...formats.model import Attribute, Model
from ...native.compiler.tangent_fans import corner_tangents
from ...native.compiler.unit_lengths import runs_with_zero
from ..context import Context
from ..draft import Draft
from ..errors import OverLimit
from ..parts import Part, join_parts, part_of
from .normals import with_flat_normals
from .vertex_order import is_blended

_WORKING_BYTES = 256  # For each corner, besides its own data, while normals and tangents are made.


def complete_vertices(draft: Draft, context: Context) -> Draft:
    model = draft.model
    geometry, primitives = model.geometry, model.geometry.primitives
    if not len(primitives):
        return draft
    lacks_normals = runs_with_zero(vectors=geometry.normals, offsets=primitives.vertex_offsets)
    tangent_uvs = list(map(partial(_tangent_uvs, model), primitives.materials.tolist(), primitives.attributes.tolist()))
    unshared = primitives.vertex_counts == 3 * primitives.triangle_counts
    if not (any(tangent_uvs) or np.count_nonzero(lacks_normals) or np.count_nonzero(unshared)):
        return draft
    changing = lacks_normals | unshared | np.array([name is not None for name in tangent_uvs])
    corner_bytes = _WORKING_BYTES + 36 * primitives.target_counts.astype(np.int64)
    if (needed := int((3 * corner_bytes * primitives.triangle_counts)[changing].sum())) > 4 * MAX_DECODED_BYTES:
        raise OverLimit("/meshes", "bytes are needed to make normals and tangents", needed, 4 * MAX_DECODED_BYTES)
    parts = [part_of(geometry, primitive) for primitive in range(len(primitives))]
    for primitive in np.flatnonzero(changing).tolist():
        part = with_flat_normals(parts[primitive]) if lacks_normals[primitive] else parts[primitive]
        if (uvs := tangent_uvs[primitive]) is not None:
            part = _with_tangents(part, uvs)
        blended = is_blended(model.surfaces.materials, int(primitives.materials[primitive]))
        parts[primitive] = part.welded(sort_triangles=not blended)
    return draft.with_model(geometry=join_parts(primitives, range(len(parts)), parts))


def _tangent_uvs(model: Model, material: int, bits: int) -> str | None:
    """The name of the UV array that tangents must be made from, or None if none are needed."""
    if material < 0 or bits & Attribute.TANGENTS or "normalTexture" not in model.surfaces.materials[material]:
        return None
    uv_set = uv_set_of(model.surfaces.materials[material]["normalTexture"])
    return f"uv{uv_set}" if uv_set < 2 and bits & (Attribute.UV0, Attribute.UV1)[uv_set] else None


def _with_tangents(part: Part, uvs: str) -> Part:
    tangents = corner_tangents(part.triangles, part.arrays["positions"], part.arrays["normals"], part.arrays[uvs])
    return part.expanded().with_arrays(tangents=tangents)
