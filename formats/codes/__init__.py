"""The catalogue of finding codes, read from the TOML files beside this one."""

from functools import cache
from pathlib import Path

import msgspec

from ..findings import Severity


class CodeEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    severity: Severity  # The usual one.
    summary: str
    why: str
    fix: str


_FOLDER = Path(__file__).parent


@cache
def _area(name: str) -> dict[str, CodeEntry]:
    return msgspec.toml.decode((_FOLDER / f"{name}.toml").read_bytes(), type=dict[str, CodeEntry])


@cache
def codes_by_area() -> dict[str, dict[str, CodeEntry]]:
    """Each file's entries, under the file's name."""
    return {path.stem: _area(path.stem) for path in sorted(_FOLDER.glob("*.toml"))}


def entry_of(code: str) -> CodeEntry:
    """A compile mostly asks for a code of glTF, and then reads no other file."""
    return _area("gltf").get(code) or catalogue()[code]


@cache
def catalogue() -> dict[str, CodeEntry]:
    return {code: entry for entries in codes_by_area().values() for code, entry in entries.items()}
