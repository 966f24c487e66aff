"""An image's type and size from its first bytes, without decoding it or importing Pillow."""

import struct
from collections.abc import Container

from .png_checksums import damaged_chunk

_PNG = b"\x89PNG\r\n\x1a\n"
_KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n"
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_SCAN = 0xDA
_MAX_JPEG_MARKERS = 65_536


def image_header(data: bytes) -> tuple[str, int, int] | None:
    """Return (MIME type, width, height), or None if the data is not a PNG, JPEG, WebP or KTX2 image."""
    try:
        if data.startswith(_PNG) and data[12:16] == b"IHDR":
            mime, size = "image/png", struct.unpack_from(">II", data, 16)
        elif data.startswith(b"\xff\xd8\xff"):
            mime, size = "image/jpeg", _jpeg_size(data)
        elif data.startswith(b"RIFF") and data[8:12] == b"WEBP":
            mime, size = "image/webp", _webp_size(data)
        elif data.startswith(_KTX2):
            mime, size = "image/ktx2", struct.unpack_from("<II", data, 20)
        else:
            return None
    except struct.error:
        return None
    return (mime, size[0], size[1]) if min(size) > 0 else None


def is_cut_off(data: bytes, mime_type: str) -> bool:
    """Whether an image with a valid header stops short of its end marker or its declared length."""
    try:
        if mime_type == "image/png":
            return data.rfind(b"IEND") < 0
        if mime_type == "image/jpeg":  # Before the first scan, an end marker may be a thumbnail's.
            return data.rfind(b"\xff\xd9") < _jpeg_segment(data, {_JPEG_SCAN})
        if mime_type == "image/webp":
            return len(data) < 8 + int.from_bytes(data[4:8], "little")
        offset, length = struct.unpack_from("<QQ", data, 80)  # KTX2 lists the largest level first and stores it last.
        return bool(len(data) < offset + length)
    except struct.error:
        return True


def is_damaged(data: bytes, mime_type: str) -> bool:
    """Whether an image with a valid header is cut off, or fails a checksum. Only PNG has those."""
    return is_cut_off(data, mime_type) or damaged_chunk(data) is not None


def _jpeg_segment(data: bytes, markers: Container[int]) -> int:
    """Where the first such segment starts. Raises struct.error if there is none."""
    at = 2
    for _ in range(_MAX_JPEG_MARKERS):
        lead, marker, length = struct.unpack_from(">BBH", data, at)
        if lead != 0xFF or marker == 0xFF:
            at += 1  # Padding between segments.
        elif marker in markers:
            return at
        else:
            at += 2 + length
    raise struct.error


def _jpeg_size(data: bytes) -> tuple[int, int]:
    height, width = struct.unpack_from(">HH", data, _jpeg_segment(data, _JPEG_FRAMES) + 5)
    return width, height


def _webp_size(data: bytes) -> tuple[int, int]:
    kind = data[12:16]
    if kind == b"VP8 ":
        width, height = struct.unpack_from("<HH", data, 26)
        return width & 0x3FFF, height & 0x3FFF
    if kind == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    if kind == b"VP8X":
        width, height = struct.unpack_from("<3s3s", data, 24)
        return int.from_bytes(width, "little") + 1, int.from_bytes(height, "little") + 1
    return 0, 0
