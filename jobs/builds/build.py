"""A folder build: find the sources, run what has changed, publish, and report on everything."""

import contextlib
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ...compiler.options import CompileOptions
from ...formats.errors import OptionError
from ...formats.findings import Finding, error, info, warning
from ...formats.limits import SOURCE_SUFFIXES
from ...formats.manifest import ARTIFACT_SUFFIX, MANIFEST_NAME, Entry, artifact_name, relative
from ...formats.results import AssetResult, Report
from ...formats.text import counted
from ...reports.output.sizes import listing
from ..files.discovery import Discovery, FoundFile, discover
from ..single.fingerprint import compiler_fingerprint
from ..single.job import asset_result
from ..workers.pool import WorkerFailure, WorkerPool
from ..workers.progress import with_progress
from . import LOSSY_MODULE
from .gain import gain_of
from .head_start import HeadStart, start_workers
from .output_folder import OutputFolder, open_output
from .plan import Plan, Recipe, as_text, make_plan
from .removal import folded
from .task import Done, Place, Site, Task, build_source, failed

_KEPT_HINT = "Nothing was removed: if the sources are gone for good, --force removes their artifacts."


class BuildRequest(NamedTuple):
    sources: Sequence[str]
    output: str
    recipe_for: Callable[[FoundFile], Recipe] = lambda source: Recipe(CompileOptions())
    excluded: Callable[[FoundFile], bool] | None = None
    asset_root: str | None = None
    cache: str | None = None
    force: bool = False
    scheduler: str | None = None  # A Dask scheduler's address; None builds on the pool.
    on_wait: Callable[[], None] | None = None  # Called once if another build holds the output folder.


def build(request: BuildRequest, pool: WorkerPool) -> Report:
    found = discover(request.sources, skip=[request.output], excluded=request.excluded)
    _protect_sources(found.sources, request.output)
    findings = [*unreadable_folders(found), *not_converted(found.unconverted)]
    if not found.sources:
        nothing, built = nothing_found(request.sources, SOURCE_SUFFIXES), _has_manifest(request.output)
        if not (built and request.force):
            kept = replace(nothing, hint=f"{nothing.hint} {_KEPT_HINT}")
            return Report("compile", (), (*findings, kept if built else nothing))
        findings.append(nothing)
    ahead = HeadStart(None, {})
    if not (request.cache or request.scheduler or _has_manifest(request.output)):
        # All will be compiled. Workers that start before the lock's thread does may be forked.
        if found.sources and request.recipe_for(found.sources[0]).options.tolerance:
            pool.preload = [*pool.preload, LOSSY_MODULE]
        ahead = start_workers(pool, found.sources)
    with open_output(request.output, request.on_wait) as folder:
        plan = make_plan(
            found, request.recipe_for, folder, _site(request, folder, ahead.build or compiler_fingerprint())
        )
        if not request.scheduler:
            pool.start(len(plan.tasks))
        tasks = [task._replace(hashed=ahead.hashes.get(os.fsencode(source.location))) for source, task in plan.tasks]
        with contextlib.closing(_run(tasks, request.scheduler, pool, findings)) as results:
            done = _carry_out(plan, folder, results)
        findings += [*folder.findings, *_hollow_folders(plan), *_takeovers(folder, done), *_cache_findings(done)]
        findings += map(_stale_library, plan.stale_libraries)
    assets = (
        _result(source, done[source].entry, done[source].cached)
        if source in done
        else _result(source, plan.settled[source], cached=True)
        for source in found.sources
    )
    entries = ((source, done[source].entry if source in done else plan.settled[source]) for source in found.sources)
    return Report("compile", tuple(assets), tuple(findings), gain_of(entries, request.output))


def _has_manifest(output: str) -> bool:
    return os.path.exists(os.path.join(output, MANIFEST_NAME))


def _protect_sources(sources: list[FoundFile], output: str) -> None:
    for source in sources:
        if source.name.lower().endswith(ARTIFACT_SUFFIX) and source.root == os.path.realpath(output):
            raise OptionError(f"{as_text(source.path)} would be replaced by its own artifact: name only glTF sources")


def _site(request: BuildRequest, folder: OutputFolder, build: str) -> Site:
    root = request.asset_root
    return Site(
        output=folder.path,
        staging=os.path.abspath(folder.lock.staging),
        token=folder.lock.token,
        build=build,
        cache=None if request.cache is None else os.path.abspath(request.cache),
        force=request.force,
        asset_root=None if root is None else Place(os.path.realpath(root), relative(folder.path, root)),
    )


def _run(
    tasks: list[Task], scheduler: str | None, pool: WorkerPool, findings: list[Finding]
) -> Generator[tuple[int, Done | WorkerFailure], None, None]:
    if scheduler and tasks:
        from .cluster import run_on_cluster

        yield from run_on_cluster(scheduler, tasks, pool.timeout, findings)
    else:
        yield from pool.run(build_source, tasks)


