"""Verifies artifacts against their sources, side by side, and remembers the passes."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from ...formats.errors import SetupError
from ...formats.findings import Finding, error, has_error, info, warning
from ...formats.manifest import ARTIFACT_SUFFIX
from ...formats.results import AssetResult, Report, Status
from ...formats.text import counted
from ...formats.units import format_distance
from ...reports.output.summary import shown_name
from ..files.atomic import write_atomically
from ..project.config import Config
from ..review.targets import Kind, Survey, shown_path, survey
from ..workers.pool import WorkerFailure, WorkerPool
from ..workers.progress import with_progress
from .cache import Pass, PassCache, hash_clips, pass_key
from .plan import Item, Planner, Request
from .task import Outcome, Task, run_task

FAILURE_FOLDER = "verify-failures"  # Inside the output folder, unless another is named.
_IMAGE_KINDS = ("reference", "result", "difference")


def _adapter() -> str:
    from ...verifier.renderer.device import adapter_name

    try:
        return adapter_name()
    except SetupError as problem:
        raise SetupError(f"{problem}\nOr pass --no-render, which still compares the vertices.") from problem


def _run(tasks: Sequence[Task], workers: int | None) -> Iterator[tuple[int, Outcome]]:
    """In workers even for one task: a driver or a native decoder that crashes must fail only its own model."""
    order = sorted(range(len(tasks)), key=lambda number: -_size(tasks[number].source))
    with WorkerPool(workers, preload=["rigc.verifier.verification"]) as pool:
        for place, outcome in with_progress(pool.run(run_task, [tasks[n] for n in order]), len(tasks), "Verifying"):
            yield order[place], Outcome((outcome.finding(),)) if isinstance(outcome, WorkerFailure) else outcome


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _store_images(item: Item, images: dict[str, bytes], folder: str | None) -> tuple[dict[str, str], list[Finding]]:
    """Write this run's images of a model, and remove those of an earlier failure."""
    stem = os.path.join(
        folder or os.path.join(item.folder, FAILURE_FOLDER), item.artifact.removesuffix(ARTIFACT_SUFFIX)
    )
    paths = {kind: f"{stem}.{kind}.png" for kind in _IMAGE_KINDS}
    there = [path for path in paths.values() if os.path.lexists(path)] if folder else []
    if 0 < len(there) < len(paths):  # rigc writes all three, so these are the user's own.
        message = f"the failure images would replace {shown_path(there[0])}, which rigc did not write"
        return {}, [warning("VERIFY_IMAGES", "", message, "Name another folder with --images.")] if images else []
    try:
        for kind, path in paths.items():
            if images:
                write_atomically(path, images[kind])
            else:
                with contextlib.suppress(OSError):
                    os.unlink(path)
    except OSError as problem:
        message = f"the failure images cannot be written: {problem}"
        return {}, [warning("VERIFY_IMAGES", "", message, "Name another folder with --images.")]
    return {kind: shown_path(path) for kind, path in paths.items() if images}, []


def _result(item: Item, outcome: Outcome, request: Request, *, cached: bool = False) -> AssetResult:
    written, problems = _store_images(item, outcome.images, request.images)
    findings, details = [*item.findings, *outcome.findings, *problems], outcome.details | {"cached": cached}
    if written:
        message = f"{written['difference']} shows {details.pop('pictured')}; the reference and the result are beside it"
        findings.append(info("VERIFY_IMAGES", "", message, ""))
        details["images"] = written
    status: Status = "failed" if has_error(findings) else "passed"
    return AssetResult(
        item.source, item.artifact, status, tuple(findings), outcome.content_id, path=item.path, details=details
    )


def _run_findings(found: Survey, request: Request, items: Sequence[Item]) -> Iterator[Finding]:
    yield from found.findings
    for output in found.outputs:
        if output.problem and request.source is None:
            yield output.problem
        if refused := [entry.source for entry in output.entries if entry.artifact is None]:
            message = f"the build refused {counted(len(refused), 'source')}, such as {refused[0]}, leaving no artifact"
            yield info("VERIFY_REFUSED_SOURCES", "", message, "`rigc compile` says why.", count=len(refused))
    if not items:
        sources = any(target.kind is Kind.SOURCE for target in found.targets)
        hint = "Name the folder that `rigc compile` wrote" + (", not the sources." if sources else ".")
        yield error("NO_FILES_FOUND", "", "no artifact was found", hint)


