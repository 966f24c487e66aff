"""Turns a section's payload back into its rows."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ...arrays import Array
from ...errors import ArtifactError
from ...layout import COMPACT_CODECS, SECTIONS, Codec, Row
from ..container import Entry
from .frames import inflate

if TYPE_CHECKING:
    from .compact import CompactDecoder


class SectionDecoder:
    """For one artifact. `earlier` holds the sections decoded so far, from which the compact codecs predict."""

    def __init__(self, earlier: Mapping[str, Array]) -> None:
        self._earlier = earlier
        self._compact: CompactDecoder | None = None

    def decode(self, tag: str, entry: Entry) -> Array:
        """Return (rows, width). The caller has checked the decoded size."""
        if entry.codec not in COMPACT_CODECS:
            return decode_plain(tag, entry, SECTIONS[tag])
        if self._compact is None:
            from .compact import CompactDecoder

            self._compact = CompactDecoder(self._earlier)
        return self._compact.decode(tag, entry)


def decode_plain(tag: str, entry: Entry, row: Row) -> Array:
    if entry.codec == Codec.RAW:
        if len(entry.payload) != entry.decoded_bytes:
            raise ArtifactError("ARTIFACT_MALFORMED", f"section {tag} is stored raw with two different sizes")
        plain: Any = bytes(entry.payload)
    elif entry.codec == Codec.ZSTD:
        plain = inflate(tag, entry.payload, entry.decoded_bytes)
    elif entry.codec == Codec.PLANES:
        planes = np.frombuffer(inflate(tag, entry.payload, entry.decoded_bytes), np.uint8).reshape(row.size, -1)
        plain = planes.T.copy()
    else:
        raise ArtifactError("ARTIFACT_CODEC_UNKNOWN", f"section {tag} uses codec {entry.codec}, unknown to this reader")
    return np.ndarray((entry.decoded_bytes // row.size, row.width), row.dtype, plain)
