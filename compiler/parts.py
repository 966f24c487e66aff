"""One primitive's vertices on their own, for passes that add, merge or reorder them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..formats.arrays import Array, Ints
from ..formats.model import Attribute, Geometry, Primitives
from ..native.compiler.equal_rows import first_equal_rows
from .passes.vertex_order import order_for_cache

# Each vertex array of a Geometry, and the bit that says a primitive uses it.
_VERTEX_ARRAYS = {
    "positions": 0,
    "normals": 0,
    "tangents": Attribute.TANGENTS,
    "uv0": Attribute.UV0,
    "uv1": Attribute.UV1,
    "colors": Attribute.COLORS,
    "joints": Attribute.INFLUENCES,
    "weights": Attribute.INFLUENCES,
}
_MORPH_ARRAYS = ("morph_positions", "morph_normals", "morph_tangents")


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
        primitives.attributes[primitive],
        primitives.target_counts[primitive],
    )
    arrays = {name: getattr(geometry, name)[span] for name, bit in _VERTEX_ARRAYS.items() if not bit or bits & bit}
    for name in _MORPH_ARRAYS:
        if targets and (deltas := getattr(geometry, name)) is not None:
            arrays[name] = deltas[primitives.morphs(primitive)].reshape(targets, -1, 3).transpose(1, 0, 2)
    return Part(geometry.triangles[primitives.triangles(primitive)], arrays)


def join_parts(primitives: Primitives, origins: Sequence[int] | Ints, parts: Sequence[Part]) -> Geometry:
    """Geometry with one primitive for each part, which takes its mesh, material and extras from its origin."""
    rows = np.asarray(origins, np.intp)
    bits = [sum({bit for name, bit in _VERTEX_ARRAYS.items() if name in part.arrays}) for part in parts]
    table = Primitives(
        meshes=primitives.meshes[rows],
        materials=primitives.materials[rows],
        attributes=np.array(bits, np.int32),
        vertex_counts=np.array([len(part) for part in parts], np.int32),
        triangle_counts=np.array([len(part.triangles) for part in parts], np.int32),
        target_counts=primitives.target_counts[rows],
        source_indices=primitives.source_indices[rows],
        extras={at: primitives.extras[row] for at, row in enumerate(rows.tolist()) if row in primitives.extras},
    )
    pools: dict[str, Array] = {}
    for at, part in enumerate(parts):
        for name, values in part.arrays.items():
            morph = name in _MORPH_ARRAYS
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
