"""--drop-clips: leaves clips out by name."""

from difflib import get_close_matches
from fnmatch import fnmatchcase

import numpy as np

from ...formats.edit import select_clips
from ...formats.findings import Finding, info, warning
from ...formats.replacing import replace
from ...schemas import nearest
from ..context import Context
from ..draft import Draft
from ..errors import label

_MOST_NAMED = 5  # Clips in one message.


def drop_clips(draft: Draft, context: Context) -> Draft:
    model = draft.model
    names = [clip.name or "" for clip in model.clips.records]
    matches = {
        glob: [at for at, name in enumerate(names) if _matches(name, glob)] for glob in context.options.drop_clips
    }
    if idle := [glob for glob, clips in matches.items() if not clips]:
        context.findings.append(_unmatched(idle, names))
    dropped = sorted(set().union(*matches.values()))
    if not dropped:
        return draft
    sources = model.source_clips
    listed = ", ".join(label("clip", sources[at], names[at]) for at in dropped[:_MOST_NAMED])
    more = f" and {len(dropped) - _MOST_NAMED} more" if len(dropped) > _MOST_NAMED else ""
    message, hint = f"left out, of {len(names)} in all: {listed}{more}", "Nothing to do: --drop-clips asks for it."
    context.findings.append(info("CLIPS_DROPPED", "/animations", message, hint, count=len(dropped)))
    return replace(draft, model=select_clips(model, np.delete(np.arange(len(names)), dropped)).model)


def _matches(name: str, glob: str) -> bool:
    """Brackets in a name, as in "Walk [old]", are as likely as a set of characters."""
    return name == glob or fnmatchcase(name, glob)


def _unmatched(globs: list[str], names: list[str]) -> Finding:
    """One finding for them all, since they share their code and place."""
    parts = [f"--drop-clips {glob!r} matches no clip{_nearest(glob, names)}" for glob in globs]
    hint = "Correct the glob; `rigc inspect FILE --table clips` lists the names. Letter case counts."
    return warning("CLIP_GLOB_UNMATCHED", "/animations", "; ".join(parts), hint, count=len(globs), name=globs[0])


def _nearest(glob: str, names: list[str]) -> str:
    if not names:
        return " (the model has none)"
    word, named = glob.replace("*", "").replace("?", ""), [name for name in names if name]
    if not named:
        return " (none has a name)"
    return f" (the nearest name is {nearest(word, named) or get_close_matches(word, named, n=1, cutoff=0)[0]!r})"
