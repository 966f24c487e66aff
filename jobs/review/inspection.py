"""Takes the census of artifacts or sources, with pictures if they are wanted."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from ...formats.errors import RigcError, SetupError
from ...formats.findings import Finding
from ...formats.model import Artifact
from ...formats.results import AssetResult
from ...reports.baseline import Baseline
from ...reports.census.details import details_of
from ...reports.census.totals import Item, Pictures
from ..project.config import Config
from .checking import with_model_findings
from .gate import grade, settings_of
from .loading import examine_all, load
from .targets import Survey, Target
from .validate import conclude

if TYPE_CHECKING:
    from ...verifier.renderer import Renderer

PICTURE_PIXELS = 192
PREVIEW_FRAMES = 16
_TELLING_CLIPS = ("walk", "run", "idle")  # The first clip is often a T-pose.


class Request(NamedTuple):
    bounds: bool = False  # Each clip's box.
    page: bool = False  # What the HTML page needs: the project's rules.
    pictures: bool = False
    clip: str | None = None  # The name of the clip to preview, where a model has it.


class Page(NamedTuple):
    """Items with the findings that `rigc validate` would give them."""

    items: list[Item]
    findings: Sequence[Finding]
    limits: list[Mapping[str, float]]  # For each item.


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
    item = Item(result, details_of(artifact, bounds=request.bounds), pictures)
    return with_model_findings(result, artifact, target) if request.page else result, item


def page_of(
    found: Survey,
    inspection: Inspection,
    config: Config,
    flags: Mapping[str, Any],
    baseline: Baseline | None,
    *,
    project: bool,
) -> Page:
    items = inspection.items
    # Checking an output folder reorders its results and adds some, so each carries its place along.
    tagged = [replace(asset, details={"item": index}) for index, asset in enumerate(inspection.checked)]
    report = conclude(found, tagged, config, flags, project=project)
    report = grade(report, config, baseline=baseline, warnings_as_errors=config.warnings_as_errors)
    graded = [
        items[asset.details["item"]]._replace(asset=asset) if asset.details else Item(asset, None)
        for asset in report.assets
    ]
    return Page(graded, report.findings, [settings_of(item.asset, config).limits for item in graded])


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
    names = {index: (clips[index].name or "").casefold() for index in moving}
    for word in (wanted.casefold(), *_TELLING_CLIPS) if wanted else _TELLING_CLIPS:
        if matches := [index for index in moving if word in names[index]]:
            return min(matches, key=lambda index: len(names[index]))
    return moving[0] if moving else None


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
        moving = animation(_renderer(), artifact, clip=clip, size=PICTURE_PIXELS, frames=PREVIEW_FRAMES)
    except RigcError as problem:
        return Pictures(still, None, f"Not drawn: {problem}")
    return Pictures(still, moving, artifact.model.clips.records[clip].name or f"clip {clip}")
