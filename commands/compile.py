"""rigc compile."""

import contextlib
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..jobs.builds import TASK_MODULE, WORKER_MODULES
from .compile_flags import compile_flags, file_flags
from .group import OWN_PROCESS
from .reporting import Reporting, report_options, workers_option

if TYPE_CHECKING:
    from ..jobs.builds.build import BuildRequest
    from ..jobs.files.discovery import FoundFile
    from ..jobs.project.config import Config
    from ..jobs.workers.pool import WorkerPool

_INTERRUPTED = 130  # As shells report Ctrl-C.

asset_root_option = click.option(
    "--asset-root",
    type=click.Path(exists=True, file_okay=False),
    help="Also let URIs reach files in this folder.",
)


def _with_pool(command: Callable[..., None]) -> Callable[..., None]:
    """Pass `pool`. This runs before options and rigc.toml are read, so a first build's worker loads meanwhile."""

    @wraps(command)
    def with_pool(workers: int | None, timeout: float, **typed: Any) -> None:
        from ..jobs.workers.pool import WorkerPool

        fork = click.get_current_context().obj is OWN_PROCESS
        with WorkerPool(workers, timeout=timeout, preload=WORKER_MODULES, fork=fork) as pool:
            first_build = typed["output"] and not os.path.exists(typed["output"])
            if first_build and not (pool.forks or typed["cache"] or typed["scheduler"]):
                pool.start(1)
            command(pool=pool, **typed)

    return with_pool


@click.command("compile")
@_with_pool
@click.argument("sources", metavar="[SRC]...", nargs=-1)
@click.option("-o", "--output", metavar="OUT", help="The folder for the artifacts and manifest.json.")
@compile_flags
@file_flags
@asset_root_option
@workers_option
@click.option("--force", is_flag=True, help="Compile everything, changed or not, and replace any file in the way.")
@click.option("--cache", type=click.Path(file_okay=False), help="Share results with other checkouts through this.")
@click.option("--watch", is_flag=True, help="Keep running, and build again whenever a source changes.")
@click.option(
    "--timeout",
    type=click.FloatRange(0),
    default=600,
    metavar="SECONDS",
    help="Give up on a file after this long; 0 is no limit.  [default: 600]",
)
@click.option("--scheduler", metavar="tcp://HOST:PORT", help="Compile on this Dask cluster.")
@report_options()
def command(reporting: Reporting, pool: "WorkerPool", watch: bool, **typed: Any) -> None:
    """Compile glTF models into checked artifacts.

    SRC/a/b.glb becomes OUT/a/b.rig, listed in OUT/manifest.json. Only what has changed is compiled, and one bad file
    never stops the others. SRC and OUT may come from rigc.toml; flags win over it.

    \b
    Examples:
      rigc compile models -o out --preset web
      rigc compile models -o out --tolerance 0.5mm --cache ~/.cache/rigc
    """
    if typed["cache"] or reporting.config.cache:
        pool.preload = [TASK_MODULE]  # A worker then loads the compiler at its first miss, if ever.
    try:
        status = _watch(reporting, typed, pool) if watch else _build(reporting, typed, pool)
    except KeyboardInterrupt:
        click.echo("rigc: interrupted; the next run will finish the build", err=True)
        status = _INTERRUPTED
    click.get_current_context().exit(status)


def _build(reporting: Reporting, typed: dict[str, Any], pool: "WorkerPool", *, again: bool = False) -> int:
    from ..jobs.builds.build import build
    from ..jobs.review.gate import check_budgets
    from ..reports.output.summary import gain_note

    request = _request(reporting.config, typed)
    request = request._replace(on_wait=lambda: reporting.notice("Waiting for another build into the same folder."))
    report = build(request, pool)
    if not again:
        pool.dismiss()
    note = gain_note(report.gain) if report.gain else ""
    whole = not typed["sources"]
    report = check_budgets(report, reporting.config, output=Path(request.output), whole=whole)
    status = reporting.show(report, note=note, paths=typed["sources"])
    if reporting.config.passed:
        from ..jobs.project.passed import save_passed

        save_passed(request.output, reporting.config.passed)
    return status


def _watch(reporting: Reporting, typed: dict[str, Any], pool: "WorkerPool") -> int:
    """Ends with Ctrl-C, and gives the last finished build's status. No error ends it: the next save may mend that."""
    from ..formats.errors import RigcError
    from ..formats.text import printable
    from ..jobs.builds.watch import rounds
    from ..jobs.project.config import load_config

    status = _INTERRUPTED
    config_file = reporting.config.path
    extra = [path for paths in typed["files"].values() for path in paths]
    extra += [*reporting.config.further_files(), *([str(config_file)] if config_file else [])]
    with contextlib.suppress(KeyboardInterrupt):
        for _ in rounds(lambda: _request(reporting.config, typed), extra):
            try:
                if config_file:
                    reporting.config = load_config(config_file, typed["output"])
                status = _build(reporting, typed, pool, again=True)
                typed["force"] = False
            except (RigcError, OSError) as error:
                click.echo(f"rigc: {printable(str(error))}", err=True)
                status = 2
            reporting.notice("Watching for changes. Press Ctrl-C to stop.")
    return status


def _request(config: "Config", typed: dict[str, Any]) -> "BuildRequest":
    """Lay what was typed over rigc.toml."""
    from ..jobs.builds.build import BuildRequest
    from ..jobs.builds.plan import Recipe

    def setting(name: str) -> str | None:
        value = typed[name] or getattr(config, name)
        return os.fspath(value) if value else None

    def recipe_for(source: "FoundFile") -> Recipe:
        options, configured = config.options_for(source.name, typed["flags"], source.path)
        further, listed = config.files_for(source.name, typed["files"], source.path)
        return Recipe(options, further, configured + listed)

    sources, output = typed["sources"] or tuple(map(os.fspath, config.sources)), setting("output")
    if not sources:
        raise click.UsageError("Name a file or folder to compile, or set `sources` in rigc.toml.")
    if not output:
        raise click.UsageError("Name an output folder with -o, or set `output` in rigc.toml.")
    return BuildRequest(
        sources,
        output,
        recipe_for=recipe_for,
        excluded=lambda source: config.excludes(source.name, source.path),
        asset_root=setting("asset_root"),
        cache=setting("cache"),
        force=typed["force"],
        scheduler=typed["scheduler"],
    )
