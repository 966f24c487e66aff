"""Tells whether a manifest entry still describes the files on disk."""

import os
from collections.abc import Iterable

from ...compiler.files import FileProblem
from ...formats.layout import IMAGE_FOLDER
from ...formats.manifest import Content, Entry, StrPath, Unreadable, glb_beside, resolve
from ...formats.names import on_disk
from ..files.hashes import FileHashes
from ..files.inputs import locate_external, read_external
from ..files.line_ends import ONLY_LINE_ENDS, differs_in_line_ends


class Freshness:
    """Checks entries of one output folder. Reads only files whose status has changed since the build; writes none."""

    def __init__(self, output: StrPath) -> None:
        self.output = os.path.realpath(output)
        self.hashes = FileHashes(self.output)
        self._resolved: dict[str, str] = {}

    def source_change(self, entry: Entry, root: StrPath | None = None) -> str | None:
        """What has changed among the entry's inputs, in words, or None. `root` is the source folder if it has moved."""
        if entry.content is None:
            return "the last build did not finish this file"
        root = self.resolve(entry.root) if root is None else os.path.realpath(root)
        asset_root = None if entry.asset_root is None else self.resolve(entry.asset_root)
        change = self._model_change(_under(root, entry.source), "the source", entry.content, root, asset_root)
        for clip in (*entry.clips, *entry.add_clips, *entry.lent_clips):
            path = self.resolve(clip.path)
            label = f"the clips file {os.path.basename(path)}"
            change = change or self._model_change(path, label, clip, os.path.dirname(path), asset_root)
        for body in entry.bodies:
            path = self.resolve(body.path)
            folder = os.path.dirname(path) if body.root is None else self.resolve(body.root)
            change = change or self._model_change(path, f"its body {body.name}", body, folder, asset_root)
        return change

    def artifact_change(self, entry: Entry) -> str | None:
        """How the artifact, its GLB or an external image differs from what was published, in words, or None."""
        if entry.artifact is None or entry.sha256 is None:
            return None
        path = _under(self.output, entry.artifact)
        if not self.hashes.matches(path, entry.sha256, entry.file_bytes):
            return _describe("the artifact", path)
        if not self.has_glb(entry):
            return _describe("its GLB", _under(self.output, glb_beside(entry.artifact)))
        for name in entry.images:
            path = os.path.join(self.output, IMAGE_FOLDER, name)
            if not self.hashes.matches(path, name.partition(".")[0]):
                return _describe(f"its image {name}", path)
        return None

    def has_glb(self, entry: Entry) -> bool:
        """Whether the entry's GLB, if it lists one, is as it was published."""
        if not (entry.glb and entry.glb_name):
            return True
        return self.hashes.matches(_under(self.output, entry.glb_name), entry.glb.sha256, entry.glb.file_bytes)

    def prefetch(self, entries: Iterable[tuple[Entry, str]]) -> None:
        """Hash, side by side, the sources and artifacts that checking each (entry, source folder) would read."""
        files: list[tuple[str, int | None]] = []
        for entry, root in entries:
            if entry.content:
                files.append((_under(root, entry.source), entry.content.size))
            if entry.artifact:
                files.append((_under(self.output, entry.artifact), entry.file_bytes))
            if entry.artifact and entry.glb:
                files.append((_under(self.output, glb_beside(entry.artifact)), entry.glb.file_bytes))
        self.hashes.prefetch(files)

    def resolve(self, stored: str) -> str:
        if stored not in self._resolved:
            self._resolved[stored] = resolve(self.output, stored)
        return self._resolved[stored]

    def _model_change(self, model: str, label: str, content: Content, root: str, asset_root: str | None) -> str | None:
        if not self.hashes.matches(model, content.sha256, content.size):
            converted = differs_in_line_ends(model, content.sha256)
            return f"{label} has changed {ONLY_LINE_ENDS}" if converted else _describe(label, model)
        for name, sha256 in content.files.items():
            path = os.path.join(os.path.dirname(model), name)
            if self.hashes.remembered(path) == sha256:  # The very file that passed the fence when it was hashed.
                continue
            located = locate_external(model, name, root, asset_root)
            if located is None or not self.hashes.matches(path if os.path.exists(path) else located, sha256):
                return _describe(name, located or path)
        for name, unreadable in content.unreadable.items():
            if _problem(model, name, root, asset_root) != unreadable:
                return f"{name} has changed"
        return None


def _under(folder: str, name: str) -> str:
    """os.path.join for a relative name, at a quarter of its cost, which a build with nothing to do would notice."""
    return on_disk(f"{folder.rstrip(os.sep)}{os.sep}{name}")


def _describe(label: str, path: str) -> str:
    return f"{label} has changed" if os.path.exists(path) else f"{label} is missing"


def _problem(model: str, name: str, root: str, asset_root: str | None) -> Unreadable | None:
    try:
        read_external(model, name, root, asset_root)
    except FileProblem as problem:
        return Unreadable(problem.code, problem.message)
    return None
