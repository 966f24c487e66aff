"""The finding record: what is wrong, where, and what to do about it."""

from collections.abc import Iterable
from enum import StrEnum

import msgspec


class Severity(StrEnum):
    """An error refuses a source or fails a command. A warning and a note do not."""

    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    """What is wrong, where, and what to do about it. `rigc explain CODE` describes each code."""

    code: str
    severity: Severity
    pointer: str  # JSON pointer into the source; "" is the whole file.
    message: str
    hint: str
    count: int = 1  # How many elements at this place have the fault.
    name: str = ""  # The culprit's name (mesh, skin, joint, clip), which outlives a re-export as a pointer does not.
    distance: float | None = None  # Metres that a repair or a fault moves a vertex.
    figure: float | None = None  # The measure that is over its budget.


def error(code: str, pointer: str, message: str, hint: str, *, count: int = 1, name: str = "") -> Finding:
    return Finding(code, Severity.ERROR, pointer, message, hint, int(count), name)


def warning(code: str, pointer: str, message: str, hint: str, *, count: int = 1, name: str = "") -> Finding:
    return Finding(code, Severity.WARNING, pointer, message, hint, int(count), name)


def info(code: str, pointer: str, message: str, hint: str, *, count: int = 1, name: str = "") -> Finding:
    return Finding(code, Severity.INFO, pointer, message, hint, int(count), name)


def has_error(findings: Iterable[Finding]) -> bool:
    return any(finding.severity is Severity.ERROR for finding in findings)
