"""--glb: the model as standard glTF, rounded from the exact one and not from the artifact."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...formats.arrays import Array, Bools
from ...formats.errors import RigcError
from ...formats.export.factors import with_valid_factors
from ...formats.export.glb import write_glb
from ...formats.export.style import Style
from ...formats.findings import warning
from ...formats.model import Attribute, Model
from ...runtime.export import drawn_sizes
from ..context import Context
from ..draft import Draft, Glb
from ..errors import Refusal
from ..vectors import cross, dot, normalized

_FLAT_COSINE = 0.9999


def note_flat_shading(draft: Draft, context: Context) -> Draft:
    """Before the missing normals are made."""
    places = _source_places(draft.model)
    return replace(draft, flat_shaded=frozenset(places[at] for at in np.flatnonzero(~draft.given_normals).tolist()))


def add_glb(draft: Draft, context: Context) -> Draft:
    options, model = context.options, draft.model
    meshopt, inputs = options.glb == "meshopt", dict[str, Array]()
    _note_clamped_values(model, context)
    flat = _without_normals(draft) & meshopt
    if options.tolerance is not None:
        from ..tolerance import compress_for
        from ..tolerance.glb import GlbTarget

        target = partial(GlbTarget, meshopt=meshopt, flat=flat)
        model, inputs = compress_for(
            target, "the GLB", model, options.tolerance, context.played_clips, context.findings, context.bodies
        )
    style = Style(meshopt, True, inputs, frozenset(np.flatnonzero(flat).tolist()), options.external_images)
    try:
        data = write_glb(model, style, drawn_sizes=drawn_sizes(model))
    except RigcError as problem:
        raise Refusal("RESOURCE_LIMIT", "", str(problem), "Split the model, or leave out --glb.") from None
    return replace(draft, glb=Glb(data, model.provenance.accuracy))


def _source_places(model: Model) -> list[tuple[int, int]]:
    table = model.geometry.primitives
    meshes = [model.meshes[mesh].source_index for mesh in table.meshes.tolist()]
    return list(zip(meshes, table.source_indices.tolist(), strict=True))


def _without_normals(draft: Draft) -> Bools:
    """The primitives that had no normals, and that a loader still shades as the artifact does if they get none."""
    geometry, table = draft.model.geometry, draft.model.geometry.primitives
    flat = np.array([place in draft.flat_shaded for place in _source_places(draft.model)], np.bool_)
    is_edited = bool(geometry.levels or draft.model.provenance.simplified or draft.model.provenance.merged_draws)
    flat &= (table.attributes & Attribute.TANGENTS.value == 0) & (not is_edited)
    for primitive in np.flatnonzero(flat).tolist():
        corners = geometry.triangles[table.triangles(primitive)] + table.vertex_offsets[primitive]
        first, second, third = geometry.positions[corners.T].astype(np.float64)
        faces = normalized(cross(second - first, third - first))
        cosines = dot(geometry.normals[corners], faces[:, None])
        flat[primitive] = (cosines[faces.any(axis=1)] >= _FLAT_COSINE).all()
    return flat


def _note_clamped_values(model: Model, context: Context) -> None:
    colors, materials = model.geometry.colors, model.surfaces.materials
    clamped = ["vertex colours"] if colors is not None and ((colors < 0) | (colors > 1)).any() else []
    if any(with_valid_factors(material) != material for material in materials):
        clamped.append("material factors")
    if clamped:
        message = f"the GLB has its {' and '.join(clamped)} brought into the range that glTF allows"
        context.findings.append(warning("GLB_VALUES_CLAMPED", "", message, "Keep them from 0 to 1 in the source."))
