"""The `rigc` command group and its exit statuses. Each command lives in commands/."""

import gc
import os
import sys
from importlib import import_module

import click

from . import __version__
from .formats.errors import OptionError, RigcError, SetupError

_YOUNG_OBJECTS = 50_000  # Between collections. At the usual 700, imports and manifests are searched again and again.

COMMANDS = (
    "compile",
    "validate",
    "inspect",
    "verify",
    "render",
    "export",
    "diff",
    "selftest",
    "init",
    "explain",
    "job",
    "checkpoint",
)


class _Commands(click.Group):
    """Imports a command only when it is asked for, and turns typed errors into exit statuses."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f".commands.{cmd_name}", __package__).command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone.
        except (RigcError, OSError) as error:
            from .formats.text import printable

            click.echo(f"rigc: {printable(str(error), keep_newlines=isinstance(error, SetupError))}", err=True)
            ctx.exit(2 if isinstance(error, OptionError | SetupError | OSError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="rigc")
def cli() -> None:
    """Compile skinned glTF models into checked artifacts.

    Exit status: 0 without an error finding, 1 with one, 2 for wrong usage or a broken environment.

    \b
    Example:
      rigc compile models -o out --fit
    """


def main() -> None:
    # Work is spread over processes; BLAS threads would only compete with them and slow numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # Windows would give a pipe or a file its ANSI code page. Names may hold what a terminal cannot encode.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        cli(prog_name="rigc")
    finally:
        gc.freeze()  # Spares the interpreter its last search for cycles.
