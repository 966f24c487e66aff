"""Assembles sections into a .rig file."""

import hashlib
from collections.abc import Mapping

from ..arrays import Array
from ..background import in_background
from ..census import Census
from ..layout import ALIGNMENT, CHECKSUM, ENTRY, HEADER, MAGIC, REQUIRED
from ..model import Model
from .census import take_census
from .codecs.exact import Encoded, encode_exactly
from .sections import section_arrays


def write_artifact(
    model: Model,
    *,
    census: Census | None = None,
    encoded: Mapping[str, Encoded] | None = None,
    external_images: bool = False,
) -> bytes:
    """Return the artifact's bytes. Nothing is checked here: that is the reader's job.

    `encoded` holds ready payloads by section tag, each of which must decode to exactly what the model holds.
    """
    arrays = section_arrays(model, census or take_census(model))
    if external_images:
        arrays.pop("IMGS", None)
    name = model.format.name.encode().ljust(16, b"\0")
    decoded_bytes = sum(rows.nbytes for rows in arrays.values())
    content_id = in_background(lambda: _content_id(name, arrays), decoded_bytes)
    entries: list[bytes] = []
    payloads: list[bytes | memoryview] = []
    offset = HEADER.size + ENTRY.size * len(arrays)
    for tag, rows in arrays.items():
        codec, payload = encoded[tag] if encoded and tag in encoded else encode_exactly(tag, rows)
        entries.append(ENTRY.pack(tag.encode(), codec, REQUIRED, offset, len(payload), rows.nbytes))
        padding = bytes(-len(payload) % ALIGNMENT)
        payloads += payload, padding
        offset += len(payload) + len(padding)
    header = HEADER.pack(MAGIC, b"", name, model.format.number, len(arrays), offset, decoded_bytes, content_id())
    covered = [header[CHECKSUM.stop :], *entries, *payloads]
    checksum = hashlib.sha256(MAGIC)
    for part in covered:
        checksum.update(part)
    return b"".join([MAGIC, checksum.digest(), *covered])


def _content_id(name: bytes, arrays: Mapping[str, Array]) -> bytes:
    content = hashlib.sha256(name)
    for tag, rows in arrays.items():
        if tag != "IMGS":  # META holds each image's hash, so the id is the same wherever the images are kept.
            content.update(tag.encode() + rows.nbytes.to_bytes(4, "little"))
            content.update(rows.data)
    return content.digest()
