"""Takes the vertices from the file, in the order in which the GPU fetches them best."""

import numpy as np

from ...formats.findings import info
from ...formats.replacing import replace
from ..context import Context
from ..draft import Draft
from ..errors import label
from ..gltf.geometry import Layout
from ..gltf.primitives import SourcePrimitive
from .vertex_order import is_blended, order_for_cache


def order_vertices(draft: Draft, context: Context) -> Draft:
    """A vertex that is in no triangle is left out, before any rule can find fault with it."""
    model, source, table = draft.model, draft.unordered, draft.model.geometry.primitives
    assert source is not None
    layouts = []
    for each, material in zip(source.primitives, table.materials.tolist(), strict=True):
        # Corners that will be welded or given flat normals are put in order after that.
        complete = each.record.indices >= 0 and "NORMAL" in each.streams
        sortable = complete and not is_blended(model.surfaces.materials, material)
        layouts.append(Layout(*order_for_cache(each.triangles, sort_triangles=sortable)))
    _report_loose_vertices(draft, source.primitives, layouts, context)
    return replace(
        draft,
        model=replace(model, geometry=source.gather(table, layouts)),
        source_vertices=np.concatenate([draft.source_vertices, *(each.order for each in layouts)], dtype=np.int32),
        unordered=None,
    )


def _report_loose_vertices(
    draft: Draft, primitives: list[SourcePrimitive], layouts: list[Layout], context: Context
) -> None:
    """Primitives may share one POSITION accessor, so a vertex is loose only if none of them uses it."""
    users: dict[int, list[int]] = {}
    for at, each in enumerate(primitives):
        users.setdefault(each.record.attributes["POSITION"], []).append(at)
    for sharing in users.values():
        first, orders = sharing[0], [layouts[at].order for at in sharing]
        total = len(primitives[first].streams["POSITION"].values)
        if len(orders[0]) < total and (loose := total - len(np.unique(np.concatenate(orders)))):
            mesh = draft.model.meshes[draft.model.geometry.primitives.meshes[first]]
            subject, name = label("mesh", mesh.source_index, mesh.name), mesh.name or ""
            message = f"vertices of {subject} that are in no triangle are left out: {loose:,} of {total:,}"
            pointer, hint = draft.primitive_pointer(first), "Nothing to do: they were never drawn."
            context.findings.append(info("VERTICES_LEFT_OUT", pointer, message, hint, count=loose, name=name))
