"""Turns a section's payload back into its rows."""

import threading
from collections.abc import Mapping

import numpy as np
import zstandard

from ..arrays import Array
from ..errors import ArtifactError
from ..layout import SECTIONS, Codec
from .container import Entry
from .faults import require

_local = threading.local()


def decode_section(tag: str, entry: Entry, earlier: Mapping[str, Array]) -> Array:
    """Return (rows, width). The caller has checked the decoded size; `earlier` holds the sections decoded so far."""
    row = SECTIONS[tag]
    if entry.codec == Codec.RAW:
        require(len(entry.payload) == entry.decoded_bytes, f"section {tag} is stored raw with two different sizes")
        flat = np.frombuffer(bytes(entry.payload), row.dtype)
    elif entry.codec == Codec.ZSTD:
        flat = np.frombuffer(inflate(tag, entry.payload, entry.decoded_bytes), row.dtype)
    elif entry.codec == Codec.PLANES:
        planes = np.frombuffer(inflate(tag, entry.payload, entry.decoded_bytes), np.uint8).reshape(row.size, -1)
        flat = np.ascontiguousarray(planes.T).reshape(-1).view(row.dtype)
    else:
        raise ArtifactError("ARTIFACT_CODEC_UNKNOWN", f"section {tag} uses codec {entry.codec}, unknown to this reader")
    return flat.reshape(-1, row.width)


def inflate(tag: str, frame: memoryview, size: int) -> bytes:
    """Decompress exactly one zstd frame, whose header must declare `size` bytes."""
    if not hasattr(_local, "decompressor"):
        _local.decompressor = zstandard.ZstdDecompressor()
    try:
        require(zstandard.frame_content_size(frame) == size, f"the zstd frame of section {tag} declares a wrong size")
        plain: bytes = _local.decompressor.decompress(frame, allow_extra_data=False)
    except zstandard.ZstdError as error:
        raise ArtifactError("ARTIFACT_MALFORMED", f"section {tag} does not decompress: {error}") from None
    return plain
