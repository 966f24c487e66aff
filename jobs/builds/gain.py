"""What a build gained: the bytes that went in and came out, and the worst errors."""

import os
from collections.abc import Iterable

from ...formats.layout import IMAGE_FOLDER
from ...formats.manifest import Entry
from ...formats.names import on_disk
from ...formats.results import Gain
from ..files.discovery import FoundFile
from ..files.hashes import signature

_CAUSES = {"MESH_SIMPLIFIED": "simplifying"}  # Any other finding with a distance is a repair.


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
    return Gain(
        source_bytes=sum(entry.content.size for entry in entries if entry.content) + _bytes_of(external.values()),
        artifact_bytes=sum(entry.file_bytes or 0 for entry in entries),
        glb_bytes=sum(entry.glb.file_bytes for entry in entries if entry.glb),
        image_bytes=_bytes_of(images),
        worst_errors=_worst_errors(entries),
    )


def _bytes_of(paths: Iterable[str]) -> int:
    return sum(found[0] for path in paths if (found := signature(on_disk(path))))


def _worst_errors(entries: list[Entry]) -> dict[str, tuple[float, str]]:
    worst: dict[str, tuple[float, str]] = {}
    for entry in entries:
        errors = [("rounding", entry.measured_error), ("rounding", entry.glb.measured_error if entry.glb else None)]
        errors += [(_CAUSES.get(finding.code, "repairs"), finding.distance) for finding in entry.findings]
        for cause, metres in errors:
            if metres and (cause not in worst or metres > worst[cause][0]):
                worst[cause] = metres, entry.source
    return worst
