"""Tells the models that rigc wrote, in any release, from files that it must neither replace nor remove."""

import os
import re
import struct

import msgspec

from ...formats.glb_container import MARK_BYTES, has_build_mark
from ...formats.layout import MAGIC
from ...formats.limits import MAX_JSON_BYTES

_GLB_START = struct.Struct("<4s8xI4s")  # The magic, then the length and type of the first chunk.
_GENERATOR = re.compile(r"rigc \d+\.\d+\S*")


class _Asset(msgspec.Struct):
    generator: str


class _Document(msgspec.Struct):
    asset: _Asset


def is_in_the_way(path: str) -> bool:
    """Whether writing there would replace something. A folder is not replaced: the write fails."""
    return os.path.lexists(path) and not os.path.isdir(path)


def is_artifact(path: str) -> bool:
    return start_of(path, len(MAGIC)) == MAGIC


def is_built_glb(path: str) -> bool:
    """Whether --glb wrote it."""
    return has_build_mark(start_of(path, MARK_BYTES))


def is_export(path: str) -> bool:
    try:
        magic, length, kind = _GLB_START.unpack(start_of(path, _GLB_START.size))
        if (magic, kind) != (b"glTF", b"JSON") or length > MAX_JSON_BYTES:
            return False
        text = start_of(path, _GLB_START.size + length)[_GLB_START.size :]
        return bool(_GENERATOR.fullmatch(msgspec.json.decode(text, type=_Document).asset.generator))
    except (struct.error, ValueError, RecursionError):
        return False


def start_of(path: str, count: int) -> bytes:
    """Empty for what cannot be read."""
    if not os.path.isfile(path):  # Opening a pipe would wait for ever.
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(count)
    except OSError:
        return b""
