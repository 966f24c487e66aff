"""Rounds the attributes that only shade a vertex, welds what has become equal, and orders the vertices."""

from dataclasses import replace
from typing import Any

import numpy as np

from ....formats import accuracy
from ....formats.arrays import Array, Bools, Floats, Ints
from ....formats.export.rows import from_normalized
from ....formats.model import MORPH_ARRAYS, VERTEX_ARRAYS, Geometry, Model
from ....native.compiler.equal_rows import first_equal_rows
from ....native.compiler.linked_maxima import linked_maxima
from ...passes.vertex_order import is_blended, order_for_cache
from ..levels import renumbered_levels
from ..points import Points, morph_names, targets_of
from ..shading import came_from_bytes, uv_divisor
from .directions import on_octahedron
from .grids import snapped

_SHORT = np.iinfo(np.uint16).max
_NORMAL_ONE, _TANGENT_ONE = 127, 63  # 8 and 7 bits.
_DIRECTION_STEP = 2.0**-10  # As floats. glTF wants unit length.


def without_shading(geometry: Geometry, flat: Bools) -> Geometry:
    """With one normal for all vertices of the `flat` primitives, so that those can be welded."""
    table, deltas = geometry.primitives, geometry.morph_normals
    normals = np.where(flat.repeat(table.vertex_counts)[:, None], np.array([0, 0, 1], np.float32), geometry.normals)
    if deltas is not None:
        deltas = np.where(flat.repeat(np.diff(table.morph_offsets))[:, None], np.float32(0), deltas)
    return replace(geometry, normals=normals, morph_normals=deltas)


def pack_geometry(
    exact: Model, points: Points, rounded: Geometry, *, filtered: bool
) -> tuple[Geometry, dict[str, Array]]:
    """With `filtered`, the parts are the OCTAHEDRAL filter's input for the normals and tangents."""
    geometry, inputs = _with_rounded_directions(_with_rounded_shading(exact, rounded), filtered)
    if geometry.joints is not None and geometry.weights is not None:
        geometry = replace(geometry, joints=geometry.joints * (geometry.weights > 0))
    traits = [values for array in VERTEX_ARRAYS if (values := getattr(geometry, array.name)) is not None]
    traits += [morph_names(geometry, getattr(geometry, array.name)) for array in MORPH_ARRAYS]
    geometry, order = _reordered(exact, geometry, first_equal_rows([points.owners, *traits]), strips=filtered)
    return geometry, {name: rows[order] for name, rows in inputs.items()}


def _with_rounded_shading(exact: Model, geometry: Geometry) -> Geometry:
    changes: dict[str, Any] = {}
    for name in ("uv0", "uv1"):
        if (uvs := getattr(geometry, name)) is not None:
            changes[name] = _rounded_uvs(uvs, geometry, 0.5 / uv_divisor(exact))
    for name in ("morph_normals", "morph_tangents"):
        if (deltas := getattr(geometry, name)) is not None:
            changes[name] = snapped(deltas, 2 * accuracy.MORPH_DIRECTION_ERROR)
    if geometry.colors is not None:
        colors = geometry.colors.clip(0, 1)
        if came_from_bytes(colors):
            changes["colors"] = from_normalized(np.rint(colors * 255).astype(np.uint8))
        else:
            changes["colors"] = _in_shorts(colors, accuracy.COLOR_ERROR)
    return replace(geometry, **changes)


def _rounded_uvs(uvs: Floats, geometry: Geometry, bound: float) -> Floats:
    """Normalized shorts in the primitives whose UVs fit them, and floats in the others."""
    table = geometry.primitives
    is_inside = ((uvs >= -bound) & (uvs <= 1 + bound)).all(axis=1) & (bound >= 1 / _SHORT)
    fits = np.logical_and.reduceat(is_inside, table.vertex_offsets[:-1]).repeat(table.vertex_counts)
    return np.where(fits[:, None], _in_shorts(uvs, bound), snapped(uvs, 2 * bound))


