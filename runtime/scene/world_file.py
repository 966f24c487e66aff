"""Reads and checks the documents that hold a world: world files and checkpoints."""

import json
import os
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...formats.errors import RigcError
from ...formats.findings import Finding, Severity, error
from ...schemas import DocumentError, check_document, parse_document

WORLD_FORMAT = "rigc-world.1"
CHECKPOINT_FORMAT = "rigc-checkpoint.1"
MAX_WORLD_BYTES = 4 << 20  # Far below what other documents may have, since the schema checker is slow.
MOST_LOOKUP_FAULTS = 100  # Looking for the nearest name is slow, so a search gives up after this many.

Document = dict[str, Any]

_SCHEMAS = {WORLD_FORMAT: "world", CHECKPOINT_FORMAT: "checkpoint"}
_ERRORS_SHOWN = 10


class WorldError(RigcError):
    """A world, an edit of it or one of its instants was refused. `name` is its file, and `code` the first error's."""

    def __init__(self, name: str, *findings: Finding) -> None:
        super().__init__(name, *findings)
        self.name = name
        self.findings = findings
        self._errors = [finding for finding in findings if finding.severity is Severity.ERROR]
        self.code = self._errors[0].code

    def __str__(self) -> str:
        shown = [f"{each.code}: {each.message}. {each.hint}".rstrip() for each in self._errors[:_ERRORS_SHOWN]]
        rest = len(self._errors) - len(shown)
        return f"{self.name}: {' '.join(shown)}" + (f" And {rest:,} more." if rest else "")


def fault(code: str, keys: tuple[str, ...], message: str, hint: str = "") -> Finding:
    """An error at a key of the world. The second key, if there is one, names a model, a shape or a light."""
    pointer = "".join(f"/{key.replace('~', '~0')}" for key in keys)
    return error(code, pointer, f"{'.'.join(keys)}: {message}" if keys else message, hint, name="".join(keys[1:2]))


def read_world_file(path: str | os.PathLike[str]) -> Document:
    """A world file or a checkpoint, held to its schema. TOML if the name ends in .toml, else JSON."""
    name = os.fspath(path)
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # Opening a pipe would wait for ever.
            raise _invalid(name, "it is not a regular file")
        with open(path, "rb") as file:
            data = file.read(MAX_WORLD_BYTES + 1)
    except (OSError, ValueError) as problem:
        raise _invalid(name, f"it cannot be read: {getattr(problem, 'strerror', problem)}") from None
    return _checked(data, Path(path).suffix.lower() == ".toml", name)


def checked_world(keys: Mapping[str, Any], name: str) -> Document:
    """A plain copy of a world given as Python values, held to the schema. Tuples, arrays and paths are welcome."""
    try:
        text = json.dumps({"format": WORLD_FORMAT, **keys}, default=_plain)
    except (TypeError, ValueError, RecursionError) as problem:
        raise _invalid(name, str(problem)) from None
    document = _checked(text.encode(), False, name)
    if document["format"] != WORLD_FORMAT:
        raise _invalid(name, "this is a checkpoint, which is restored from its file")
    return document


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a world cannot hold a value of type {type(value).__name__}")


def _checked(data: bytes, is_toml: bool, name: str) -> Document:
    if len(data) > MAX_WORLD_BYTES:
        message = f"it is larger than {MAX_WORLD_BYTES >> 20} MiB"
        raise WorldError(name, fault("RESOURCE_LIMIT", (), message, "Use `grid` for many copies of a model."))
    try:
        document: Document = parse_document(data, "toml" if is_toml else "json", name)
        schema = _schema_for(document, name)
        check_document(document, schema, name)
    except DocumentError as problem:
        raise _invalid(name, *problem.problems) from None
    return document


def _schema_for(document: object, name: str) -> str:
    """Another version is refused first: its keys would otherwise be reported as misspellings."""
    stated = document.get("format") if isinstance(document, dict) else WORLD_FORMAT
    if not isinstance(stated, str):
        raise _invalid(name, f"it has no key 'format' with the value \"{WORLD_FORMAT}\", so it is not a world")
    if stated not in _SCHEMAS:
        message = f"{stated[:80]!r} is not a format that this release reads: it reads {' and '.join(_SCHEMAS)}"
        hint = "Check the spelling, or use the release of rigc that the file was written for."
        raise WorldError(name, fault("SCENE_VERSION", ("format",), message, hint))
    return _SCHEMAS[stated]


def _invalid(name: str, *problems: str) -> WorldError:
    return WorldError(name, *(fault("WORLD_INVALID", (), problem) for problem in problems))
