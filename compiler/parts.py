"""One primitive's vertices on their own, for passes that add, merge or reorder them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..formats.arrays import Array, Ints
from ..formats.edit import primitive_table
from ..formats.model import MORPH_ARRAYS, VERTEX_ARRAYS, Geometry, Primitives
from ..formats.replacing import replace
from ..native.compiler.equal_rows import first_equal_rows
from .passes.vertex_order import order_for_cache

_MORPH_NAMES = [array.name for array in MORPH_ARRAYS]


@dataclass(frozen=True, eq=False)
class Part:
    """Arrays go by their names in Geometry: (vertices, width), or for morphs (vertices, targets, 3)."""

    triangles: Ints
    arrays: Mapping[str, Array]

    def __len__(self) -> int:
        return len(self.arrays["positions"])

    def select(self, vertices: Ints, triangles: Ints) -> "Part":
        """The given vertices, under triangles that already count in their order."""
        return Part(triangles, {name: values.take(vertices, axis=0) for name, values in self.arrays.items()})

    def with_arrays(self, **arrays: Array) -> "Part":
        return replace(self, arrays={**self.arrays, **arrays})

    def expanded(self) -> "Part":
        """One vertex for each corner."""
        return self.select(self.triangles.ravel(), np.arange(self.triangles.size, dtype=np.uint32).reshape(-1, 3))

    def welded(self, *, sort_triangles: bool = True) -> "Part":
        """Merge the vertices that agree in everything, influences and morph deltas too, and put them in cache order."""
        twins = first_equal_rows(list(self.arrays.values()))
        triangles, order = order_for_cache(twins[self.triangles], sort_triangles=sort_triangles)
        return self.select(order, triangles)


def part_of(geometry: Geometry, primitive: int) -> Part:
    primitives = geometry.primitives
    span, bits, targets = (
        primitives.vertices(primitive),
        int(primitives.attributes[primitive]),
        primitives.target_counts[primitive],
    )
    arrays = {array.name: getattr(geometry, array.name)[span] for array in VERTEX_ARRAYS if array.is_in(bits)}
    for name in _MORPH_NAMES:
        if targets and (deltas := getattr(geometry, name)) is not None:
            arrays[name] = deltas[primitives.morphs(primitive)].reshape(targets, -1, 3).transpose(1, 0, 2)
    return Part(geometry.triangles[primitives.triangles(primitive)], arrays)


def join_parts(primitives: Primitives, origins: Sequence[int] | Ints, parts: Sequence[Part]) -> Geometry:
    """Geometry with one primitive for each part, which takes its mesh, material and extras from its origin."""
    vertex_counts = np.array([len(part) for part in parts])
    triangle_counts = np.array([len(part.triangles) for part in parts])
    bits = [sum({array.bit for array in VERTEX_ARRAYS if array.name in part.arrays}) for part in parts]
    table = primitive_table(primitives, np.asarray(origins, np.intp), vertex_counts, triangle_counts)
    table = replace(table, attributes=np.array(bits, np.int32))
    pools: dict[str, Any] = {}
    for at, part in enumerate(parts):
        for name, values in part.arrays.items():
            morph = name in _MORPH_NAMES
            if name not in pools:
                length = (table.morph_offsets if morph else table.vertex_offsets)[-1]
                pools[name] = np.zeros((length, values.shape[-1]), values.dtype)
            if morph:
                pools[name][table.morphs(at)] = values.transpose(1, 0, 2).reshape(-1, 3)
            else:
                pools[name][table.vertices(at)] = values
    return Geometry(
        table, np.concatenate([part.triangles for part in parts], dtype=np.uint32, casting="unsafe"), **pools
    )
