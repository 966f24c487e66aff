"""The header and the section table, checked before anything is decoded."""

from typing import NamedTuple

from ..digests import sha256_of
from ..errors import ArtifactError
from ..layout import ALIGNMENT, CHECKSUM, ENTRY, HEADER, MAGIC, MAX_SECTIONS, REQUIRED, SECTIONS
from ..limits import FORMATS, MAX_DECODED_BYTES, Format
from .faults import require


class Entry(NamedTuple):
    codec: int
    payload: memoryview
    decoded_bytes: int


class Container(NamedTuple):
    format: Format
    content_id: bytes
    entries: dict[str, Entry]  # Optional sections that this reader does not know are among them.


def open_container(data: bytes) -> Container:
    _check_magic(data)
    require(len(data) >= HEADER.size, f"the file ends after {len(data)} bytes, in its header", "ARTIFACT_TRUNCATED")
    _, checksum, name, number, count, file_bytes, decoded_bytes, content_id = HEADER.unpack_from(data)
    sizes = f"the file has {len(data):,} bytes and its header says {file_bytes:,}"
    require(len(data) >= file_bytes, f"{sizes}: it was cut short", "ARTIFACT_TRUNCATED")
    require(len(data) == file_bytes, f"{sizes}: something was appended")
    view = memoryview(data)
    actual = sha256_of([view[: CHECKSUM.start], view[CHECKSUM.stop :]])
    require(actual == checksum, "the checksum does not match: the file is damaged", "ARTIFACT_CHECKSUM")

    format_name = name.rstrip(b"\0").decode("ascii", "backslashreplace")
    known = next((each for each in FORMATS if (each.name, each.number) == (format_name, number)), None)
    if known is None:
        message = f"format {format_name!r} (number {number}) is not one of {', '.join(each.name for each in FORMATS)}"
        raise ArtifactError("ARTIFACT_FORMAT_UNKNOWN", message)
    require(
        decoded_bytes <= MAX_DECODED_BYTES,
        f"the sections decode to {decoded_bytes:,} bytes; the limit is {MAX_DECODED_BYTES:,}",
        "RESOURCE_LIMIT",
    )
    entries = _read_table(view, count)
    require(sum(entry.decoded_bytes for entry in entries.values()) == decoded_bytes, "the decoded sizes do not add up")
    return Container(known, content_id, entries)


def _check_magic(data: bytes) -> None:
    if data.startswith(MAGIC):
        return
    require(data, "the file is empty", "ARTIFACT_TRUNCATED")
    require(not MAGIC.startswith(data), f"the file ends after {len(data)} bytes, in its header", "ARTIFACT_TRUNCATED")
    if data.startswith(b"version https://git-lfs"):
        reason = "this is a Git LFS pointer, not the artifact: run `git lfs pull`"
    elif data.startswith(b"glTF"):
        reason = "this is a GLB file, not an artifact: compile it first"
    elif data[:64].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{"):
        reason = "this is JSON, not an artifact: if it is a .gltf file, compile it first"
    else:
        reason = "the file does not start as an artifact does"
    raise ArtifactError("ARTIFACT_MAGIC", reason)


def _read_table(view: memoryview, count: int) -> dict[str, Entry]:
    end = HEADER.size + count * ENTRY.size
    require(count <= MAX_SECTIONS and end <= len(view), f"a table of {count} sections does not fit")
    entries: dict[str, Entry] = {}
    for raw_tag, codec, flags, offset, stored, decoded in ENTRY.iter_unpack(view[HEADER.size : end]):
        tag = raw_tag.decode("ascii", "backslashreplace")
        if tag not in SECTIONS and flags & REQUIRED:
            raise ArtifactError("ARTIFACT_SECTION_UNKNOWN", f"section {tag!r} is required and unknown to this reader")
        if tag in entries or flags > REQUIRED:
            raise ArtifactError("ARTIFACT_MALFORMED", f"section {tag!r} is listed twice or has unknown flags")
        padded = offset + stored + -stored % ALIGNMENT
        if offset != end or padded > len(view) or any(view[offset + stored : padded]):
            raise ArtifactError("ARTIFACT_MALFORMED", f"section {tag!r} is not where it should be, or not zero-padded")
        entries[tag] = Entry(codec, view[offset : offset + stored], decoded)
        end = padded
    require(end == len(view), "there are bytes after the last section")
    return entries
