"""Finds damage inside a PNG file without decoding it."""

import zlib

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_FRAME = 12  # Bytes around a chunk's data: its length and its type before, its checksum after.


def damaged_chunk(data: bytes) -> int | None:
    """The offset of the first chunk at which a decoder gives up; None if there is none, or if this is no PNG."""
    if not data.startswith(_SIGNATURE):
        return None
    at = len(_SIGNATURE)
    while (kind := data[at + 4 : at + 8]) != b"IEND":
        end = at + _FRAME + int.from_bytes(data[at : at + 4])
        if not kind.isalpha() or end > len(data):
            return at
        critical = kind[:1].isupper()  # Decoders skip any other chunk that fails.
        if critical and zlib.crc32(memoryview(data)[at + 4 : end - 4]) != int.from_bytes(data[end - 4 : end]):
            return at
        at = end
    return None
