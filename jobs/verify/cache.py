"""Remembers which artifacts of an output folder have passed verification. Losing it costs only time."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from ...compiler.files import FileProblem
from ...formats.findings import Finding
from ...formats.manifest import Entry
from ..files.atomic import write_atomically
from ..files.hashes import WORK_FOLDER
from ..files.inputs import InputReader
from ..single.fingerprint import compiler_fingerprint

_FILE_NAME = "verified.json"
_KEPT_PER_ARTIFACT = 4  # Such as a pass with frames, one without, and one with more clips.


class Pass(msgspec.Struct, frozen=True):
    key: str
    findings: tuple[Finding, ...]
    details: dict[str, Any]


@functools.cache
def _verifier_build() -> str:
    """A pass is worth only as much as the code that gave it: the verifier, the reader and the player."""
    digest = hashlib.sha256(compiler_fingerprint().encode())
    for path in sorted((Path(__file__).parents[2] / "verifier").rglob("*")):
        if path.suffix in (".py", ".wgsl"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def hash_clips(paths: Sequence[str], asset_root: str | None) -> list[object] | None:
    """What `pass_key` needs to know of the files of `--clips`. None if one cannot be read."""
    try:
        return [(os.path.basename(path), InputReader(asset_root).read(path, os.path.dirname(path))) for path in paths]
    except FileProblem:
        return None


def pass_key(entry: Entry, clips: list[object], adapter: str | None) -> str:
    """For an entry that is known to describe the files on disk. `adapter` is None if no frames are drawn."""
    parts = (
        entry.content_id,
        entry.sha256,
        entry.glb,
        entry.content,
        entry.options,
        entry.further_inputs,
        clips,
        adapter,
        _verifier_build(),
    )
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


class PassCache:
    def __init__(self, output: str) -> None:
        self._path = os.path.join(output, WORK_FOLDER, _FILE_NAME)
        self._passes: dict[str, list[Pass]] = {}  # By artifact, newest first.
        self._changed = False
        if os.path.isfile(self._path):
            with contextlib.suppress(OSError, ValueError, RecursionError):
                self._passes = msgspec.json.decode(Path(self._path).read_bytes(), type=dict[str, list[Pass]])

    def get(self, artifact: str, key: str) -> Pass | None:
        return next((known for known in self._passes.get(artifact, ()) if known.key == key), None)

    def put(self, artifact: str, new: Pass) -> None:
        others = [known for known in self._passes.get(artifact, ()) if known.key != new.key]
        self._passes[artifact], self._changed = [new, *others][:_KEPT_PER_ARTIFACT], True

    def forget(self, artifact: str) -> None:
        self._changed |= self._passes.pop(artifact, None) is not None

    def save(self) -> None:
        """Nothing is kept in a work folder that cannot be written, or that is a link to elsewhere."""
        if self._changed and not os.path.islink(os.path.dirname(self._path)):
            output = os.path.dirname(os.path.dirname(self._path))
            present = {
                name: known for name, known in self._passes.items() if os.path.exists(os.path.join(output, name))
            }
            with contextlib.suppress(OSError, UnicodeEncodeError):
                write_atomically(self._path, msgspec.json.encode(present))
