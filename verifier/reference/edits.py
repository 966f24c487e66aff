"""Makes in the reference the edits that an artifact's options ask for, so that a wrong one shows as a difference."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ...formats.records import Edit
from . import clip_edits
from .errors import SourceError, reading
from .globs import matching
from .source import Source


def _keep_nodes(source: Source, globs: list[str]) -> Source:
    return replace(source, kept_nodes=matching(source.hierarchy.names, globs))


def _allow(option: str) -> Callable[[Source, Any], Source]:
    return lambda source, _: replace(source, trims=source.trims | {option})


_EDITS: dict[str, Callable[[Source, Any], Source]] = {  # By option.
    "cut_clips": clip_edits.cut_clips,
    "rename_clips": clip_edits.rename_clips,
    "keep_clips": clip_edits.keep_clips,
    "drop_clips": clip_edits.drop_clips,
    "in_place": clip_edits.in_place,
    "in_place_turn": clip_edits.in_place_turn,
    "only_clips": clip_edits.only_clips,
    "keep_nodes": _keep_nodes,
    **{option: _allow(option) for option in ("prune", "merge_draws", "prune_nodes")},
    # Which triangles go is the compiler's choice, and verifier/levels holds the result to the source's surface.
    **dict.fromkeys(("simplify", "max_triangles"), lambda source, _: source),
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
