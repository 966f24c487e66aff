"""Reads a model and its external files, each once, and hashes the very bytes that the compiler will get."""

import hashlib
import os
from pathlib import Path

from ..compiler.files import FileProblem, FolderFiles, external_paths, read_source
from ..formats.manifest import Content, Unreadable
from .hashes import Known, settled_signature


def locate_external(model: str, name: str, root: str, asset_root: str | None) -> Path:
    """Where a file that `model` names is. Raises FileProblem unless that is inside `root` or `asset_root`."""
    folder = Path(os.path.dirname(model))
    try:
        return FolderFiles(folder, Path(root)).locate(name)
    except FileProblem:
        if asset_root is None:
            raise
        return FolderFiles(folder, Path(asset_root)).locate(name)


def read_external(model: str, name: str, root: str, asset_root: str | None) -> bytes:
    files = FolderFiles(Path(os.path.dirname(model)), Path(root))
    try:
        files.locate(name)
    except FileProblem:
        if asset_root is not None:
            files = FolderFiles(Path(os.path.dirname(model)), Path(asset_root))
    return files(name)


class InputReader:
    def __init__(self, asset_root: str | None) -> None:
        self.asset_root = asset_root
        self.blobs: dict[str, bytes] = {}  # By SHA-256.
        self.known: Known = {}

    def read(self, model: str, root: str) -> Content:
        """Raises FileProblem if the model itself cannot be read. Trouble with its files is recorded for the job."""
        before = settled_signature(model)
        data = read_source(Path(model))
        sha256 = self._keep(model, before, data)
        files, unreadable = {}, {}
        for name in sorted(set(external_paths(data))):
            try:
                locate_external(model, name, root, self.asset_root)
                path = os.path.join(os.path.dirname(model), name)
                before = settled_signature(path)
                files[name] = self._keep(path, before, read_external(model, name, root, self.asset_root))
            except FileProblem as problem:
                unreadable[name] = Unreadable(problem.code, problem.message)
        return Content(sha256=sha256, size=len(data), files=files, unreadable=unreadable)

    def _keep(self, path: str, before: tuple[int, int, int, int] | None, data: bytes) -> str:
        sha256 = hashlib.sha256(data).hexdigest()
        self.blobs[sha256] = data
        if before:
            self.known[os.fsencode(path)] = before, sha256
        return sha256
