"""A .glb, .gltf or .vrm file as JSON, with its buffers and buffer views."""

import json
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...formats.arrays import Floats
from ...formats.limits import MAX_DECODED_BYTES
from .errors import SourceError, reading
from .files import Span, read_file, read_uri

Object = dict[str, Any]

_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
COMPRESSION = (*_MESHOPT, "KHR_draco_mesh_compression", "KHR_mesh_quantization")
_NOT_GEOMETRY = ("KHR_lights_punctual", "KHR_xmp_json_ld")
_UNDERSTOOD = {*COMPRESSION, *_NOT_GEOMETRY, "EXT_mesh_gpu_instancing", "KHR_animation_pointer", "KHR_node_visibility"}
_SURFACE_PREFIXES = ("KHR_materials_", "KHR_texture_", "EXT_texture_")  # Compared as JSON, whatever they mean.
_ABSENT = {"POSITION": -1, "NORMAL": -1, "TANGENT": -1, "matrix": [], "translation": [], "scale": []}
_WIDENING = 4  # The reference holds in float64 what the compiler's limit counts in as little as two bytes.


def whole(value: Any) -> int:
    """A count, an offset or an index. Some exporters write 3.0 for 3."""
    if isinstance(value, bool) or not isinstance(value, int | float) or value < 0 or value != int(value):
        raise SourceError(f"{str(value)[:40]} is not a whole number of zero or more")
    return int(value)


def is_absent(key: str, value: Any) -> bool:
    """Exporters write null, -1 or [] for what is absent."""
    return value is None or value == _ABSENT.get(key)


def _tidied(item: Object) -> Object:
    """Without absent values. Exporters also cut names in the middle of a surrogate pair."""
    if isinstance(name := item.get("name"), str) and not name.isascii():
        item["name"] = name.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return {key: value for key, value in item.items() if not is_absent(key, value)}


def _split_glb(data: Span) -> tuple[bytes, Span | None]:
    version, declared = struct.unpack("<II", bytes(data[4:12])) if len(data) >= 20 else (0, 0)
    if version != 2:
        raise SourceError("the GLB header is cut short, or its version is not 2")
    end = min(len(data), declared)
    chunks: dict[bytes, Span] = {}
    offset = 12
    while offset + 8 <= end and len(chunks) < 8:
        length, kind = struct.unpack("<I4s", bytes(data[offset : offset + 8]))
        if offset + 8 + length > len(data):
            raise SourceError("a GLB chunk runs past the end of the file")
        chunks.setdefault(kind, data[offset + 8 : offset + 8 + length])
        offset += 8 + length
    if b"JSON" not in chunks:
        raise SourceError("the GLB has no JSON chunk")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


class Document:
    def __init__(self, path: Path, roots: Sequence[Path] = ()) -> None:
        """`roots` are the folders that URIs must stay inside; by default, the file's own."""
        data = read_file(path)
        text, self._binary = _split_glb(data) if bytes(data[:4]) == b"glTF" else (bytes(data), None)
        try:
            self.json: Object = json.loads(text, object_hook=_tidied)
        except (ValueError, RecursionError) as error:
            raise SourceError(f"the file is neither GLB nor JSON ({error})") from error
        with reading("/asset"):
            if not str(self.json["asset"].get("version", "2.0")).startswith("2"):
                raise SourceError("the file is not glTF 2")
        with reading("/extensionsRequired"):
            for name in self.json.get("extensionsRequired", ()):
                if name not in _UNDERSTOOD and not name.startswith(_SURFACE_PREFIXES):
                    raise SourceError(f"the required extension {name} is unknown", code="EXTENSION_UNSUPPORTED")
        self._folder, self._roots = path.parent, roots or [path.parent]
        self._buffers: dict[int, Span] = {}
        self._views: dict[int, Span] = {}
        self.decoded: dict[int, Floats] = {}  # Accessors, which many primitives may share.
        self._allowance = MAX_DECODED_BYTES * _WIDENING

    def items(self, kind: str) -> list[Object]:
        items = self.json.get(kind, [])
        if not isinstance(items, list):
            raise SourceError(f"{kind} is not an array", f"/{kind}")
        return items

    def index(self, kind: str, value: Any) -> int:
        if whole(value) >= len(self.items(kind)):
            raise SourceError(f"/{kind}/{value} does not exist")
        return int(value)

    def item(self, kind: str, value: Any) -> Object:
        return self.items(kind)[self.index(kind, value)]

    def reserve(self, byte_count: int) -> None:
        """Call before an allocation whose size the file dictates."""
        self._allowance -= byte_count
        if self._allowance < 0:
            raise SourceError("the file's arrays are too large once decoded")

    def read(self, uri: str) -> Span:
        data = read_uri(uri, self._folder, self._roots)
        self.reserve(len(data))
        return data

    def view(self, value: Any) -> Span:
        """A buffer view's bytes, decompressed."""
        index = self.index("bufferViews", value)
        if index not in self._views:
            with reading(f"/bufferViews/{index}"):
                view = self.item("bufferViews", index)
                packed = [item for name, item in view.get("extensions", {}).items() if name in _MESHOPT]
                self._views[index] = self._unpack(packed[0]) if packed else self._span(view)
        return self._views[index]

    def _span(self, view: Object) -> Span:
        buffer = self._buffer(self.index("buffers", view["buffer"]))
        start, length = whole(view.get("byteOffset", 0)), whole(view["byteLength"])
        return buffer[start : start + length]  # What is read from one that runs past its buffer may still be there.

    def _buffer(self, index: int) -> Span:
        if index not in self._buffers:
            with reading(f"/buffers/{index}"):
                uri = self.item("buffers", index).get("uri")
                data = self._binary if uri is None else self.read(uri)
                if data is None:
                    raise SourceError("the buffer has no data")
                self._buffers[index] = data
        return self._buffers[index]

    def _unpack(self, packed: Object) -> memoryview:
        import meshopt

        count, stride = whole(packed["count"]), whole(packed["byteStride"])
        self.reserve(count * stride)
        try:
            rows = meshopt.decode_gltf_buffer(
                bytes(self._span(packed)), count, stride, packed["mode"], packed.get("filter")
            )
        except (RuntimeError, ValueError) as error:
            raise SourceError(f"the meshopt data cannot be decoded ({error})") from error
        return memoryview(rows.tobytes())
