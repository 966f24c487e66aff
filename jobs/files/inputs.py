"""Reads a model and its external files, each once, with the hashes of the bytes that the compiler will get."""

import contextlib
import hashlib
import os

from ...compiler.files import FileProblem, FolderFiles, external_paths, read_source
from ...formats.manifest import Content, Unreadable
from .hashes import Hashed, Known, Signature, settled_signature, signature


def locate_external(model: str, name: str, root: str, asset_root: str | None) -> str | None:
    """Where a file that `model` names is or would be; None if that is outside both `root` and `asset_root`."""
    files = _files_with(model, name, root, asset_root)
    return None if files is None else str(files.locate(name))


def read_external(model: str, name: str, root: str, asset_root: str | None) -> bytes:
    """Raises FileProblem."""
    files = _files_with(model, name, root, asset_root) or FolderFiles(os.path.dirname(model), root)
    return files(name)


def _files_with(model: str, name: str, *roots: str | None) -> FolderFiles | None:
    for root in filter(None, roots):
        files = FolderFiles(os.path.dirname(model), root)
        with contextlib.suppress(FileProblem):
            files.locate(name)
            return files
    return None


class InputReader:
    def __init__(self, asset_root: str | None) -> None:
        self.asset_root = asset_root
        self.blobs: dict[str, bytes] = {}  # By SHA-256.
        self.known: Known = {}

    def read(self, model: str, root: str, hashed: Hashed | None = None) -> Content:
        """Raises FileProblem if the model itself cannot be read. Trouble with its files is recorded for the job.

        `hashed` spares hashing the model again, if it has had that signature from then until it has been read.
        """
        before = settled_signature(model)
        data = read_source(model)
        sha256 = self._keep(model, before, data, hashed[1] if hashed and hashed[0] == signature(model) else None)
        files, unreadable = {}, {}
        for name in sorted(external_paths(data)):
            path = os.path.join(os.path.dirname(model), name)
            allowed = _files_with(model, name, root, self.asset_root)
            before = settled_signature(path) if allowed else None
            try:
                blob = allowed(name) if allowed else read_external(model, name, root, self.asset_root)
                files[name] = self._keep(path, before, blob)
            except FileProblem as problem:
                unreadable[name] = Unreadable(problem.code, problem.message)
        return Content(sha256=sha256, size=len(data), files=files, unreadable=unreadable)

    def _keep(self, path: str, before: Signature | None, data: bytes, sha256: str | None = None) -> str:
        sha256 = sha256 or hashlib.sha256(data).hexdigest()
        self.blobs[sha256] = data
        if before:
            self.known[os.fsencode(path)] = before, sha256
        return sha256
