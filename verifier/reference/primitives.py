"""A glTF primitive as a triangle list with float64 attributes."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...formats.arrays import Floats, Ints
from ...formats.limits import MAX_MORPH_TARGETS
from .accessors import DRACO, read_accessor, read_draco
from .document import Document, Object
from .errors import SourceError
from .influences import Influences, read_influences
from .surfaces import slots_of, uv_set
from .vectors import lengths, unit

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_WIDTHS = {
    "POSITION": (3,),
    "NORMAL": (3,),
    "TANGENT": (3, 4),
    "TEXCOORD_0": (2,),
    "TEXCOORD_1": (2,),
    "COLOR_0": (3, 4),
}
_FULL_COLOR = {5121: 255, 5123: 65_535}  # By component type.
_INFLUENCE_SET = re.compile(r"(JOINTS|WEIGHTS)_\d+")
_SLIVER = 1e-3  # A triangle flatter than this (height over longest edge) has no normal that rounding leaves alone.


@dataclass(frozen=True, eq=False)
class Primitive:
    """Every vertex is used by a triangle. A normal or a tangent without a direction is NaN."""

    triangles: Ints  # (t, 3)
    positions: Floats  # (v, 3)
    normals: Floats  # (v, 3)
    tangents: Floats | None  # (v, 4)
    uv0: Floats | None
    uv1: Floats | None
    colors: Floats | None  # (v, 4)
    influences: Influences | None
    morph_positions: Floats  # float32 (targets, v, 3), as the file has them: they can be most of its bytes.
    morph_normals: Floats
    morph_tangents: Floats
    material: int | None
    later_uvs: dict[int, Floats]  # Those sets from the third on that its material samples.
    extras: Any
    is_flat: bool = False  # The file has no normals for it.

    @property
    def uv_sets(self) -> dict[int, Floats]:
        return {number: uvs for number, uvs in enumerate((self.uv0, self.uv1)) if uvs is not None} | self.later_uvs


def _triangles(corners: Ints, mode: int) -> Ints:
    if mode == _TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(len(corners) - 2, 0))
    if mode == _STRIP:
        return corners[np.stack([first, first + 1 + first % 2, first + 2 - first % 2], axis=1)]
    return corners[np.stack([first + 1, first + 2, first * 0], axis=1)]


def _flat_normals(corners: Floats) -> Floats:
    """For (..., 3t, 3) positions, three to a triangle."""
    points = corners.reshape(*corners.shape[:-2], corners.shape[-2] // 3, 3, 3)
    edges = np.roll(points, -1, axis=-2) - points
    normals = np.cross(edges[..., 0, :], edges[..., 1, :])
    normals[lengths(normals) <= _SLIVER * lengths(edges).max(axis=-1) ** 2] = np.nan
    return np.repeat(unit(normals), 3, axis=-2)


def _later_uv_sets(document: Document, primitive: Object) -> set[int]:
    slots = slots_of(document.item("materials", primitive["material"])) if "material" in primitive else ()
    sampled = {uv_set(holder[key]) for _, holder, key in slots} - {0, 1}
    return {number for number in sampled if f"TEXCOORD_{number}" in primitive["attributes"]}


def _finite(values: Floats, stand_in: float) -> Floats:
    return np.where(np.isfinite(values), values, stand_in)


def _directions(vectors: Floats) -> Floats:
    return unit(np.where(np.isfinite(vectors).all(axis=1, keepdims=True), vectors, 0))


def _direction_deltas(document: Document, targets: list[Object], name: str, rows: Ints) -> Floats:
    """One that is not finite turns nothing."""
    deltas = _deltas(document, targets, name, rows)
    for own in deltas if is_stored(deltas) else ():
        if not np.isfinite(own).all():
            own[~np.isfinite(own).all(axis=1)] = 0
    return deltas


def _attributes(document: Document, primitive: Object, skinned: bool) -> tuple[dict[str, Floats], Ints]:
    attributes: dict[str, Floats] = {}
    triangles = None
    if DRACO in primitive.get("extensions", {}):
        attributes, triangles = read_draco(document, primitive)
    wanted, sampled = {}, {f"TEXCOORD_{number}": (2,) for number in _later_uv_sets(document, primitive)}
    for name, accessor in primitive["attributes"].items():
        widths = (4,) if skinned and _INFLUENCE_SET.fullmatch(name) else (_WIDTHS | sampled).get(name)
        if widths:
            wanted[name] = attributes[name] if name in attributes else read_accessor(document, accessor, *widths)
            if wanted[name].shape[1] not in widths:
                raise SourceError(f"{name} has the wrong type")
    if "COLOR_0" in wanted:
        written = document.item("accessors", primitive["attributes"]["COLOR_0"])
        if not written.get("normalized"):  # Whole numbers can only be meant as shares.
            wanted["COLOR_0"] = wanted["COLOR_0"] / _FULL_COLOR.get(written["componentType"], 1)
    count = len(wanted["POSITION"])
    if any(len(values) < count for values in wanted.values()):
        raise SourceError("an attribute is shorter than POSITION")
    if triangles is None:
        corners = np.arange(count)
        if "indices" in primitive:
            corners = np.nan_to_num(read_accessor(document, primitive["indices"], 1)[:, 0]).clip(-1, count).astype(int)
        triangles = _triangles(corners, primitive.get("mode", _TRIANGLES))
    if ((triangles < 0) | (triangles >= count)).any():
        raise SourceError("an index names no vertex")
    return wanted, triangles


def no_deltas(targets: int, vertices: int) -> Floats:
    """Zeros that take no memory."""
    return np.broadcast_to(np.float32(0), (targets, vertices, 3))


def is_stored(deltas: Floats) -> bool:
    """False for what `no_deltas` makes, which need not be looked through."""
    return any(deltas.strides)


def _deltas(document: Document, targets: list[Object], name: str, rows: Ints) -> Floats:
    if not any(name in target for target in targets):
        return no_deltas(len(targets), len(rows))
    document.reserve(len(targets) * len(rows) * 12)
    deltas = np.zeros((len(targets), len(rows), 3), np.float32)
    for number, target in enumerate(targets):
        if name in target:
            # Primitives that each use a part of an accessor share its decoding. A whole one is not held twice.
            shared = document.item("accessors", target[name])["count"] > 2 * len(rows)
            deltas[number] = read_accessor(document, target[name], 3, 4, keep=shared).take(rows, axis=0)[:, :3]
    return deltas


def _following(directions: Floats, deltas: Floats) -> Floats:
    """What has no direction has none to be morphed either."""
    lost = np.isnan(directions).any(axis=1, keepdims=True)
    return np.where(lost, np.nan, deltas) if lost.any() else deltas


def draws_triangles(primitive: Object) -> bool:
    return primitive.get("mode", _TRIANGLES) in (_TRIANGLES, _STRIP, _FAN) and "POSITION" in primitive["attributes"]


def count_targets(mesh: Object) -> int:
    """The most morph targets of any primitive that is drawn."""
    return max((len(each.get("targets", ())) for each in filter(draws_triangles, mesh["primitives"])), default=0)


def read_primitive(document: Document, primitive: Object, target_count: int, *, skinned: bool) -> Primitive | None:
    """None for points, lines and whatever else has no triangle."""
    if not draws_triangles(primitive):
        return None
    attributes, triangles = _attributes(document, primitive, skinned)
    if not len(triangles):
        return None
    if target_count > MAX_MORPH_TARGETS:
        raise SourceError(f"there are more than {MAX_MORPH_TARGETS} morph targets")
    targets = primitive.get("targets", [])
    targets = [*targets, *[{}] * (target_count - len(targets))]

    flat = "NORMAL" not in attributes
    if flat:  # Each corner becomes a vertex, and glTF has the tangents ignored.
        attributes.pop("TANGENT", None)
        rows, corners = triangles.ravel(), np.arange(triangles.size)
    else:
        rows, corners = np.unique(triangles, return_inverse=True)
    document.reserve(len(rows) * 8 * sum(values.shape[1] for values in attributes.values()))
    attributes = {name: values[rows] for name, values in attributes.items()}

    positions, morph_positions = attributes["POSITION"], _deltas(document, targets, "POSITION", rows)
    if not (np.isfinite(positions).all() and np.isfinite(morph_positions).all()):
        raise SourceError("a position is not finite")
    normals: Floats
    morph_normals: Floats
    if flat:
        document.reserve(morph_positions.size * 8)
        normals = _flat_normals(positions)
        morph_normals = _flat_normals(positions + morph_positions) - normals
    else:
        normals, morph_normals = _directions(attributes["NORMAL"]), _direction_deltas(document, targets, "NORMAL", rows)

    tangents, colors = attributes.get("TANGENT"), attributes.get("COLOR_0")
    if tangents is not None:
        mirrored = (np.isfinite(tangents[:, 3:]) & (tangents[:, 3:] < 0)).any(axis=1)
        tangents = np.column_stack([_directions(tangents[:, :3]), np.where(mirrored, -1, 1)])
    morph_tangents = _direction_deltas(
        document, targets if tangents is not None else [{}] * target_count, "TANGENT", rows
    )
    if colors is not None and colors.shape[1] == 3:
        colors = np.column_stack([colors, np.ones(len(colors))])
    uv_names = [name for name in attributes if name.startswith("TEXCOORD_")]
    uvs = {int(name.partition("_")[2]): _finite(attributes[name], 0) for name in uv_names}
    return Primitive(
        corners.reshape(-1, 3),
        positions,
        normals,
        tangents,
        uvs.pop(0, None),
        uvs.pop(1, None),
        None if colors is None else _finite(colors, 1),
        read_influences(attributes),
        morph_positions,
        _following(normals, morph_normals),
        morph_tangents if tangents is None else _following(tangents, morph_tangents),
        document.index("materials", primitive["material"]) if "material" in primitive else None,
        uvs,
        primitive.get("extras"),
        flat,
    )
