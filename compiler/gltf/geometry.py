"""Copies the vertices of all primitives, once, into the model's arrays."""

import numpy as np

from ...formats.arrays import Array, Floats
from ...formats.model import Attribute, Geometry, Primitives
from .accessors import as_floats, take_rows
from .buffers import Views
from .document import carried
from .primitives import SourcePrimitive, Stream

_BITS = {
    "TANGENT": Attribute.TANGENTS,
    "TEXCOORD_0": Attribute.UV0,
    "TEXCOORD_1": Attribute.UV1,
    "COLOR_0": Attribute.COLORS,
    "JOINTS_0": Attribute.INFLUENCES,
}


def build_geometry(meshes: dict[int, list[SourcePrimitive]], target_counts: list[int], views: Views) -> Geometry:
    """`meshes` is keyed by source index. Normals that are missing are zero, and there are four lanes for each set."""
    sources = [primitive for mesh in meshes.values() for primitive in mesh]
    owners = [number for number, mesh in enumerate(meshes.values()) for _ in mesh]
    source_meshes = list(meshes)
    table = [
        (
            owner,
            each.record.material,
            sum(bit for key, bit in _BITS.items() if key in each.streams),
            len(each.order),
            len(each.triangles),
            target_counts[owner],
            each.index,
        )
        for owner, each in zip(owners, sources, strict=True)
    ]
    extras = {
        at: carried(each.record.extras, f"/meshes/{source_meshes[owners[at]]}/primitives/{each.index}/extras")
        for at, each in enumerate(sources)
        if each.record.extras is not None
    }
    columns = np.ascontiguousarray(np.array(table, np.int32).reshape(-1, 7).T)
    primitives = Primitives(columns[0], columns[1], columns[2], columns[3], columns[4], columns[5], columns[6], extras)
    vertices, deltas = int(primitives.vertex_offsets[-1]), int(primitives.morph_offsets[-1])
    starts, morph_starts = primitives.vertex_offsets.tolist(), primitives.morph_offsets.tolist()
    sets = max((each.influence_sets for each in sources), default=0)

    def allocate(rows: int, width: int, dtype: type = np.float32) -> Array:
        views.spend(rows * width * np.dtype(dtype).itemsize, "/meshes")
        return np.zeros((rows, width), dtype)

    def pool(keys: list[str], width: int, dtype: type = np.float32) -> Array:
        values = allocate(vertices, width * len(keys), dtype)
        for each, start in zip(sources, starts, strict=False):
            for lane, key in enumerate(keys):
                if key in each.streams:
                    _copy(
                        each.streams[key],
                        each,
                        values[start : start + len(each.order), lane * width : (lane + 1) * width],
                    )
        return values

    def optional(key: str, width: int) -> Floats | None:
        return pool([key], width) if any(key in each.streams for each in sources) else None

    def morphs(key: str) -> Floats | None:
        if not deltas or not (key == "POSITION" or any(key in target for each in sources for target in each.targets)):
            return None
        values = allocate(deltas, 3)
        for each, start in zip(sources, morph_starts, strict=False):
            for number, target in enumerate(each.targets):
                if key in target:
                    _copy(target[key], each, values[start + number * len(each.order) :][: len(each.order)])
        return values

    triangles = [each.triangles for each in sources] or [np.zeros((0, 3), np.uint32)]
    return Geometry(
        primitives,
        triangles=np.concatenate(triangles) if len(triangles) > 1 else triangles[0],
        positions=pool(["POSITION"], 3),
        normals=pool(["NORMAL"], 3),
        tangents=optional("TANGENT", 4),
        uv0=optional("TEXCOORD_0", 2),
        uv1=optional("TEXCOORD_1", 2),
        colors=optional("COLOR_0", 4),
        joints=pool([f"JOINTS_{number}" for number in range(sets)], 4, np.uint16) if sets else None,
        weights=pool([f"WEIGHTS_{number}" for number in range(sets)], 4) if sets else None,
        morph_positions=morphs("POSITION"),
        morph_normals=morphs("NORMAL"),
        morph_tangents=morphs("TANGENT"),
    )


def _copy(stream: Stream, primitive: SourcePrimitive, into: Array) -> None:
    values = stream.values
    if values.dtype == into.dtype and values.shape[1] == into.shape[1] and values.flags.c_contiguous:
        values.take(primitive.order, axis=0, out=into, mode="clip")  # "clip" spares numpy a buffered copy.
        return
    rows = take_rows(values, primitive.order)
    into[:, : rows.shape[1]] = as_floats(rows, stream.normalized) if into.dtype.kind == "f" else rows
    into[:, rows.shape[1] :] = 1  # The alpha of a three-component colour.
