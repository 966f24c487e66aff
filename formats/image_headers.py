"""An image's type and size from its first bytes, without decoding it or importing Pillow."""

import struct

_PNG = b"\x89PNG\r\n\x1a\n"
_KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n"
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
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


def _jpeg_size(data: bytes) -> tuple[int, int]:
    at = 2
    for _ in range(_MAX_JPEG_MARKERS):
        lead, marker, length = struct.unpack_from(">BBH", data, at)
        if lead != 0xFF or marker == 0xFF:
            at += 1  # Padding between segments.
        elif marker in _JPEG_FRAMES:
            height, width = struct.unpack_from(">HH", data, at + 5)
            return width, height
        else:
            at += 2 + length
    return 0, 0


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
