"""What the commands share: finding rigc.toml, the output options, printing a report, and the exit status."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from ..formats.limits import SOURCE_SUFFIXES
from ..formats.text import printable

if TYPE_CHECKING:
    from ..formats.results import Report
    from ..jobs.project.config import Config
    from ..reports.baseline import Baseline
    from ..reports.output.terminal import Style

Command = Callable[..., None]
FILE = click.Path(dir_okay=False, path_type=Path)
_INPUT_ENDINGS = (*SOURCE_SUFFIXES, ".rig", ".toml", ".world.json", ".checkpoint.json")

# Each format with the file suffix that stands for it.
REPORT_FORMATS = {"text": ".txt", "json": ".json", "sarif": ".sarif", "junit": ".xml", "github": ""}

PATHS = click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, readable=False))
workers_option = click.option(
    "-j",
    "--jobs",
    "workers",
    type=click.IntRange(1),
    metavar="N",
    help="Worker processes.  [default: one for each core]",
)


def result_file_option(*names: str, text: str) -> Callable[[Command], Command]:
    """An option for a file to write. If its value is forgotten, the input that follows must not be taken for it."""

    def refuse_inputs(_: click.Context, __: click.Parameter, file: Path | None) -> Path | None:
        if file and (file.name.lower().endswith(_INPUT_ENDINGS) or file.name.lower() == "manifest.json"):
            raise click.BadParameter(f"{file} is the name of a file that rigc reads, not of a report")
        return file

    return click.option(*names, type=FILE, callback=refuse_inputs, help=text)


def config_options(command: Command) -> Command:
    """Add --config and --no-config, and pass the result as `config`."""

    @click.option("--config", "config_file", type=FILE, help="Use this file, not the nearest rigc.toml.")
    @click.option("--no-config", is_flag=True, help="Ignore rigc.toml.")
    @wraps(command)
    def with_config(config_file: Path | None, no_config: bool, **arguments: Any) -> None:
        from ..jobs.project.config import Config, load_config

        if config_file and no_config:
            raise click.UsageError("--config and --no-config cannot be used together")
        command(config=Config() if no_config else load_config(config_file, arguments.get("output")), **arguments)

    return with_config


def format_options(formats: Mapping[str, str], *aliases: str) -> Callable[[Command], Command]:
    """Add --format and --output-file, passed as `format_name` and `output_file`."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--format",
            "format_name",
            type=click.Choice(list(formats)),
            help="[default: by the suffix of --output-file, else text]",
        )
        @result_file_option(*aliases, "--output-file", text="Write the result to this file.")
        @wraps(command)
        def with_format(format_name: str | None, output_file: Path | None, **arguments: Any) -> None:
            output_file = None if output_file == Path("-") else output_file
            suffix = output_file.suffix.lower() if output_file else ""
            suffix = ".html" if suffix == ".htm" else suffix
            implied = next((name for name, known in formats.items() if suffix and known == suffix), "text")
            if suffix == ".html" and "html" not in formats and not format_name:
                click.echo(printable(f"{output_file} gets plain text: only `rigc inspect` writes HTML."), err=True)
            command(format_name=format_name or implied, output_file=output_file, **arguments)

        return with_format

    return decorate


def report_options(*aliases: str) -> Callable[[Command], Command]:
    """Add every option of a command that ends in a Report, and pass `reporting`. `aliases` shorten --output-file."""

    def decorate(command: Command) -> Command:
        @format_options(REPORT_FORMATS, *aliases)
        @click.option("--warnings-as-errors/--no-warnings-as-errors", default=None, help="Fail on warnings too.")
        @click.option("--baseline", type=FILE, help="Fail only on findings that this file does not list.")
        @click.option("--no-baseline", is_flag=True, help="Ignore the baseline that rigc.toml names.")
        @click.option("-v", "--verbose", is_flag=True, help="List every finding, those of unchanged files too.")
        @click.option("-q", "--quiet", is_flag=True, help="List no notes, and as text only errors.")
        @config_options
        @wraps(command)
        def with_reporting(**arguments: Any) -> None:
            config, strict = arguments.pop("config"), arguments.pop("warnings_as_errors")
            baseline, no_baseline = arguments.pop("baseline"), arguments.pop("no_baseline")
            reporting = Reporting(
                config,
                arguments.pop("format_name"),
                arguments.pop("output_file"),
                None if no_baseline else baseline or config.baseline,
                config.warnings_as_errors if strict is None else strict,
                arguments.pop("verbose") - arguments.pop("quiet"),
            )
            reporting.protect(baseline or config.baseline)
            command(reporting=reporting, **arguments)

        return with_reporting

    return decorate


