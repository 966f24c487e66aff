"""rigc validate"""

from pathlib import Path
from typing import Any

import click

from .compile import asset_root_option
from .compile_flags import compile_flags, file_flags
from .reporting import PATHS, Reporting, emit, report_options, result_file_option, workers_option

_FOLDER = click.Path(exists=True, file_okay=False)


@click.command("validate", short_help="Check artifacts, output folders, sources or worlds.")
@PATHS
@click.option("--source", "source_root", type=_FOLDER, help="The sources of an output folder, if they have moved.")
@result_file_option("--write-baseline", text="Accept the present findings, and list them in this file.")
@workers_option
@report_options("-o")
@compile_flags
@file_flags
@asset_root_option
def command(
    paths: tuple[str, ...],
    source_root: str | None,
    write_baseline: Path | None,
    workers: int | None,
    reporting: Reporting,
    flags: dict[str, Any],
    asset_root: str | None,
    files: dict[str, tuple[str, ...]],
) -> None:
    """Check artifacts, output folders, sources or worlds, without writing anything.

    An artifact is read and checked in full. An output folder is also checked for missing, unlisted and stale
    artifacts. A source is compiled in memory, with the flags of compile. All are held to the budgets of rigc.toml,
    whose project is checked if no PATH is given.

    \b
    Examples:
      rigc validate out
      rigc validate models/hero.glb --fit
      rigc validate levels/camp.world.toml
      rigc validate --baseline known.json -o rigc.sarif
    """
    from ..jobs.review.gate import grade
    from ..jobs.review.gate_names import baseline_names
    from ..jobs.review.targets import covers_a_part, default_paths, survey
    from ..jobs.review.validate import validate
    from ..reports.baseline import baseline_text, parse_baseline, read_baseline

    config = reporting.config
    reporting.protect(write_baseline)
    found = survey(paths or default_paths(config), config, flags, asset_root=asset_root, files=files)
    report = validate(found, config, flags, project=not paths, source_root=source_root, workers=workers)
    if write_baseline:
        rest = read_baseline(write_baseline) if write_baseline.is_file() and covers_a_part(paths, config) else {}
        text = baseline_text(grade(report, config), rest, baseline_names(report.assets, config, rest).renamed)
        emit(text, write_baseline)
        reporting.accepted = parse_baseline(text)
    reporting.finish(report, paths=paths)
