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


@cache
def codes_by_area() -> dict[str, dict[str, CodeEntry]]:
    """Each file's entries, under the file's name."""
    return {
        path.stem: msgspec.toml.decode(path.read_bytes(), type=dict[str, CodeEntry])
        for path in sorted(Path(__file__).parent.glob("*.toml"))
    }


@cache
def catalogue() -> dict[str, CodeEntry]:
    return {code: entry for entries in codes_by_area().values() for code, entry in entries.items()}