def _in_shorts(values: Floats, bound: float) -> Floats:
    """Normalized shorts within `bound` of values from 0 to 1. Most have their low bits clear, which packs well."""
    exact = values.astype(np.float64) * _SHORT
    step = 1 << max(int(2 * bound * (_SHORT + 1)).bit_length() - 1, 0)
    coarse = np.rint(exact / step) * step
    coarse = np.where(coarse >= _SHORT, _SHORT, coarse)
    shorts = np.where(np.abs(coarse - exact) <= bound * _SHORT, coarse, np.rint(exact))
    return from_normalized(shorts.clip(0, _SHORT).astype(np.uint16))


def _with_rounded_directions(geometry: Geometry, filtered: bool) -> tuple[Geometry, dict[str, Array]]:
    tangents = geometry.tangents
    if not filtered:
        tangents = None if tangents is None else snapped(tangents, _DIRECTION_STEP)
        return replace(geometry, normals=snapped(geometry.normals, _DIRECTION_STEP), tangents=tangents), {}
    inputs: dict[str, Array] = {}
    inputs["normals"], normals = on_octahedron(geometry.normals, _NORMAL_ONE, accuracy.NORMAL_ERROR)
    if tangents is not None:
        inputs["tangents"], directions = on_octahedron(tangents[:, :3], _TANGENT_ONE, accuracy.TANGENT_ERROR)
        inputs["tangents"][:, 3] = tangents[:, 3] * 127
        tangents = np.column_stack([directions, tangents[:, 3]])
    return replace(geometry, normals=normals, tangents=tangents), inputs


def _reordered(exact: Model, geometry: Geometry, welded: Ints, *, strips: bool) -> tuple[Geometry, Ints]:
    """`welded` has the first equal of each vertex. Also returns the old row of each new vertex."""
    table = geometry.primitives
    triangles, orders = [], []
    for primitive, material in enumerate(table.materials.tolist()):
        vertices = table.vertices(primitive)
        corners = (welded[vertices] - vertices.start).astype(np.uint32)[geometry.triangles[table.triangles(primitive)]]
        sortable = not is_blended(exact.surfaces.materials, material)
        renumbered, order = order_for_cache(corners, sort_triangles=sortable, strips=strips)
        if sortable and strips:
            renumbered, moved = _with_neighbours_together(renumbered, geometry.positions[vertices][order])
            order = order[moved]
        triangles.append(renumbered)
        orders.append(order)
    counts = np.array([len(order) for order in orders], np.int32)
    rows = np.concatenate(orders) + table.vertex_offsets[:-1].repeat(counts)
    arrays = {each.name: values[rows] for each in VERTEX_ARRAYS if (values := getattr(geometry, each.name)) is not None}
    for each in MORPH_ARRAYS:
        if (deltas := getattr(geometry, each.name)) is not None:
            lists = [targets_of(geometry, deltas, at)[:, order].reshape(-1, 3) for at, order in enumerate(orders)]
            arrays[each.name] = np.concatenate(lists)
    packed = Geometry(replace(table, vertex_counts=counts), np.concatenate(triangles), **arrays)
    return replace(packed, levels=renumbered_levels(geometry, packed, welded, rows)), rows


def _with_neighbours_together(triangles: Ints, positions: Floats) -> tuple[Ints, Ints]:
    """Orders the islands of a mesh along its surface, so that a position comes again soon. As `order_for_cache`.

    Each facet of a faceted mesh is an island, and shares no vertex by which the cache's optimiser could place it.
    """
    across = first_equal_rows([positions]).astype(np.uint32)[triangles]
    renumbered, order = order_for_cache(across, strips=True)
    ranks = first_equal_rows([np.concatenate([order.astype(np.uint32)[renumbered], across])])[len(across) :]
    latest = np.full(len(positions), -np.inf)
    np.maximum.at(latest, triangles[:, 0], -ranks.astype(np.float64))
    islands = -linked_maxima(latest, triangles[:, :2].ravel(), triangles[:, 1:].ravel())
    return order_for_cache(triangles[islands[triangles[:, 0]].argsort(kind="stable")], sort_triangles=False)
