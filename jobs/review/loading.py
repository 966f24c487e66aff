"""Loads targets as artifacts, on worker processes when there are enough of them. Writes nothing."""

import operator
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from ...formats.errors import ArtifactError
from ...formats.findings import Finding, error, has_error
from ...formats.manifest import glb_beside
from ...formats.results import AssetResult
from ..files.hashes import signature
from ..files.ownership import is_built_glb
from ..workers.cores import usable_cores
from ..workers.pool import WorkerFailure, WorkerPool
from ..workers.progress import with_progress
from .targets import Kind, Target

if TYPE_CHECKING:
    from ...formats.model import Artifact

Extra = TypeVar("Extra")

_FEW = 8  # Artifacts that are read here in less time than a worker takes to start.
_TIMEOUT_SECONDS = 600.0


def load(target: Target) -> "tuple[AssetResult, Artifact | None]":
    """Read an artifact, or compile a source in memory, or count a world. A failure is a finding of the result."""
    if target.kind is Kind.WORLD:
        from ..worlds import check_world

        return check_world(target.file.location, target.source, target.file.path), None
    try:
        if target.kind is Kind.SOURCE:
            return _compile(target)
        from ...formats.reader import read_artifact

        result, artifact = _passed(target, read_artifact(target.file.location))
        glb = glb_beside(target.file.location)
        return replace(result, glb_bytes=os.path.getsize(glb) if is_built_glb(glb) else None), artifact
    except ArtifactError as problem:
        finding = error(problem.code, "", problem.message, "Compile its source again, or restore the file.")
        return failed(target, finding), None


def failed(target: Target, *findings: Finding, rescued_by: tuple[str, ...] = ()) -> AssetResult:
    return AssetResult(target.source, target.artifact, "failed", findings, rescued_by=rescued_by, path=target.file.path)


def examine_all(
    examine: Callable[[Target], tuple[AssetResult, Extra]],
    targets: Sequence[Target],
    label: str,
    workers: int | None = None,
    *,
    slow: bool = False,
) -> list[tuple[AssetResult, Extra | None]]:
    """Apply a top-level function to each target."""
    return run_all([partial(examine, target) for target in targets], targets, label, workers, slow=slow)


def run_all(
    calls: Sequence[Callable[[], tuple[AssetResult, Extra]]],
    targets: Sequence[Target],
    label: str,
    workers: int | None = None,
    *,
    slow: bool = False,
) -> list[tuple[AssetResult, Extra | None]]:
    """The result of each target's call, in their order. `slow` says that workers pay off from two targets on."""
    # A source goes through decoders written in C, so it is always kept from crashing the whole run.
    no_sources = all(target.kind is not Kind.SOURCE for target in targets)
    if no_sources and (len(targets) <= (1 if slow else _FEW) or (workers or usable_cores()) == 1):
        return list(with_progress(map(operator.call, calls), len(targets), label))
    order = sorted(range(len(targets)), key=lambda index: -(signature(targets[index].file.location) or (0,))[0])
    results: dict[int, tuple[AssetResult, Extra | None]] = {}
    with WorkerPool(workers, timeout=_TIMEOUT_SECONDS) as pool:
        answers = pool.run(operator.call, [calls[index] for index in order])
        for place, answer in with_progress(answers, len(targets), label):
            if isinstance(answer, WorkerFailure):
                results[order[place]] = failed(targets[order[place]], answer.finding()), None
            else:
                results[order[place]] = answer
    return [results[index] for index in range(len(targets))]


def _passed(target: Target, artifact: "Artifact", findings: tuple[Finding, ...] = ()) -> "tuple[AssetResult, Artifact]":
    accuracy = artifact.model.provenance.accuracy
    result = AssetResult(
        target.source,
        target.artifact,
        "failed" if has_error(findings) else "passed",
        findings,
        artifact.content_id,
        artifact.file_bytes,
        artifact.census,
        accuracy.measured if accuracy else None,
        path=target.file.path,
    )
    return result, artifact


def _compile(target: Target) -> "tuple[AssetResult, Artifact | None]":
    from ...compiler.files import FileProblem
    from ...formats.reader import read_artifact
    from ..files.inputs import InputReader
    from ..files.libraries import read_bodies
    from ..single.job import Job, as_input, run_job

    reader = InputReader(target.asset_root)
    try:
        source = as_input(reader.read(target.file.location, target.file.root), target.file.name)
        clips, added = (
            tuple(as_input(reader.read(path, os.path.dirname(os.path.abspath(path))), path) for path in paths)
            for paths in target.further
        )
    except FileProblem as problem:
        return failed(target, problem.finding()), None
    bodies = read_bodies(target.bodies, reader, str)
    job = Job(source=source, clips=clips, options=target.options, add_clips=added, bodies=bodies)
    outcome, data, *_ = run_job(job, reader.blobs)
    if data is None:
        result, artifact = failed(target, *outcome.findings, rescued_by=outcome.rescued_by), None
    else:
        result, artifact = _passed(target, read_artifact(data), outcome.findings)
    return replace(
        result, source_sha256=source.sha256, glb_bytes=outcome.glb.file_bytes if outcome.glb else None
    ), artifact
