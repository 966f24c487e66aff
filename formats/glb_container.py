"""The two chunks of a GLB file, and the mark of one that a build wrote. Imports nothing heavy."""

import re
import struct

import msgspec

from .errors import RigcError

BUILD_MARK = "(compile --glb)"  # Follows the version in `asset.generator`.
MARK_BYTES = 128  # The generator comes first in the JSON, so this much of a file shows the mark.

_HEADER, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
_JSON_START = _HEADER.size + _CHUNK.size
_MOST_BYTES = 2**32 - 1
_BUILT = re.compile(rb'glTF.{12}JSON\{"asset":\{"generator":"rigc [^" ]+ ' + re.escape(BUILD_MARK.encode()), re.DOTALL)


def pack_glb(text: bytes, binary: bytes | None) -> bytes:
    chunks = [(b"JSON", text, b" "), *([(b"BIN\0", binary, b"\0")] if binary else [])]
    size = _HEADER.size + sum(_CHUNK.size + len(data) + -len(data) % 4 for _, data, _ in chunks)
    if size > _MOST_BYTES:
        raise RigcError(f"the model needs {size:,} bytes, and a GLB file holds at most 4 GiB")
    parts = [_HEADER.pack(b"glTF", 2, size)]
    for kind, data, filler in chunks:
        padding = filler * (-len(data) % 4)
        parts += [_CHUNK.pack(len(data) + len(padding), kind), data, padding]
    return b"".join(parts)


def has_build_mark(start: bytes) -> bool:
    return _BUILT.match(start) is not None


def moved_down(glb: bytes, levels: int) -> bytes:
    """A GLB of rigc's, with the URIs of its images made to lead from so many folders further down."""
    length, _ = _CHUNK.unpack_from(glb, _HEADER.size)
    document = msgspec.json.decode(glb[_JSON_START : _JSON_START + length], type=dict[str, msgspec.Raw])
    images = msgspec.json.decode(document["images"], type=list[dict[str, msgspec.Raw]])
    for image in images:
        image["uri"] = msgspec.Raw(msgspec.json.encode("../" * levels + msgspec.json.decode(image["uri"], type=str)))
    return pack_glb(msgspec.json.encode({**document, "images": images}), glb[_JSON_START + length + _CHUNK.size :])
