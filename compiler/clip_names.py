"""Finds clips by glob for the passes that edit them, and words what was found and what was not."""

from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from ..formats.findings import Finding, warning
from ..formats.model import Model
from ..schemas import nearest
from .errors import label

_MOST_NAMED = 5  # Clips in one message.


def clip_names(model: Model) -> list[str]:
    return [clip.name or "" for clip in model.clips.records]


def matches(name: str, glob: str) -> bool:
    """Brackets in a name, as in "Walk [old]", are as likely as a set of characters."""
    return name == glob or fnmatchcase(name, glob)


def matching_clips(model: Model, flag: str, globs: Sequence[str], findings: list[Finding]) -> list[int]:
    """In rising order. A glob that matches none is a warning."""
    names = clip_names(model)
    found = {glob: [at for at, name in enumerate(names) if matches(name, glob)] for glob in globs}
    if idle := [glob for glob, clips in found.items() if not clips]:
        findings.append(unmatched(flag, idle, names))
    return sorted(set().union(*found.values()))


def unmatched(flag: str, wanted: Sequence[str], names: list[str]) -> Finding:
    """One finding for them all, since they share their code and place."""
    parts = [f"{flag} {glob!r} matches no clip{_nearest(glob, names)}" for glob in wanted]
    hint = "Correct the name; `rigc inspect FILE --table clips` lists them. Letter case counts."
    return warning("CLIP_GLOB_UNMATCHED", "/animations", "; ".join(parts), hint, count=len(wanted), name=wanted[0])


def listed_clips(model: Model, clips: Sequence[int]) -> str:
    sources, records = model.source_clips, model.clips.records
    listed = ", ".join(label("clip", sources[at], records[at].name) for at in clips[:_MOST_NAMED])
    return listed + (f" and {len(clips) - _MOST_NAMED} more" if len(clips) > _MOST_NAMED else "")


def _nearest(glob: str, names: list[str]) -> str:
    if not names:
        return " (the model has none)"
    word, named = glob.replace("*", "").replace("?", ""), [name for name in names if name]
    if not named:
        return " (none has a name)"
    return f" (the nearest name is {nearest(word, named) or get_close_matches(word, named, n=1, cutoff=0)[0]!r})"
