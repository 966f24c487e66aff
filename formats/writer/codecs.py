"""The lossless section codecs."""

import threading
from typing import NamedTuple

import numpy as np
import zstandard

from ..arrays import Array
from ..layout import Codec

# Small integers in wide lanes: their high bytes form long runs once gathered into planes.
_PLANAR = frozenset({"NODE", "PRIM", "DRAW", "INDX", "TRAK", "CIDX"})
_SMALLEST_COMPRESSED = 64  # Bytes; below this a zstd frame costs more than it saves.
_FAST_LEVEL = 1

_local = threading.local()


class Encoded(NamedTuple):
    codec: int
    payload: bytes | memoryview


def encode_exactly(tag: str, rows: Array) -> Encoded:
    """Encode a contiguous (rows, width) array with speed in mind."""
    raw = rows.view(np.uint8)
    if tag != "IMGS" and raw.size >= _SMALLEST_COMPRESSED:
        codec, plain = (Codec.PLANES, np.ascontiguousarray(raw.T)) if tag in _PLANAR else (Codec.ZSTD, raw)
        payload = _compressor().compress(plain.reshape(-1).data)
        if len(payload) < raw.size:
            return Encoded(codec, payload)
    return Encoded(Codec.RAW, raw.reshape(-1).data)


def _compressor() -> zstandard.ZstdCompressor:
    """One for each thread, since making one costs more than compressing a small section."""
    if not hasattr(_local, "compressor"):
        _local.compressor = zstandard.ZstdCompressor(level=_FAST_LEVEL)
    compressor: zstandard.ZstdCompressor = _local.compressor
    return compressor
