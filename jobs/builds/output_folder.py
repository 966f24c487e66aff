"""An output folder during a build: its lock, its manifest and its journal.

The manifest never lists an artifact that is about to change. Entries move to the journal first and come back when
their artifacts are in place, so at every moment the manifest is true of the folder.
"""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator

from ...formats import manifest
from ...formats.errors import OptionError
from ...formats.findings import Finding, warning
from ...formats.manifest import MANIFEST_FAMILY, MANIFEST_FORMAT, MANIFEST_NAME, Entry, ManifestError
from ...formats.names import composed, on_disk
from ..files.atomic import write_atomically
from ..files.glb_places import Inputs
from ..files.hashes import WORK_FOLDER
from . import journal
from .lock import FolderLock
from .removal import Remover, folded
from .stale import Freshness

_DAMAGED_MANIFEST = "damaged-manifest.json"


@contextlib.contextmanager
def open_output(output: str, on_wait: Callable[[], None] | None = None) -> Iterator["OutputFolder"]:
    work = os.path.join(output, WORK_FOLDER)
    if os.path.lexists(output) and not os.path.isdir(output):
        raise OptionError(f"the output {output} is not a folder")
    if os.path.islink(work):
        raise OptionError(f"{work} is a link, and rigc writes only inside the output folder; remove it")
    if not os.path.isdir(work):
        if (data := _manifest_bytes(output)) and MANIFEST_FAMILY.encode() not in data:
            raise _anothers(output)
        os.makedirs(work, exist_ok=True)
        with contextlib.suppress(FileExistsError), open(os.path.join(work, ".gitignore"), "x") as file:
            file.write("*\n")
    with FolderLock(work, on_wait) as lock:
        yield OutputFolder(output, lock)


class OutputFolder:
    def __init__(self, output: str, lock: FolderLock) -> None:
        self.path = os.path.realpath(output)
        self.work = os.path.join(self.path, WORK_FOLDER)
        self.lock = lock
        self.freshness = Freshness(self.path)
        self.findings: list[Finding] = []
        self._remover = Remover(self.path, lock)
        self._listed = self._read_manifest(output)  # None while the folder has no sound manifest.
        self._journalled = journal.read(self.work)
        self.entries = self._recover(self._listed or [])

    def recorded_names(self) -> set[str]:
        """Those, composed, under which a build has put an artifact or a GLB. What is there now may be replaced."""
        entries = (*(self._listed or ()), *self._journalled)
        return {composed(name) for entry in entries for name in (entry.artifact, entry.glb_name) if name}

    def spelling(self, name: str) -> str:
        """The Unicode form in which the folder has this name."""
        return on_disk(f"{self.path}/{name}")[len(self.path) + 1 :]

    def begin(self, kept: list[Entry], rebuilt: set[str], inputs: Inputs) -> None:
        """Leave only `kept` in the manifest, and remove every other artifact but those about to be `rebuilt`."""
        names = {entry.artifact for entry in kept}
        leaving = [entry for entry in self._listed or [] if entry.artifact and entry.artifact not in names]
        journal.append(self.work, self.lock.token, leaving)
        self._journalled += leaving
        self.write_manifest(kept)
        gone = {entry.artifact for entry in self._journalled if entry.artifact} - names
        gone = {name for name in gone if self.spelling(name) not in rebuilt}
        # The GLB goes first: without its artifact, it could be taken for a source.
        self._remover.remove_glbs([entry for entry in self._journalled if entry.artifact in gone], kept, inputs)
        self._remover.remove_artifacts(gone, self._journalled, kept)

    def finish(self, entries: list[Entry], refused: Iterable[str], inputs: Inputs) -> None:
        kept = {entry.artifact for entry in self._listed or ()}
        self.write_manifest(entries)
        self._remover.remove_glbs(self._journalled, entries, inputs)
        self._remover.note_unlisted_glbs((entry for entry in entries if entry.artifact not in kept), inputs)
        self._remover.remove_artifacts(set(refused), self._journalled, entries)
        self._remover.remove_images(self._journalled, entries)
        self.findings += self._remover.findings()
        journal.clear(self.work)

    def write_manifest(self, entries: list[Entry]) -> None:
        self.lock.check()
        entries = sorted(entries, key=lambda entry: (entry.source, entry.root))
        if entries != self._listed:
            path = os.path.join(self.path, MANIFEST_NAME)
            write_atomically(path, manifest.encode_manifest(entries), self.lock.staging)
            self._listed = entries

    def _read_manifest(self, shown: str) -> list[Entry] | None:
        data = _manifest_bytes(self.path)
        if data is None:
            return None
        try:
            return list(manifest.decode_manifest(data).assets)
        except ManifestError as problem:
            tag = manifest.format_tag(data) or ""
            if tag.startswith(MANIFEST_FAMILY) and tag != MANIFEST_FORMAT:
                raise OptionError(f"{shown}: {problem}; use another output folder") from None
            if tag is not None and MANIFEST_FAMILY.encode() not in data and b'"' in data:  # Sound JSON with content.
                raise _anothers(shown) from None
            write_atomically(os.path.join(self.work, _DAMAGED_MANIFEST), data, self.lock.staging)
            journal.append(self.work, self.lock.token, manifest.sound_entries(data))
            hint = f"Nothing to do. The damaged file is kept as {os.path.join(shown, WORK_FOLDER, _DAMAGED_MANIFEST)}."
            self.findings.append(warning("MANIFEST_REBUILT", "", f"{problem}; it was written anew", hint))
            return None

    def _recover(self, listed: list[Entry]) -> list[Entry]:
        """Add what an interrupted build had published, or had not got round to replacing."""
        entries = list(listed)
        taken = {folded(manifest.artifact_name(entry.source)) for entry in listed} if self._journalled else set()
        for entry in reversed(self._journalled):
            if entry.artifact and folded(entry.artifact) not in taken and not self.freshness.artifact_change(entry):
                taken.add(folded(entry.artifact))
                entries.append(entry)
        return entries


def _anothers(output: str) -> OptionError:
    return OptionError(f"{os.path.join(output, MANIFEST_NAME)} is another tool's; choose another output folder")


def _manifest_bytes(output: str) -> bytes | None:
    path = os.path.join(output, MANIFEST_NAME)
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()
