"""Packs arrays into glTF accessors and buffer views, plainly or with EXT_meshopt_compression."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array
from ..records import Json

MESHOPT = "EXT_meshopt_compression"
VERTICES, INDICES = 34962, 34963

_COMPONENTS = {"u1": 5121, "u2": 5123, "u4": 5125, "f4": 5126}
_SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_SPARSE_SHARE = 0.5  # A morph target is stored sparsely if it moves no more of the vertices than this.


@dataclass
class _View:
    stride: int  # 0 for an image.
    target: int | None
    parts: list[bytes] = field(default_factory=list)
    size: int = 0


class Buffers:
    """Arrays of one kind share a view, which keeps the JSON small and gives the codec long runs of like values."""

    def __init__(self, *, meshopt: bool) -> None:
        self._meshopt = meshopt
        self._views: list[_View] = []
        self._view_of: dict[tuple[str, int], int] = {}
        self._accessors: list[dict[str, Json]] = []
        self._accessor_of: dict[tuple[str, str, int, bytes], int] = {}

    def accessor(self, kind: str, values: Array, *, target: int | None = None, bounds: bool = False) -> int:
        """For (count,) or (count, width) values. Equal arrays of a kind are stored once."""
        key = (kind, values.dtype.char, len(values), _little_endian(values))
        if key not in self._accessor_of:
            place = self._store(kind, key[-1], values.nbytes // len(values), target)
            self._accessor_of[key] = self._describe(values, bounds, place)
        return self._accessor_of[key]

    def morph_accessor(self, kind: str, deltas: Array, *, bounds: bool) -> int:
        moved = np.flatnonzero(deltas.any(axis=1))
        if self._meshopt or len(moved) > _SPARSE_SHARE * len(deltas):
            return self.accessor(f"morph {kind}", deltas, target=VERTICES, bounds=bounds)
        rows = moved if moved.size else np.zeros(1, np.intp)  # A sparse accessor needs an element.
        indices = self._store("sparse rows", _little_endian(rows.astype(np.uint32)), 4, None)
        values = self._store("sparse values", _little_endian(deltas[rows]), 12, None)
        sparse = {"count": len(rows), "indices": indices | {"componentType": _COMPONENTS["u4"]}, "values": values}
        return self._describe(deltas, bounds, {"sparse": sparse})

    def image_view(self, data: bytes) -> int:
        self._views.append(_View(0, None, [data], len(data)))
        return len(self._views) - 1

    def finish(self) -> tuple[dict[str, Json], bytes]:
        """The document's accessors, bufferViews and buffers, and the binary chunk."""
        views: list[dict[str, Json]] = []
        binary, decoded_size = bytearray(), 0
        for view in self._views:
            data = b"".join(view.parts)
            entry: dict[str, Json] = {"buffer": 0, "byteOffset": len(binary), "byteLength": len(data)}
            if self._meshopt and view.stride:
                data, layout = _compress(data, view)
                stored = entry | {"byteLength": len(data)} | layout
                entry |= {"buffer": 1, "byteOffset": decoded_size, "extensions": {MESHOPT: stored}}
                decoded_size += view.size + -view.size % 4
            if view.target is not None:
                entry["target"] = view.target
            if view.target == VERTICES:
                entry["byteStride"] = view.stride
            views.append(entry)
            binary += data + bytes(-len(data) % 4)
        buffers: list[dict[str, Json]] = [{"byteLength": len(binary)}] if binary else []
        if decoded_size:
            buffers.append({"byteLength": decoded_size, "extensions": {MESHOPT: {"fallback": True}}})
        return {"accessors": self._accessors, "bufferViews": views, "buffers": buffers}, bytes(binary)

    def _store(self, kind: str, data: bytes, stride: int, target: int | None) -> dict[str, Json]:
        index = self._view_of.setdefault((kind, stride), len(self._views))
        if index == len(self._views):
            self._views.append(_View(stride, target))
        view = self._views[index]
        view.parts.append(data)
        view.size += len(data)
        return {"bufferView": index, "byteOffset": view.size - len(data)}

    def _describe(self, values: Array, bounds: bool, place: dict[str, Json]) -> int:
        rows = values.reshape(len(values), -1)
        component = _COMPONENTS[values.dtype.str[1:]]
        accessor = place | {"componentType": component, "count": len(rows), "type": _SHAPES[rows.shape[1]]}
        if bounds:
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        self._accessors.append(accessor)
        return len(self._accessors) - 1


def _little_endian(values: Array) -> bytes:
    return values.astype(values.dtype.newbyteorder("<"), copy=False).tobytes()


def _compress(data: bytes, view: _View) -> tuple[bytes, dict[str, Json]]:
    """No filter is used, so every value decodes to the same bits. A triangle may start from another corner."""
    import meshopt

    if view.target == INDICES:
        mode, encoded = "TRIANGLES", meshopt.encode_index_buffer(np.frombuffer(data, f"<u{view.stride}"))
    else:
        rows = np.frombuffer(data, np.uint8).reshape(-1, view.stride)
        mode, encoded = "ATTRIBUTES", meshopt.encode_vertex_buffer_level(rows, 2, 0)  # The extension has version 0.
    return encoded, {"byteStride": view.stride, "count": view.size // view.stride, "mode": mode}
