"""The lossless section codecs."""

import threading
from typing import NamedTuple

import numpy as np
import zstandard

from ...arrays import Array
from ...layout import Codec

# Small integers in wide types: their high bytes form long runs once gathered into planes.
_PLANAR = frozenset({"NODE", "PRIM", "DRAW", "INDX", "TRAK", "CIDX", "LODS"})
_SMALLEST_COMPRESSED = 2_048  # Bytes; below this, starting zstd twice takes longer than the saving is worth.
# Entropy coding takes half as long again on float data and saves a twentieth of it, so it is off.
_LEVEL = -1
_LEVELS = {
    "META": 1,
    "INDX": 1,
    "LODS": 1,
    "KROT": -7,
}  # Rotation keys are noise, in which a search finds little.

_local = threading.local()


class Encoded(NamedTuple):
    codec: int
    payload: bytes | memoryview


def encode_exactly(tag: str, rows: Array) -> Encoded:
    """Encode a contiguous (rows, width) array with speed in mind."""
    raw = rows.view(np.uint8)
    if tag != "IMGS" and raw.size >= _SMALLEST_COMPRESSED:
        codec, plain = (Codec.PLANES, np.ascontiguousarray(raw.T)) if tag in _PLANAR else (Codec.ZSTD, raw)
        payload = _compressor(_LEVELS.get(tag, _LEVEL)).compress(plain.reshape(-1).data)
        if len(payload) < raw.size:
            return Encoded(codec, payload)
    return Encoded(Codec.RAW, raw.reshape(-1).data)


def _compressor(level: int) -> zstandard.ZstdCompressor:
    """Kept for each thread, since making one costs more than compressing a small section."""
    compressors: dict[int, zstandard.ZstdCompressor] = _local.__dict__.setdefault("compressors", {})
    if level not in compressors:
        compressors[level] = zstandard.ZstdCompressor(level=level)
    return compressors[level]