def verify(paths: Sequence[str], request: Request = Request()) -> Report:  # noqa: B008
    """The ungraded report on output folders or artifacts. Raises SetupError if it must draw and has no adapter."""
    found = survey(paths, Config(), {})
    items = list(Planner(found, request).items())
    adapter = _adapter() if request.render else None
    clips = hash_clips([os.path.abspath(path) for path in request.clips], request.asset_root)
    cache_of = cache(PassCache)
    results: dict[int, AssetResult] = {}
    keys: dict[int, str] = {}
    waiting: list[tuple[int, Task]] = []
    for number, item in enumerate(items):
        known = None
        if item.entry and clips is not None:
            keys[number] = pass_key(item.entry, [*clips, *item.libraries], adapter)
            known = None if request.force else cache_of(item.folder).get(item.artifact, keys[number])
        if known and item.entry:
            results[number] = _result(
                item, Outcome(known.findings, item.entry.content_id, known.details), request, cached=True
            )
        elif item.task:
            waiting.append((number, item.task))
        else:
            results[number] = _result(item, Outcome(()), request)

    try:
        for place, outcome in _run([task for _, task in waiting], request.workers):
            number = waiting[place][0]
            item = items[number]
            results[number] = _result(item, outcome, request)
            if number in keys and has_error(outcome.findings):
                cache_of(item.folder).forget(item.artifact)
            elif number in keys and item.entry and outcome.content_id == item.entry.content_id:  # Not rebuilt since.
                cache_of(item.folder).put(item.artifact, Pass(keys[number], outcome.findings, outcome.details))
    finally:  # An interrupted run keeps the passes that it has earned.
        for folder in {item.folder for item in items if item.entry}:
            cache_of(folder).save()
    return Report(
        "verify", tuple(results[number] for number in sorted(results)), tuple(_run_findings(found, request, items))
    )


def _worst(details: dict[str, Any]) -> str:
    kind = "vertex" if details["vertices"] else "node"
    worst = details[f"worst_{kind}"]
    return f"worst {kind} {format_distance(worst['distance'])} in {worst['pose']}"


def _repair(details: dict[str, Any]) -> tuple[float, str]:
    """The furthest that a repair moves a vertex, which the worst vertex leaves out. In metres, and in words."""
    measured, other = details["worst_repaired_vertex"], details["other_repair"]
    if other["distance"] > measured["distance"]:
        return other["distance"], f"the repair of {other['code']} moves a vertex {format_distance(other['distance'])}"
    return measured["distance"], f"worst repaired vertex {format_distance(measured['distance'])} in {measured['pose']}"


def measurement(asset: AssetResult) -> str:
    """One model's figures, in words."""
    if not (details := asset.details).get("poses"):
        return "no pose was compared"
    metres, repair = _repair(details)
    pairs = (f"; {format_distance(pair['distance'])} with {pair['library']}" for pair in details.get("pairs", ()))
    glb = f"; in the GLB, {_worst(details['glb'])}" if details.get("glb", {}).get("poses") else ""
    return _worst(details) + (f"; {repair}" if metres else "") + "".join(pairs) + glb


def closing_note(report: Report) -> str:
    """For the summary line: how much was compared, and the worst distance of all."""
    measured = [asset for asset in report.assets if "frames" in asset.details]
    poses, frames = (sum(asset.details[name] for asset in measured) for name in ("poses", "frames"))
    note = f"{counted(poses, 'pose')} and {counted(frames, 'frame')} compared"
    if cached := sum(asset.details["cached"] for asset in measured):
        note += f" ({counted(cached, 'file')} in an earlier run)"
    if not poses:
        return note

    def of(asset: AssetResult) -> str:
        return f" of {shown_name(asset)}" if len(report.assets) > 1 else ""

    posed = [asset for asset in measured if asset.details["poses"]]
    worst = max(posed, key=lambda asset: asset.details["worst_vertex"]["distance"])
    repaired = max(posed, key=lambda asset: _repair(asset.details)[0])
    metres, repair = _repair(repaired.details)
    note = f"{note}; {_worst(worst.details)}{of(worst)}" + (f"; {repair}{of(repaired)}" if metres else "")
    if pairs := [(pair, asset) for asset in posed for pair in asset.details.get("pairs", ())]:
        pair, body = max(pairs, key=lambda each: each[0]["distance"])
        distance, played = format_distance(pair["distance"]), f"{shown_name(body)} with {pair['library']}"
        note += f"; in {counted(len(pairs), 'pair')}, worst vertex {distance} of {played}"
    if glbs := [asset for asset in posed if asset.details.get("glb", {}).get("poses")]:
        worst = max(glbs, key=lambda asset: asset.details["glb"]["worst_vertex"]["distance"])
        note += f"; in {counted(len(glbs), 'GLB')}, {_worst(worst.details['glb'])}{of(worst)}"
    return note
