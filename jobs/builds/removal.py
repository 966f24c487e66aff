"""Removes what earlier builds published. A file goes only if it has the very bytes that a build recorded for it."""

import contextlib
import os
import unicodedata
from collections.abc import Collection, Iterable

from ...formats.findings import Finding, info, warning
from ...formats.layout import IMAGE_FOLDER
from ...formats.manifest import Entry, glb_beside
from ...formats.names import on_disk
from ...formats.text import counted
from ...reports.output.sizes import listing
from ..files.discovery import is_inside
from ..files.glb_places import Inputs
from ..files.hashes import FileHashes, signature
from ..files.ownership import is_built_glb
from .lock import FolderLock


def folded(name: str) -> str:
    """Equal for names that Windows or macOS take for one file."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFD", name).casefold()


def stays_inside(output: str, name: str) -> bool:
    """Whether no link on the way to the file leads out of `output`, which is absolute with links resolved."""
    folder = os.path.dirname(name)
    return not folder or is_inside(os.path.realpath(os.path.join(output, folder)), output)


class Remover:
    def __init__(self, output: str, lock: FolderLock) -> None:
        self._output, self._lock = output, lock
        self._removed: list[str] = []
        self._removed_glbs: list[str] = []
        self._left: list[str] = []

    def remove_artifacts(self, names: Collection[str], earlier: Iterable[Entry], kept: Iterable[Entry]) -> None:
        if not names:
            return
        recorded: dict[str | None, list[str | None]] = {}
        for entry in earlier:
            recorded.setdefault(entry.artifact, []).append(entry.sha256)
        twins = {folded(entry.artifact): entry.artifact for entry in kept if entry.artifact}
        for name in names:
            found, twin = signature(self._path(name)), twins.get(folded(name))
            if found is None or (twin and found == signature(self._path(twin))):
                continue  # No file, or one that is kept under another spelling.
            (self._removed if self._remove(name, recorded.get(name, ())) else self._left).append(name)

    def remove_glbs(self, earlier: Iterable[Entry], kept: Iterable[Entry], inputs: Inputs) -> None:
        recorded: dict[str, list[str]] = {}
        for entry in earlier:
            if entry.glb and entry.glb_name:
                recorded.setdefault(entry.glb_name, []).append(entry.glb.sha256)
        twins = {folded(entry.glb_name): entry.glb_name for entry in kept if entry.glb_name} if recorded else {}
        for name, hashes in recorded.items():
            found, twin = signature(self._path(name)), twins.get(folded(name))
            if found is None or (twin and found == signature(self._path(twin))) or self._path(name) in inputs:
                continue
            (self._removed_glbs if self._remove(name, hashes) else self._left).append(name)

    def note_unlisted_glbs(self, published: Iterable[Entry], inputs: Inputs) -> None:
        """Those of an earlier build whose record is lost. Beside a new artifact, one would pass for as new."""
        names = (glb_beside(entry.artifact) for entry in published if entry.artifact and not entry.glb)
        self._left += [name for name in names if is_built_glb(self._path(name)) and self._path(name) not in inputs]

    def remove_images(self, earlier: Iterable[Entry], kept: Iterable[Entry]) -> None:
        unused = {name for entry in earlier for name in entry.images}
        for name in unused.difference(*(entry.images for entry in kept if entry.images)):
            self._remove(f"{IMAGE_FOLDER}/{name}", [name.partition(".")[0]])

    def findings(self) -> list[Finding]:
        found = []
        if names := sorted(self._removed):
            message = f"removed {counted(len(names), 'artifact')} of sources that are gone, moved, excluded or refused"
            found.append(info("ARTIFACT_REMOVED", "", f"{message}: {listing(names)}", "", count=len(names)))
        if names := sorted(self._removed_glbs):
            message = f"removed {counted(len(names), 'GLB')} that the build no longer gives: {listing(names)}"
            found.append(info("ARTIFACT_REMOVED", "", message, "", count=len(names)))
        if names := sorted(set(self._left)):
            message = f"left {counted(len(names), 'file')} that no source gives and rigc has no record of writing"
            hint = "Delete what you do not need. No build will update or remove it."
            found.append(warning("ARTIFACT_NOT_REMOVED", "", f"{message}: {listing(names)}", hint, count=len(names)))
        return found

    def _path(self, name: str) -> str:
        return on_disk(os.path.join(self._output, name))

    def _remove(self, name: str, hashes: Iterable[str | None]) -> bool:
        """Remove the file if it has one of the hashes, then the folders that this leaves empty."""
        path = self._path(name)
        name = os.path.relpath(path, self._output)
        if os.path.islink(path) or not stays_inside(self._output, name):
            return False
        afresh = FileHashes()  # No remembered hash is good enough to delete by.
        if not any(sha256 and afresh.matches(path, sha256) for sha256 in hashes):
            return False
        self._lock.check()
        os.unlink(path)
        with contextlib.suppress(OSError):
            while name := os.path.dirname(name):
                os.rmdir(os.path.join(self._output, name))
        return True
