"""Splits a .glb or .gltf file into JSON text and binary data, and says plainly what it is when it is neither."""

import json
import struct
from typing import NamedTuple

from ...formats.findings import Finding, warning
from ..errors import EXPORT_AGAIN, Refusal

_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")
_MAX_CHUNKS = 64
FETCH_AGAIN = "Download or copy the file again."
CONVERT_VERSION = "Export the model again as glTF 2.0, or convert it with gltf-pipeline."

_OTHER_FORMATS = {
    b"Kaydara FBX": "an FBX file",
    b"; FBX": "an FBX file",
    b"BLENDER": "a Blender file",
    b"PK\x03\x04": "a zip archive",
    b"\x1f\x8b": "gzip-compressed",
    b"\x89RIG": "a compiled artifact",
    b"\x89PNG": "a PNG image",
    b"\x00\x05\x16\x07": "a macOS resource fork",
    b"<": "an HTML or XML page",
}


class Container(NamedTuple):
    text: bytes  # UTF-8
    binary: memoryview | None


def split_container(data: bytes, findings: list[Finding]) -> Container:
    if not data:
        raise Refusal("FILE_EMPTY", "", "the file is empty", FETCH_AGAIN)
    refuse_lfs_pointer(data, "", "the file")
    if data.startswith(b"glTF") or b"glTF".startswith(data):
        return _split_glb(data, findings)
    try:
        encoding = json.detect_encoding(data)
        text = data if encoding == "utf-8" else data.decode(encoding).encode()
    except UnicodeDecodeError:
        text = b""
    if not text.lstrip().startswith(b"{"):
        kind = next((kind for start, kind in _OTHER_FORMATS.items() if data.lstrip().startswith(start)), None)
        message = f"the file is {kind}, not glTF" if kind else "the file is neither binary glTF nor a JSON object"
        raise Refusal("GLB_INVALID_MAGIC", "", message, "Export the model as glTF 2.0 (.glb or .gltf).")
    return Container(text, None)


def refuse_lfs_pointer(data: bytes, pointer: str, subject: str) -> None:
    if data.startswith(b"version https://git-lfs"):
        hint = "Run `git lfs pull`. In CI, turn on LFS in the checkout step."
        raise Refusal("GIT_LFS_POINTER", pointer, f"{subject} is a Git LFS pointer, not the data itself", hint)


def _split_glb(data: bytes, findings: list[Finding]) -> Container:
    if len(data) < _GLB_HEADER.size:
        message = f"the file is cut off: it ends after {len(data)} bytes, in its header"
        raise Refusal("GLB_UNEXPECTED_END_OF_HEADER", "", message, FETCH_AGAIN)
    _, version, length = _GLB_HEADER.unpack_from(data)
    if version != 2:
        raise Refusal("GLB_INVALID_VERSION", "", f"the file is glTF {version}.0; only 2.0 is read", CONVERT_VERSION)
    if length > len(data):
        message = f"the file is cut off: it has {len(data):,} of its {length:,} bytes"
        raise Refusal("GLB_LENGTH_MISMATCH", "", message, FETCH_AGAIN)
    if length < len(data):
        message = f"{len(data) - length:,} bytes after the end of the model are left out"
        findings.append(warning("GLB_EXTRA_DATA", "", message, EXPORT_AGAIN))
    chunks: list[tuple[bytes, memoryview]] = []
    at = _GLB_HEADER.size
    while at + _CHUNK_HEADER.size <= length and len(chunks) < _MAX_CHUNKS:
        size, kind = _CHUNK_HEADER.unpack_from(data, at)
        at += _CHUNK_HEADER.size
        if at + size > length:
            message = f"chunk {len(chunks)} is cut off: it has {length - at:,} of its {size:,} bytes"
            raise Refusal("GLB_CHUNK_TOO_BIG", "", message, FETCH_AGAIN)
        chunks.append((kind, memoryview(data)[at : at + size]))
        at += size
    if not chunks or chunks[0][0] != b"JSON":
        raise Refusal("GLB_UNEXPECTED_FIRST_CHUNK", "", "the file does not start with a JSON chunk")
    binary = next((chunk for kind, chunk in chunks if kind == b"BIN\0"), None)
    if others := len(chunks) - 1 - (binary is not None):
        message = f"{others} chunks of unknown kind are left out"
        findings.append(warning("GLB_UNKNOWN_CHUNK_TYPE", "", message, "Nothing to do, unless your engine reads them."))
    # Some exporters pad with zeros instead of spaces, or lead with a byte-order mark.
    return Container(bytes(chunks[0][1]).rstrip(b"\0").removeprefix(b"\xef\xbb\xbf"), binary)
