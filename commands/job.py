"""rigc job."""

from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from ..compiler.option_table import FurtherFiles
from .compile import asset_root_option
from .compile_flags import compile_flags, file_flags
from .reporting import Command, Reporting, report_options

if TYPE_CHECKING:
    from ..jobs.single.depfile import Depfile

_FILE = click.Path(dir_okay=False)
_EXISTING_FILE = click.Path(exists=True, dir_okay=False)


def _depfile_options(command: Command) -> Command:
    """Add --depfile and --depfile-for, and pass them as `depfile`."""

    @click.option("--depfile", type=_FILE, help="List the files that were read, as a Makefile rule.")
    @click.option(
        "--depfile-for",
        type=click.Choice(["make", "ninja"]),
        help="Allow names that only this tool can read.  [default: both, or the Make that runs rigc]",
    )
    @wraps(command)
    def with_depfile(depfile: str | None, depfile_for: Any, **arguments: Any) -> None:
        from ..jobs.single.depfile import Depfile

        if depfile_for and not depfile:
            raise click.UsageError("--depfile-for needs --depfile")
        command(depfile=Depfile(depfile, depfile_for) if depfile else None, **arguments)

    return with_depfile


@click.group("job")
def command() -> None:
    """Write or run a single job file, for Make, Ninja or Bazel.

    A job holds the hashes of a model's files and the options. With those files it gives the same artifact anywhere.

    \b
    Example:
      rigc job write models/knight.glb -o build/knight.job --fit --depfile build/knight.d
      rigc job run build/knight.job -o build/knight.rig
    """


@command.command()
@click.argument("source", type=_EXISTING_FILE)
@click.option("-o", "--output", type=_FILE, required=True, help="The job file to write.")
@compile_flags
@file_flags
@click.option(
    "--body",
    "bodies",
    multiple=True,
    type=_EXISTING_FILE,
    help="Round SOURCE's clips for this model too, which names SOURCE with --clips. May be repeated.",
)
@asset_root_option
@_depfile_options
def write(
    source: str,
    output: str,
    flags: dict[str, Any],
    files: dict[str, tuple[str, ...]],
    bodies: tuple[str, ...],
    asset_root: str | None,
    depfile: "Depfile | None",
) -> None:
    """Hash a model and its files into an asset-job.6. Options come from the flags alone, never from rigc.toml.

    \b
    Example:
      rigc job write models/knight.glb -o build/knight.job --fit --depfile build/knight.d
    """
    from ..compiler.options import CompileOptions
    from ..compiler.presets import with_preset
    from ..jobs.single.job_file import write_job

    options = CompileOptions(**with_preset(flags))
    write_job(source, output, options, FurtherFiles(**files), asset_root, depfile, bodies)


@command.command()
@click.argument("job_file", metavar="JOB", type=_EXISTING_FILE)
@click.option("-o", "--output", type=_FILE, required=True, help="The artifact to write.")
@click.option("--source", type=_EXISTING_FILE, help="Where the model is, if not where the job says.")
@asset_root_option
@_depfile_options
@report_options()
def run(
    job_file: str,
    output: str,
    source: str | None,
    asset_root: str | None,
    depfile: "Depfile | None",
    reporting: Reporting,
) -> None:
    """Compile a job, in this process. Inputs that no longer have the job's hashes are refused.

    \b
    Example:
      rigc job run build/knight.job -o build/knight.rig
    """
    from ..formats.results import Report
    from ..jobs.single.job_file import run_job_file

    reporting.finish(Report("compile", (run_job_file(job_file, output, source, asset_root, depfile),)))
