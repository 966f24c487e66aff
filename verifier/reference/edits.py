"""Makes in the reference the edits that an artifact's options ask for, so that a wrong one shows as a difference."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from fnmatch import translate
from typing import Any

from ...formats.records import Edit
from .errors import SourceError, reading
from .source import Source

_SURROGATE = re.compile("[\ud800-\udfff]")  # No artifact, and so no glob, can hold one.


def _keep_nodes(source: Source, globs: list[str]) -> Source:
    pattern = re.compile("|".join(f"{re.escape(glob)}|{translate(glob)}" for glob in globs))
    names = (_SURROGATE.sub("\ufffd", str(name or "")) for name in source.hierarchy.names)
    return replace(source, kept_nodes=[node for node, name in enumerate(names) if pattern.fullmatch(name)])


def _allow(option: str) -> Callable[[Source, Any], Source]:
    return lambda source, _: replace(source, trims=source.trims | {option})


def _drop_clips(source: Source, globs: list[str]) -> Source:
    clips = source.clips
    for glob in globs:
        pattern = re.compile(f"{re.escape(glob)}|{translate(glob)}")
        clips = [clip for clip in clips if not pattern.fullmatch(_SURROGATE.sub("\ufffd", clip.name or ""))]
    dropped = [clip for clip in source.clips if clip not in clips]
    return replace(source, clips=clips, dropped_clips=[*source.dropped_clips, *dropped])


_EDITS: dict[str, Callable[[Source, Any], Source]] = {  # By option.
    "drop_clips": _drop_clips,
    "keep_nodes": _keep_nodes,
    **{option: _allow(option) for option in ("prune", "prune_nodes")},
}


def apply_edits(source: Source, edits: Iterable[Edit]) -> Source:
    """Raises SourceError."""
    for edit in edits:
        if edit.option not in _EDITS:
            message = f"the artifact was made with the option {edit.option!r}, which this rigc does not know"
            raise SourceError(message, code="VERIFY_OPTIONS")
        with reading(""):
            source = _EDITS[edit.option](source, edit.value)
    return source