class Reporting:
    """The choices of `report_options`, with flags already laid over rigc.toml."""

    def __init__(
        self,
        config: "Config",
        format_name: str,
        output_file: Path | None,
        baseline: Path | None,
        warnings_as_errors: bool,
        verbosity: int,
    ) -> None:
        self.config = config
        self.format_name = format_name
        self.output_file = output_file
        self.baseline = baseline
        self.warnings_as_errors = warnings_as_errors
        self.verbosity = verbosity
        self.accepted: Baseline | None = None  # A baseline that this very run made, which stands in for the file.

    def protect(self, baseline: Path | None) -> None:
        """A report leaves out what its baseline hides, so writing it over the baseline would empty that."""
        if baseline and self.output_file and os.path.realpath(baseline) == os.path.realpath(self.output_file):
            raise click.UsageError(f"the report would replace the baseline {baseline}")

    def notice(self, text: str) -> None:
        if self.verbosity >= 0:
            click.echo(text, err=True)

    def finish(self, report: "Report", *, note: str = "", paths: Sequence[str] = ()) -> NoReturn:
        """Grade, print and exit."""
        click.get_current_context().exit(self.show(report, note=note, paths=paths))

    def show(self, report: "Report", *, note: str = "", paths: Sequence[str] = ()) -> int:
        """Grade and print a report of the typed `paths`, and return the exit status. `note` joins the summary line."""
        from ..jobs.review.gate import grade
        from ..reports.baseline import read_baseline
        from ..reports.output.summary import summarise
        from ..reports.output.text import report_text

        baseline = self.accepted
        if self.baseline and baseline is None:
            baseline = read_baseline(self.baseline, self.config.passed)
        part = bool(baseline and paths) and self._is_a_part(paths)
        report = grade(report, self.config, baseline=baseline, warnings_as_errors=self.warnings_as_errors, part=part)
        if self.output_file or self.format_name != "text":
            emit(self._formatted(report, note), self.output_file)
        if self.output_file or self.format_name == "text":
            emit(report_text(report, style_for(None), verbosity=self.verbosity, note=note))
        return 1 if summarise(report).errors else 0

    def _is_a_part(self, paths: Sequence[str]) -> bool:
        from ..jobs.review.targets import covers_a_part

        return covers_a_part(paths, self.config)

    def _formatted(self, report: "Report", note: str) -> str:
        from ..reports.output.json_output import report_json
        from ..reports.output.summary import summarise, without_notes
        from ..reports.output.text import report_text

        if self.format_name == "text":
            return report_text(report, verbosity=self.verbosity, note=note)
        summary = summarise(report)
        report = without_notes(report) if self.verbosity < 0 else report
        if self.format_name == "json":
            return report_json(report, summary)
        from ..reports.output.ci import report_junit, report_sarif
        from ..reports.output.github import append_step_summary, report_github

        if self.format_name == "sarif":
            return report_sarif(report, str(self.config.path or "."))
        if self.format_name == "junit":
            return report_junit(report)
        if step_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            try:
                append_step_summary(step_summary, report, summary, note)
            except OSError as error:  # As in a container that was given the variable and not the file.
                self.notice(printable(f"rigc: the step summary {step_summary} was not written: {error.strerror}"))
        return report_github(report, note, summary)


def style_for(file: Path | None) -> "Style":
    from ..reports.output.terminal import PLAIN, stdout_style

    return PLAIN if file else stdout_style()


def emit(text: str, file: Path | None = None) -> None:
    """Print a result, or write it aside and rename it into place."""
    if file is None:
        click.echo(text, nl=False, color=True)  # Whoever made the text has already decided on colour.
        return
    data = text.encode("utf-8", "backslashreplace")
    if file.is_symlink() or (file.exists() and not file.is_file()):  # A rename would replace /dev/stdout itself.
        file.write_bytes(data)
        return
    from ..jobs.files.atomic import write_atomically

    write_atomically(file, data)
