"""Takes the census of artifacts or sources, with pictures if they are wanted."""

import math
from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from ...formats.errors import RigcError, SetupError
from ...formats.model import Artifact
from ...formats.results import AssetResult
from ...reports.census.details import details_of
from ...reports.census.totals import Item, Pictures
from ...schemas import suggestion
from .checking import with_model_findings
from .loading import examine_all, load
from .targets import Target

if TYPE_CHECKING:
    from ...verifier.renderer import Renderer

PICTURE_PIXELS = 192
PREVIEW_FRAMES = 16  # At the least.
PREVIEW_RATE = 15  # Frames a second, at the least.
PREVIEW_SECONDS = 2.0  # Of a longer clip, only the start is shown.
_TELLING_CLIPS = ("walk", "run", "idle")  # The first clip is often a T-pose.


class Request(NamedTuple):
    bounds: bool = False  # Each clip's box.
    page: bool = False  # What the HTML page needs: the project's rules, and each clip's travel.
    pictures: bool = False
    clip: str | None = None  # The name of the clip to preview, where a model has it.


class Inspection(NamedTuple):
    items: list[Item]  # For each target.
    checked: list[AssetResult]  # The same, with what the project's rules found if a page was asked for.


def inspect_all(targets: Sequence[Target], request: Request, workers: int | None) -> Inspection:
    slow = request.bounds or request.pictures
    answers = examine_all(partial(inspect_target, request), targets, "Inspecting", workers, slow=slow)
    return Inspection([item or Item(result, None) for result, item in answers], [result for result, _ in answers])


def inspect_target(request: Request, target: Target) -> tuple[AssetResult, Item | None]:
    result, artifact = load(target)
    if artifact is None:
        return result, None
    pictures = _pictures(artifact, request.clip) if request.pictures else Pictures()
    item = Item(result, details_of(artifact, bounds=request.bounds, motion=request.page), pictures)
    return with_model_findings(result, artifact, target) if request.page else result, item


def adapter_problem() -> str | None:
    """Why this machine cannot draw pictures, or None if it can."""
    from ...verifier.renderer.device import adapter_name

    try:
        adapter_name()
    except SetupError as problem:
        return str(problem)
    return None


def preview_clip(artifact: Artifact, wanted: str | None) -> int | None:
    clips = artifact.model.clips.records
    moving = [index for index, clip in enumerate(clips) if clip.duration > 0]
    for word in (wanted, *_TELLING_CLIPS) if wanted else _TELLING_CLIPS:
        if matches := [index for index in moving if _matches(word, clips[index].name)]:
            return min(matches, key=lambda index: len(clips[index].name or ""))
    return moving[0] if moving else None


def unmatched_clip(items: Sequence[Item], wanted: str) -> str | None:
    """What to say if no file has a clip to preview by that name."""
    names = {clip.name for item in items if item.details for clip in item.details.clips if clip.duration > 0}
    if any(_matches(wanted, name) for name in names):
        return None
    return f"--clip {wanted!r} matches no clip that moves{suggestion(wanted, sorted(filter(None, names)))}."


def _matches(word: str, name: str | None) -> bool:
    return word.casefold() in (name or "").casefold()


@cache
def _renderer() -> "Renderer":
    from ...formats.limits import WIDE
    from ...verifier.renderer import Renderer

    return Renderer(profile=WIDE, shadow_size=512, texture_limit=512)


def _pictures(artifact: Artifact, wanted: str | None) -> Pictures:
    from ...verifier.pictures import animation, thumbnail

    still = None
    try:
        still = thumbnail(_renderer(), artifact, size=PICTURE_PIXELS)
        clip = preview_clip(artifact, wanted)
        if clip is None:
            return Pictures(still)
        record = artifact.model.clips.records[clip]
        seconds = min(record.duration, PREVIEW_SECONDS)
        frames = max(PREVIEW_FRAMES, math.ceil(seconds * PREVIEW_RATE))
        moving = animation(_renderer(), artifact, clip=clip, size=PICTURE_PIXELS, frames=frames, seconds=seconds)
    except RigcError as problem:
        return Pictures(still, None, f"Not drawn: {problem}")
    caption = record.name or f"clip {clip}"
    if seconds < record.duration:
        caption += f", the first {seconds:g} s of {record.duration:.3g}"
    if wanted and not _matches(wanted, record.name):
        caption += f" (no clip matches {wanted!r})"
    return Pictures(still, moving, caption)
