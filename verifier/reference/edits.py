"""Makes in the reference the edits that an artifact's options ask for, so that a wrong one shows as a difference."""

from collections.abc import Callable, Iterable
from typing import Any

from ...formats.records import Edit
from .errors import SourceError, reading
from .source import Source

_EDITS: dict[str, Callable[[Source, Any], Source]] = {}  # By option.


def apply_edits(source: Source, edits: Iterable[Edit]) -> Source:
    """Raises SourceError."""
    for edit in edits:
        if edit.option not in _EDITS:
            message = f"the artifact was made with the option {edit.option!r}, which this rigc does not know"
            raise SourceError(message, code="VERIFY_OPTIONS")
        with reading(""):
            source = _EDITS[edit.option](source, edit.value)
    return source
