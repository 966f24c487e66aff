"""Entries that are not in the manifest yet, or no longer, so that a killed build loses no work and leaves no orphan.

Each process appends to a file of its own, before it changes anything. A build that finishes removes them all.
"""

import contextlib
import os
from collections.abc import Iterable

import msgspec

from ...formats.manifest import Entry, sound_entries

_PREFIX = "journal.1-"


def append(work_folder: str, token: str, entries: Iterable[Entry]) -> None:
    # The line end comes first, so that a line cut off by a full disk spoils no other.
    lines = b"".join(b"\n" + msgspec.json.encode(entry) for entry in entries)
    if lines:
        with open(os.path.join(work_folder, f"{_PREFIX}{token}-{os.getpid()}"), "ab") as file:
            file.write(lines)


def read(work_folder: str) -> list[Entry]:
    """Oldest first. Whatever does not decode is passed over."""
    entries = []
    for journal in sorted(_journals(work_folder), key=lambda journal: journal.stat().st_mtime_ns):
        with contextlib.suppress(OSError), open(journal.path, "rb") as file:
            entries += sound_entries(file.read())
    return entries


def clear(work_folder: str) -> None:
    for journal in _journals(work_folder):
        os.unlink(journal.path)


def _journals(work_folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(work_folder) as listing:
        return [item for item in listing if item.name.startswith(_PREFIX) and item.is_file(follow_symlinks=False)]
