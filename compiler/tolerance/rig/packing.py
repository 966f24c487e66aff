"""Rounds the attributes that only shade a vertex, welds what has become equal, and encodes the whole geometry."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ....formats import accuracy
from ....formats.arrays import Array, Floats, Ints
from ....formats.layout import Codec
from ....formats.model import Geometry, Model
from ....formats.writer.codecs.exact import Encoded
from ....formats.writer.codecs.grids import encode_grid, encode_morphs
from ....formats.writer.codecs.influences import Influences, encode_influences
from ....formats.writer.codecs.normals import encode_normals
from ....formats.writer.codecs.topology import Layout, encode_mesh
from ....native.compiler.equal_rows import first_equal_rows
from ...vectors import normalized
from ..levels import renumbered_levels
from ..points import Points, morph_names, targets_of
from ..shading import came_from_bytes, uv_divisor
from ..target import RoundedVertices
from ..vertices import on_grid
from .symmetry import Symmetry

_SAME_NORMAL = 2**-12  # Normals of a point that agree this closely in each component become one.
_TANGENT_DIVISOR = 64  # A cell of the octahedron spans up to 4.3 / 64 radians from corner to corner.
_LARGEST_CELL = 2**27


class _Attribute(NamedTuple):
    tag: str
    cells: Ints
    divisor: float
    values: Floats  # As they decode.


def pack_geometry(
    model: Model, points: Points, symmetry: Symmetry, rounded: RoundedVertices
) -> tuple[Geometry, dict[str, Encoded]]:
    geometry, count = rounded.geometry, len(model.geometry.primitives)
    attributes, unrounded = _round_attributes(model)
    directions = np.rint(normalized(geometry.normals.astype(np.float64)) / _SAME_NORMAL).astype(np.int32)
    normal_names = first_equal_rows([points.of_vertex, directions])
    names = {
        name: first_equal_rows([points.of_vertex, each.cells])
        for name, each in attributes.items()
        if not name.startswith("morph")
    }
    traits: list[Array] = [normal_names, *names.values()]
    traits += [values for name, values in unrounded.items() if not name.startswith("morph")]
    for name in ("morph_normals", "morph_tangents"):
        traits.append(morph_names(geometry, attributes[name].cells if name in attributes else unrounded.get(name)))
    encoded: dict[str, Encoded] = {}
    welded = first_equal_rows(traits)
    encoded["INDX"], layout = encode_mesh(symmetry.half_mesh(welded), count)
    order = layout.vertices[layout.stored]

    def pick(name: str, values: Array) -> Array:
        return _joined(_lists(geometry, layout, values)) if name.startswith("morph") else values.take(order, 0)

    encoded["POSN"], signs = encode_grid(layout, None, rounded.cells, rounded.divisors)
    error = accuracy.NORMAL_ERROR - 2 * _SAME_NORMAL
    encoded["NORM"], normals = encode_normals(layout, normal_names, geometry.normals, rounded.cells, signs, error)
    arrays: dict[str, Any] = {"positions": geometry.positions.take(order, 0), "normals": normals}
    arrays |= {name: pick(name, values) for name, values in unrounded.items()}
    morphs: list[tuple[str, Ints, Floats]] = []
    for name, (tag, cells, divisor, values) in attributes.items():
        arrays[name] = pick(name, values)
        divisors: Floats = np.full(count, divisor, np.float32)
        if name in names:
            encoded[tag], _ = encode_grid(layout, names[name], cells, divisors)
        else:
            morphs.append((tag, cells, divisors))
    if rounded.morph_cells is not None and geometry.morph_positions is not None:
        morphs.append(("MPOS", rounded.morph_cells, rounded.morph_divisors))
        arrays["morph_positions"] = pick("morph_positions", geometry.morph_positions)
    for tag, cells, divisors in morphs:
        if cells.size >= count:  # Else the list of divisors would outweigh the deltas, and a reader refuse it.
            encoded[tag] = encode_morphs(layout, _lists(geometry, layout, cells), divisors, by_point=tag == "MPOS")
    if rounded.shares is not None and rounded.totals is not None:
        influences = Influences(points.sets, rounded.totals, points.chosen, rounded.shares)
        encoded["JNTS"], arrays["joints"], arrays["weights"] = encode_influences(layout, influences)
        encoded["WGTS"] = Encoded(Codec.INFLUENCES, b"")
    primitives = replace(geometry.primitives, vertex_counts=layout.vertex_counts)
    packed = Geometry(primitives, layout.triangles, **arrays)
    return replace(packed, levels=renumbered_levels(geometry, packed, welded, order)), encoded


def _lists(geometry: Geometry, layout: Layout, deltas: Array) -> list[Array]:
    """Each primitive's (targets, stored vertices, 3)."""
    orders = np.split(layout.vertices[layout.stored], layout.vertex_counts.cumsum()[:-1])
    starts = geometry.primitives.vertex_offsets
    return [targets_of(geometry, deltas, at).take(order - starts[at], 1) for at, order in enumerate(orders)]


def _joined(lists: list[Array]) -> Array:
    return np.concatenate([each.reshape(-1, 3) for each in lists])


def _round_attributes(model: Model) -> tuple[dict[str, _Attribute], dict[str, Floats]]:
    """By their names in Geometry: those that are rounded, and those whose values are too large for a grid."""
    geometry, rounded, unrounded = model.geometry, {}, {}
    for_uvs, morph_divisor = uv_divisor(model), 0.5 / accuracy.MORPH_DIRECTION_ERROR
    for name, tag, divisor in (
        ("uv0", "UV_0", for_uvs),
        ("uv1", "UV_1", for_uvs),
        ("colors", "COLR", _color_divisor(geometry.colors)),
        ("morph_normals", "MNRM", morph_divisor),
        ("morph_tangents", "MTAN", morph_divisor),
    ):
        if (values := getattr(geometry, name)) is None:
            continue
        if max(float(np.abs(values).max()), 1) * divisor < _LARGEST_CELL:
            cells, decoded = on_grid(values, np.array([divisor]))
            rounded[name] = _Attribute(tag, cells, divisor, decoded)
        else:
            unrounded[name] = values
    if geometry.tangents is not None:
        rounded["tangents"] = _round_tangents(geometry.tangents)
    return rounded, unrounded


def _color_divisor(colors: Floats | None) -> float:
    """Colours that came from bytes go back to bytes."""
    return 255.0 if colors is not None and came_from_bytes(colors) else round(0.5 / accuracy.COLOR_ERROR)


def _round_tangents(tangents: Floats) -> _Attribute:
    x, y, z, signs = tangents.T.astype(np.float64)
    spread = np.maximum(np.abs(x) + np.abs(y) + np.abs(z), 1e-9)
    flat = np.array([x, y]) / spread
    folded = (1 - np.abs(flat[::-1])) * np.where(flat < 0, -1, 1)
    cells = np.rint(np.where(z < 0, folded, flat) * _TANGENT_DIVISOR)
    flat = cells / _TANGENT_DIVISOR
    height = 1 - np.abs(flat[0]) - np.abs(flat[1])
    flat += np.minimum(height, 0) * np.where(flat < 0, -1, 1)
    values = np.column_stack([normalized(np.column_stack([*flat, height])), signs]) * (signs != 0)[:, None] + 0.0
    whole = np.column_stack([*cells, signs]).astype(np.int64)
    return _Attribute("TANG", whole, _TANGENT_DIVISOR, values.astype(np.float32))
