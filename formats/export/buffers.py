"""Packs arrays into glTF accessors and buffer views, plainly or with EXT_meshopt_compression."""

from dataclasses import dataclass, field

import numpy as np

from ...native.compiler.equal_rows import first_equal_runs
from ..arrays import Array, Ints, offsets_of, run_indices
from ..records import Json
from .fields import numbers, present
from .rows import Rows, as_floats, as_they_are
from .style import Style

MESHOPT = "EXT_meshopt_compression"
VERTICES, INDICES = 34962, 34963

_COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_SPARSE_SHARE = 0.5  # A morph target is stored sparsely if it moves no more of the vertices than this.


@dataclass
class _View:
    stride: int  # 0 for an image.
    target: int | None = None
    filter: str | None = None
    parts: list[bytes] = field(default_factory=list)
    size: int = 0


class Buffers:
    """Arrays of one kind share a view, which keeps the JSON small and gives the codec long runs of like values."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self._views: list[_View] = []
        self._view_of: dict[tuple[str, int, str | None], int] = {}
        self._accessors: list[dict[str, Json]] = []
        self._accessor_of: dict[object, int] = {}

    def accessor(self, kind: str, rows: Rows, *, target: int | None = None, bounded: Array | None = None) -> int:
        """Equal arrays of a kind are stored once. `bounded` are the values, if their min and max must be given."""
        key = (kind, rows.data.dtype.char, *rows[1:], _little_endian(rows.data))
        if key not in self._accessor_of:
            view, start = self._store(kind, rows, target)
            place = present(bufferView=view, byteOffset=start or None)
            self._accessor_of[key] = self._add([_form(rows) | place | {"count": len(rows.data)} | _bounds(bounded)])
        return self._accessor_of[key]

    def run_accessors(self, kind: str, rows: Rows, counts: Ints) -> Ints:
        """One for each run of rows, which lie end to end and are multiples of four bytes. Equal runs share theirs."""
        words, starts = rows.data.view(np.float32), offsets_of(counts)[:-1]
        equals = first_equal_runs(words.reshape(-1), starts * words.shape[1], counts * words.shape[1])
        is_new = equals == np.arange(len(counts))
        view, start = self._store(kind, rows.take(run_indices(starts[is_new], counts[is_new])), None)
        offsets = start + offsets_of(counts[is_new])[:-1] * self._views[view].stride
        shared = _form(rows) | {"bufferView": view}
        places = zip(counts[is_new].tolist(), offsets.tolist(), strict=True)
        first = self._add([{**shared, "count": count, "byteOffset": offset} for count, offset in places])
        accessors: Ints = first + (is_new.cumsum() - 1)[equals]
        return accessors

    def time_accessors(self, times: Array, starts: Ints, counts: Ints) -> Ints:
        """One for each run of `times`, which may overlap. Equal runs share theirs."""
        rows = as_they_are(times)
        view, start = self._store("times", rows, None)
        runs, inverse = np.unique(np.column_stack([starts, counts]), axis=0, return_inverse=True)
        ends = numbers(times[np.column_stack([runs[:, 0], runs.sum(axis=1) - 1])])
        shared = _form(rows) | {"bufferView": view}
        accessors = [
            {**shared, "min": [low], "max": [high], "count": count, "byteOffset": start + times.itemsize * first}
            for (first, count), (low, high) in zip(runs.tolist(), ends, strict=True)
        ]
        return self._add(accessors) + inverse.reshape(-1)

    def morph_accessor(self, kind: str, deltas: Array, *, bounds: bool) -> int:
        moved, bounded = np.flatnonzero(deltas.any(axis=1)), deltas if bounds else None
        if self.style.meshopt or len(moved) > _SPARSE_SHARE * len(deltas):
            rows = as_floats(deltas, filtered=self.style.quantized)
            return self.accessor(f"morph {kind}", rows, target=VERTICES, bounded=bounded)
        places = moved if moved.size else np.zeros(1, np.intp)  # A sparse accessor needs an element.
        indices, values = as_they_are(places.astype(np.min_scalar_type(len(deltas)))), as_they_are(deltas[places])
        sparse = {
            "count": len(places),
            "indices": self._place("sparse rows", indices) | {"componentType": _form(indices)["componentType"]},
            "values": self._place("sparse values", values),
        }
        return self._add([_form(values) | {"count": len(deltas), "sparse": sparse} | _bounds(bounded)])

    def image_view(self, data: bytes) -> int:
        self._views.append(_View(0, parts=[data], size=len(data)))
        return len(self._views) - 1

    def finish(self) -> tuple[dict[str, Json], bytes]:
        """The document's accessors, bufferViews and buffers, and the binary chunk."""
        views: list[dict[str, Json]] = []
        binary, decoded_size = bytearray(), 0
        for view in self._views:
            data = b"".join(view.parts)
            entry: dict[str, Json] = {"buffer": 0, "byteOffset": len(binary), "byteLength": len(data)}
            if compressed := _compressed(data, view, self.style):
                data, layout = compressed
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

    def _store(self, kind: str, rows: Rows, target: int | None) -> tuple[int, int]:
        """The view, and the byte at which the rows start in it."""
        stride = rows.data.shape[1] * rows.data.itemsize
        index = self._view_of.setdefault((kind, stride, rows.filter), len(self._views))
        if index == len(self._views):
            self._views.append(_View(stride, target, rows.filter))
        view = self._views[index]
        start = view.size
        view.parts.append(_little_endian(rows.data))
        view.size += rows.data.nbytes
        return index, start

    def _place(self, kind: str, rows: Rows) -> dict[str, Json]:
        view, start = self._store(kind, rows, None)
        return {"bufferView": view, "byteOffset": start}

    def _add(self, accessors: list[dict[str, Json]]) -> int:
        """The index of the first."""
        self._accessors += accessors
        return len(self._accessors) - len(accessors)


def _form(rows: Rows) -> dict[str, Json]:
    component = _COMPONENTS[rows.data.dtype.str[1:]]
    return present(type=_SHAPES[rows.width], componentType=component, normalized=rows.normalized or None)


def _bounds(values: Array | None) -> dict[str, Json]:
    return {} if values is None else {"min": numbers(values.min(axis=0)), "max": numbers(values.max(axis=0))}


def _little_endian(values: Array) -> bytes:
    return values.astype(values.dtype.newbyteorder("<"), copy=False).tobytes()


def _compressed(data: bytes, view: _View, style: Style) -> tuple[bytes, dict[str, Json]] | None:
    """The codec's bytes and the extension's fields, if the view is to be compressed."""
    if not (style.meshopt and view.stride):
        return None
    from . import compression

    rows = np.frombuffer(data, np.uint8).reshape(-1, view.stride)
    mode = "TRIANGLES" if view.target == INDICES else "ATTRIBUTES"
    if view.target == INDICES:
        encoded = compression.encode_triangles(data, view.stride)
    elif not style.compact:
        encoded = compression.encode_rows(rows)
    elif (chosen := compression.encode_for_download(rows, may_stay_bare=not view.filter)) is None:
        return None
    else:
        encoded = chosen
    return encoded, present(byteStride=view.stride, mode=mode, filter=view.filter, count=view.size // view.stride)
