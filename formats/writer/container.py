"""Assembles sections into a .rig file."""

from collections.abc import Mapping

from ..arrays import Array
from ..background import in_background
from ..census import Census
from ..digests import sha256_of
from ..layout import ALIGNMENT, CHECKSUM, ENTRY, HEADER, LEVELS_TAG, MAGIC, REQUIRED, SECTIONS
from ..model import Model
from .census import take_census
from .codecs.exact import Encoded, encode_exactly
from .sections import optional_arrays, section_arrays


def write_artifact(
    model: Model,
    *,
    census: Census | None = None,
    encoded: Mapping[str, Encoded] | None = None,
    external_images: bool = False,
) -> bytes:
    """Return the artifact's bytes. Nothing is checked here: that is the reader's job.

    `encoded` holds ready payloads by section tag, each of which must decode to exactly what the model holds.
    Where it is given, size matters more than time for the other sections too.
    """
    arrays = section_arrays(model, census or take_census(model))
    if external_images:
        arrays.pop("IMGS", None)
    arrays |= optional_arrays(model)
    name = model.format.name.encode().ljust(16, b"\0")
    decoded_bytes = sum(rows.nbytes for rows in arrays.values())
    content_id = in_background(lambda: _content_id(name, arrays), decoded_bytes)
    entries: list[bytes] = []
    payloads: list[bytes | memoryview] = []
    offset = HEADER.size + ENTRY.size * len(arrays)
    for tag, rows in arrays.items():
        codec, payload = _payload(tag, arrays, encoded)
        flags = REQUIRED if tag in SECTIONS else 0
        entries.append(ENTRY.pack(tag.encode(), codec, flags, offset, len(payload), rows.nbytes))
        padding = bytes(-len(payload) % ALIGNMENT)
        payloads += payload, padding
        offset += len(payload) + len(padding)
    header = HEADER.pack(MAGIC, b"", name, model.format.number, len(arrays), offset, decoded_bytes, content_id())
    covered = [header[CHECKSUM.stop :], *entries, *payloads]
    return b"".join([MAGIC, sha256_of([MAGIC, *covered]), *covered])


def _payload(tag: str, arrays: Mapping[str, Array], encoded: Mapping[str, Encoded] | None) -> Encoded:
    if encoded is not None and tag in encoded:
        return encoded[tag]
    if encoded is None or tag == "IMGS" or not (tag in SECTIONS or tag == LEVELS_TAG):
        return encode_exactly(tag, arrays[tag])
    from .codecs.tables import encode_smallest

    return encode_smallest(tag, arrays)


def _content_id(name: bytes, arrays: Mapping[str, Array]) -> bytes:
    covered: list[bytes | memoryview] = [name]
    for tag, rows in arrays.items():
        # META holds the hash of each image and optional section, so a reader without them finds the same id.
        if tag in SECTIONS and tag != "IMGS":
            covered += tag.encode() + rows.nbytes.to_bytes(4, "little"), rows.data
    return sha256_of(covered)