def _carry_out(
    plan: Plan, folder: OutputFolder, results: Iterator[tuple[int, Done | WorkerFailure]]
) -> dict[FoundFile, Done]:
    entries = [*plan.others, *plan.settled.values()]
    hashes = folder.freshness.hashes
    folder.begin(entries, {artifact_name(source.name) for source, _ in plan.tasks}, plan.inputs)
    done = {}
    try:
        for index, result in with_progress(results, len(plan.tasks), "Compiling"):
            source, task = plan.tasks[index]
            done[source] = failed(task, result.finding()) if isinstance(result, WorkerFailure) else result
            entries.append(done[source].entry)
            hashes.learn(done[source].known)
    except BaseException:
        with contextlib.suppress(OSError):  # If the disk is full, the journal still has what was finished.
            folder.write_manifest(entries)
        raise
    finally:
        with contextlib.suppress(OSError):
            hashes.save(folder.lock.staging, keep_unseen=bool(plan.others))
    refused = [
        artifact_name(source.name)
        for source, result in done.items()
        if not result.entry.artifact and all(each.code != "OUTPUT_OCCUPIED" for each in result.entry.findings)
    ]
    folder.finish(entries, refused, plan.inputs)
    return done


def _result(source: FoundFile, entry: Entry, cached: bool) -> AssetResult:
    result = asset_result(entry, entry.source, entry.artifact, as_text(source.path), cached=cached)
    return replace(result, source_sha256=entry.content.sha256) if entry.content else result


def unreadable_folders(found: Discovery) -> list[Finding]:
    return [
        error("FOLDER_UNREADABLE", "", f"{name} cannot be listed: {reason}", "Check its permissions.", name=name)
        for name, reason in ((as_text(path), reason) for path, reason in found.unreadable)
    ]


def nothing_found(paths: Sequence[str], suffixes: Sequence[str]) -> Finding:
    message = f"no {', '.join(suffixes)} file was found in {as_text(', '.join(paths))}"
    return error("NO_FILES_FOUND", "", message, "Check the path, and the excludes in rigc.toml.")


def not_converted(models: Sequence[FoundFile]) -> list[Finding]:
    if not models:
        return []
    names = listing([as_text(model.name) for model in models])
    message = f"passed over {counted(len(models), 'model')} that rigc cannot read and that no glTF stands for: {names}"
    hint = "Export as .glb under the same name, or list under `exclude` in rigc.toml."
    return [info("SOURCE_NOT_GLTF", "", message, hint, count=len(models))]


def _hollow_folders(plan: Plan) -> Iterator[Finding]:
    for folder, count in sorted(plan.hollow.items()):
        shown = as_text(relative(os.curdir, folder))
        message = f"{shown} holds no source, and gave {counted(count, 'artifact')} before"
        yield error("NO_FILES_FOUND", "", message, f"Mount it, or check out its submodule. {_KEPT_HINT}")


def _stale_library(entry: Entry) -> Finding:
    message = f"{entry.artifact} is no longer rounded for the bodies that play it, and this build did not cover it"
    return warning("LIBRARY_STALE", "", message, f"Compile {entry.source} too, or the whole folder.", name=entry.source)


def _takeovers(folder: OutputFolder, done: dict[FoundFile, Done]) -> Iterator[Finding]:
    """A clash of names across builds. It is no error, since a build may well be meant to replace an earlier one."""
    owners = {folded(entry.artifact): entry for entry in folder.entries if entry.artifact} if done else {}
    for source in sorted(done):
        name = artifact_name(source.name)
        if done[source].replaced_unlisted:
            message = f"{as_text(source.path)} replaced {name}, an artifact that the manifest did not list"
            hint = "If `rigc job run` or another build wrote it, give each its own output folder."
            yield warning("ARTIFACT_REPLACED", "", message, hint, name=name)
        owner = owners.get(folded(name))
        if owner is None or owner.content == done[source].entry.content:
            continue
        path = os.path.join(folder.freshness.resolve(owner.root), owner.source)
        if os.path.exists(path) and os.path.realpath(path) != os.path.realpath(source.location):
            message = f"{source.path} takes {name} from {relative(os.curdir, path)}, which an earlier build compiled"
            hint = "To keep both, rename one or give each its own output folder."
            yield warning("ARTIFACT_REPLACED", "", as_text(message), hint, name=name)


def _cache_findings(done: dict[FoundFile, Done]) -> list[Finding]:
    problems = [result.cache_problem for result in done.values() if result.cache_problem]
    if not problems:
        return []
    message = f"the cache did not take {len(problems)} of this build's results: {problems[0]}"
    hint = "Check the cache folder's permissions and free space. The artifacts are not affected."
    return [warning("CACHE_NOT_WRITTEN", "", message, hint, count=len(problems))]
