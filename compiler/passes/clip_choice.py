"""--rename-clips, --keep-clips and --drop-clips: edits that go by name, and change no key."""

from collections import Counter
from collections.abc import Iterable

import msgspec
import numpy as np

from ...formats.arrays import Ints
from ...formats.edit import select_clips
from ...formats.findings import Finding, info, warning
from ...formats.model import Model
from ...formats.replacing import replace
from ..clip_names import clip_names, listed_clips, matching_clips, unmatched
from ..context import Context
from ..draft import Draft


def rename_clips(draft: Draft, context: Context) -> Draft:
    """All at once, so that two clips can swap their names."""
    clips, names, new_names = draft.model.clips, clip_names(draft.model), dict(context.options.rename_clips)
    if idle := [name for name in new_names if name not in names]:
        context.findings.append(unmatched("--rename-clips", idle, names))
    if len(idle) == len(new_names):
        return draft
    records = [
        msgspec.structs.replace(clip, name=new_names[name] or None) if name in new_names else clip
        for clip, name in zip(clips.records, names, strict=True)
    ]
    renamed = draft.with_model(clips=replace(clips, records=records))
    context.findings += shared_names(renamed.model, [new_names[name] for name in names if name in new_names])
    return renamed


def shared_names(model: Model, given: Iterable[str]) -> list[Finding]:
    """For those of the names that an edit has given which now stand for several clips."""
    counts = Counter(clip_names(model))
    if not (shared := [name for name in dict.fromkeys(given) if name and counts[name] > 1]):
        return []
    message = "; ".join(f"{counts[name]} clips are now named {name!r}" for name in shared)
    hint = "Give each a name of its own, or play them by index."
    return [warning("CLIP_NAME_SHARED", "/animations", message, hint, count=len(shared), name=shared[0])]


def keep_clips(draft: Draft, context: Context) -> Draft:
    kept = matching_clips(draft.model, "--keep-clips", context.options.keep_clips, context.findings)
    return _without(draft, np.delete(np.arange(len(draft.model.clips)), kept), "--keep-clips", context)


def drop_clips(draft: Draft, context: Context) -> Draft:
    dropped = matching_clips(draft.model, "--drop-clips", context.options.drop_clips, context.findings)
    if dropped and len(dropped) == len(draft.model.clips):  # That makes a body, for a library of the same source.
        context.lent_clips = [draft.model]
    return _without(draft, np.array(dropped, np.intp), "--drop-clips", context)


def _without(draft: Draft, dropped: Ints, flag: str, context: Context) -> Draft:
    if not len(dropped):
        return draft
    model, count = draft.model, len(draft.model.clips)
    message = f"left out, of {count} in all: {listed_clips(model, dropped.tolist())}"
    hint = f"Nothing to do: {flag} asks for it."
    context.findings.append(info("CLIPS_DROPPED", "/animations", message, hint, count=len(dropped)))
    return replace(draft, model=select_clips(model, np.delete(np.arange(count), dropped)).model)
