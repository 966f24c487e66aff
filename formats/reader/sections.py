"""Hands out decoded sections, each only once its size is known to be the one that earlier tables call for."""

import hashlib
from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from ..digests import sha256_of
from ..errors import ArtifactError
from ..layout import LEVELS_TAG, SECTIONS, Codec, Row
from .codecs.payloads import SectionDecoder, decode_plain
from .container import Container
from .faults import require


class Sections:
    def __init__(self, container: Container) -> None:
        self._container = container
        self._decoded: dict[str, Array] = {}
        self._decoder = SectionDecoder(self._decoded)

    def __contains__(self, tag: str) -> bool:
        return tag in self._container.entries

    def row_count(self, tag: str, most: int) -> int:
        """The rows that the table declares, for a section whose length nothing else fixes."""
        rows = self._container.entries[tag].decoded_bytes // SECTIONS[tag].size if tag in self else 0
        require(rows <= most, f"section {tag} has {rows:,} rows; at most {most:,} are possible", "RESOURCE_LIMIT")
        return rows

    def take(self, tag: str, rows: int) -> Array:
        """Return the section as a read-only (rows, width) array. An empty section is absent from the file."""
        row, entry = SECTIONS[tag], self._container.entries.get(tag)
        if entry is None:
            if rows:
                raise ArtifactError("ARTIFACT_MALFORMED", f"section {tag} is missing")
            return np.zeros((0, row.width), row.dtype)
        if rows <= 0 or entry.decoded_bytes != rows * row.size:
            message = f"section {tag} has {entry.decoded_bytes:,} bytes where {rows * row.size:,} are called for"
            raise ArtifactError("ARTIFACT_MALFORMED", message)
        array = self._decoded[tag] = self._decoder.decode(tag, entry)
        array.setflags(write=False)
        return array

    def take_optional(self, hashes: Mapping[str, str]) -> dict[str, bytes]:
        """Those that META vouches for. One that is absent, unlisted or in a later codec is skipped."""
        found = {}
        for tag, digest in hashes.items():
            require(tag not in SECTIONS, f"META lists the required section {tag} as optional")
            entry = self._container.entries.get(tag)
            if entry and entry.codec in (Codec.RAW, Codec.ZSTD) and tag != LEVELS_TAG:
                found[tag] = self._vouched(tag, digest, Row("<u1", 1)).tobytes()
        return found

    def take_optional_words(self, tag: str, digest: str, most: int) -> Array | None:
        """A known optional section as read-only uint32; None if it is absent or in a later codec."""
        entry = self._container.entries.get(tag)
        if entry is None or entry.codec not in (Codec.RAW, Codec.ZSTD, Codec.PLANES):
            return None
        fits = 0 < entry.decoded_bytes <= 4 * most and entry.decoded_bytes % 4 == 0
        require(fits, f"section {tag} cannot have {entry.decoded_bytes:,} bytes")
        words = self._vouched(tag, digest, Row("<u4", 1)).reshape(-1)
        words.setflags(write=False)
        return words

    def _vouched(self, tag: str, digest: str, row: Row) -> Array:
        rows = decode_plain(tag, self._container.entries[tag], row)
        message = f"section {tag!r} does not have the hash that META gives it"
        require(hashlib.sha256(rows.data).hexdigest() == digest, message, "ARTIFACT_CONTENT_ID")
        return rows

    def check_content_id(self) -> None:
        """Call once every section that the content calls for has been taken."""
        covered: list[bytes | memoryview] = [self._container.format.name.encode().ljust(16, b"\0")]
        for tag in SECTIONS:
            if (rows := self._decoded.get(tag)) is not None:
                if tag != "IMGS":
                    covered += tag.encode() + rows.nbytes.to_bytes(4, "little"), rows.data
            elif tag in self:
                raise ArtifactError("ARTIFACT_MALFORMED", f"section {tag} is present, and nothing calls for it")
        require(sha256_of(covered) == self._container.content_id, "the content id is false", "ARTIFACT_CONTENT_ID")
