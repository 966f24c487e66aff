"""What a build gained: the bytes that went in and came out, and the worst errors."""

import os
from collections.abc import Iterable

from ...formats.layout import IMAGE_FOLDER
from ...formats.manifest import Entry
from ...formats.names import on_disk
from ...formats.results import Gain
from ..files.discovery import FoundFile
from ..files.hashes import signature


def gain_of(built: Iterable[tuple[FoundFile, Entry]], output: str) -> Gain | None:
    """Over the sources that have an artifact; None without any. A file that several of them share counts once."""
    built = [(source, entry) for source, entry in built if entry.artifact]
    if not built:
        return None
    entries = [entry for _, entry in built]
    external = {
        sha256: os.path.join(os.path.dirname(source.location), name)
        for source, entry in built
        if entry.content
        for name, sha256 in entry.content.files.items()
    }
    images = {os.path.join(output, IMAGE_FOLDER, name) for entry in entries for name in entry.images}
    glbs = [entry.glb for entry in entries if entry.glb]
    moves = [finding for entry in entries for finding in entry.findings if finding.distance]
    return Gain(
        source_bytes=sum(entry.content.size for entry in entries if entry.content) + _bytes_of(external.values()),
        artifact_bytes=sum(entry.file_bytes or 0 for entry in entries),
        glb_bytes=sum(glb.file_bytes for glb in glbs),
        image_bytes=_bytes_of(images),
        rounding=_largest([*(entry.measured_error for entry in entries), *(glb.measured_error for glb in glbs)]),
        simplifying=_largest(move.distance for move in moves if move.code == "MESH_SIMPLIFIED"),
        repairs=_largest(move.distance for move in moves if move.code != "MESH_SIMPLIFIED"),
    )


def _bytes_of(paths: Iterable[str]) -> int:
    return sum(found[0] for path in paths if (found := signature(on_disk(path))))


def _largest(distances: Iterable[float | None]) -> float:
    return max(filter(None, distances), default=0.0)
