"""The table of primitives, and the one copy of their vertices from the file into the model's arrays."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from ...formats.arrays import Array, Floats, Ints
from ...formats.layout import SECTIONS
from ...formats.model import MORPH_ARRAYS, VERTEX_ARRAYS, Attribute, Geometry, Primitives, VertexArray
from ...formats.replacing import replace
from .accessors import as_floats, take_rows
from .buffers import Views
from .document import carried
from .primitives import SourcePrimitive, Stream


class Layout(NamedTuple):
    """Which vertices of a primitive to copy, and in what order."""

    triangles: Ints  # uint32 (t, 3), numbered as `order` is.
    order: Ints  # The source vertex behind each vertex that is kept.


class SourceVertices(NamedTuple):
    """The vertices where they lie in the file. They are copied once their order is known, and so only once."""

    primitives: list[SourcePrimitive]
    views: Views

    def gather(self, table: Primitives, layouts: Sequence[Layout]) -> Geometry:
        """Normals that are missing are zero, and there are four lanes for each influence set."""
        table = replace(
            table,
            vertex_counts=np.array([len(layout.order) for layout in layouts], np.int32),
            triangle_counts=np.array([len(layout.triangles) for layout in layouts], np.int32),
        )
        orders, bits = [layout.order for layout in layouts], reduce(or_, table.attributes.tolist(), 0)
        arrays: dict[str, Any] = {
            array.name: self._pool(array, table, orders) for array in VERTEX_ARRAYS if array.is_in(bits)
        }
        if any(each.targets for each in self.primitives):
            morphed = {"POSITION"}.union(*(target for each in self.primitives for target in each.targets))
            for array in MORPH_ARRAYS:
                if array.semantic in morphed:
                    arrays[array.name] = self._deltas(array.semantic, table, orders)
        triangles = [layout.triangles for layout in layouts] or [np.zeros((0, 3), np.uint32)]
        return Geometry(table, np.concatenate(triangles) if len(triangles) > 1 else triangles[0], **arrays)

    def _pool(self, array: VertexArray, table: Primitives, orders: list[Ints]) -> Array:
        keys, section = [array.semantic], SECTIONS[array.section]
        if array.bit == Attribute.INFLUENCES:
            sets = max(each.influence_sets for each in self.primitives)
            keys = [array.semantic.replace("0", str(number)) for number in range(sets)]
        starts, width = table.vertex_offsets.tolist(), section.width
        values = self._allocate(starts[-1], width * len(keys), section.dtype)
        for at, key in enumerate(keys):
            columns = values[:, at * width : (at + 1) * width]
            for each, order, start in zip(self.primitives, orders, starts, strict=False):
                if key in each.streams:
                    _copy(each.streams[key], order, columns[start : start + len(order)])
        return values

    def _deltas(self, key: str, table: Primitives, orders: list[Ints]) -> Floats:
        starts = table.morph_offsets.tolist()
        values = self._allocate(starts[-1], 3, "<f4")
        for each, order, start in zip(self.primitives, orders, starts, strict=False):
            for number, target in enumerate(each.targets):
                if key in target:
                    _copy(target[key], order, values[start + number * len(order) :][: len(order)])
        return values

    def _allocate(self, rows: int, width: int, dtype: str) -> Array:
        self.views.spend(rows * width * np.dtype(dtype).itemsize, "/meshes")
        return np.zeros((rows, width), dtype)


def empty_geometry(meshes: dict[int, list[SourcePrimitive]], target_counts: list[int]) -> Geometry:
    """Every primitive, as yet without a vertex. `meshes` is keyed by source index."""
    rows: list[tuple[int, ...]] = []
    extras = {}
    for owner, (mesh, primitives) in enumerate(meshes.items()):
        for each in primitives:
            if each.record.extras is not None:
                extras[len(rows)] = carried(each.record.extras, f"/meshes/{mesh}/primitives/{each.place}/extras")
            bits = sum({array.bit for array in VERTEX_ARRAYS if array.semantic in each.streams})
            rows.append((owner, each.record.material, bits, 0, 0, target_counts[owner], each.place))
    columns = np.ascontiguousarray(np.array(rows, np.int32).reshape(-1, 7).T)
    table = Primitives(columns[0], columns[1], columns[2], columns[3], columns[4], columns[5], columns[6], extras)
    no_vectors = np.zeros((0, 3), np.float32)
    return Geometry(table, np.zeros((0, 3), np.uint32), no_vectors, no_vectors)


def _copy(stream: Stream, order: Ints, into: Array) -> None:
    values = stream.values
    if values.dtype == into.dtype and values.shape[1] == into.shape[1] and values.flags.c_contiguous:
        values.take(order, axis=0, out=into, mode="clip")  # "clip" spares numpy a buffered copy.
        return
    rows = take_rows(values, order)
    into[:, : rows.shape[1]] = as_floats(rows, stream.normalized) if into.dtype.kind == "f" else rows
    if rows.shape[1] < into.shape[1]:
        into[:, rows.shape[1] :] = 1  # The alpha of a three-component colour.
