"""Rounds the attributes that only shade a vertex, welds what has become equal, and encodes the whole geometry."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ....formats import accuracy
from ....formats.arrays import Array, Floats, Ints, run_indices
from ....formats.layout import Codec
from ....formats.materials import texture_slots
from ....formats.model import Geometry, Level, Model
from ....formats.writer.codecs.exact import Encoded
from ....formats.writer.codecs.grids import encode_grid, encode_morphs
from ....formats.writer.codecs.influences import Influences, encode_influences
from ....formats.writer.codecs.normals import encode_normals
from ....formats.writer.codecs.topology import Layout, encode_mesh
from ....native.compiler.equal_rows import first_equal_rows
from ...vectors import normalized
from ..points import Points, morph_names, targets_of
from ..target import RoundedVertices
from ..vertices import on_grid
from .symmetry import Symmetry

_SAME_NORMAL = 2**-12  # Normals of a point that agree this closely in each component become one.
_TANGENT_DIVISOR = 64  # A cell of the octahedron spans up to 4.3 / 64 radians from corner to corner.
_TEXEL_STEP = 0.5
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
    return replace(packed, levels=_renumbered_levels(geometry, packed, welded, order)), encoded


def _renumbered_levels(old: Geometry, new: Geometry, welded: Ints, order: Ints) -> tuple[Level, ...]:
    """`welded` is alike for old vertices that have become one, and `order` has an old vertex for each new one."""
    if not old.levels:
        return ()
    places = np.zeros(len(welded), np.uint32)
    places[welded[order]] = run_indices(np.zeros(len(new.primitives), np.int64), new.primitives.vertex_counts)
    levels = []
    for level in old.levels:
        rows = level.triangles + old.primitives.vertex_offsets[:-1].repeat(level.triangle_counts)[:, None]
        levels.append(replace(level, triangles=places[welded[rows]]))
    return tuple(levels)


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
    uv_divisor, morph_divisor = _uv_divisor(model), 0.5 / accuracy.MORPH_DIRECTION_ERROR
    for name, tag, divisor in (
        ("uv0", "UV_0", uv_divisor),
        ("uv1", "UV_1", uv_divisor),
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


def _uv_divisor(model: Model) -> float:
    """A power of two, so that the edges of tiles and texels stay where they are."""
    surfaces, stretch = model.surfaces, 1.0
    for material in surfaces.materials:
        for _, slot in texture_slots(material):
            scale = _member(_member(_member(slot, "extensions"), "KHR_texture_transform"), "scale")
            if isinstance(scale, list):
                stretch = max([stretch, *(min(abs(each), 1e12) for each in scale if isinstance(each, int | float))])
    texels = max((max(image.info.width, image.info.height) for image in surfaces.images), default=0)
    wanted = max(0.5 / accuracy.UV_ERROR, texels / _TEXEL_STEP) * stretch
    return float(1 << (int(wanted) - 1).bit_length())


def _member(holder: object, key: str) -> object:
    return holder.get(key) if isinstance(holder, dict) else None


def _color_divisor(colors: Floats | None) -> float:
    """Colours that came from bytes go back to bytes."""
    from_bytes = colors is not None and bool((np.abs(colors * 255.0 - np.rint(colors * 255.0)) < 1e-2).all())
    return 255.0 if from_bytes else round(0.5 / accuracy.COLOR_ERROR)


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
