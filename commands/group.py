"""The `rigc` command group and its exit statuses."""

from importlib import import_module

import click

from .. import __version__
from ..formats.errors import OptionError, RigcError, SetupError

OWN_PROCESS = object()  # The context's object when the group runs as a program, and not inside another.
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
        command: click.Command = import_module(f".{cmd_name}", __package__).command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone.
        except (RigcError, OSError) as error:
            from ..formats.text import printable

            click.echo(f"rigc: {printable(str(error), keep_newlines=isinstance(error, SetupError))}", err=True)
            ctx.exit(2 if isinstance(error, OptionError | SetupError | OSError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="rigc")
def cli() -> None:
    """Compile skinned glTF models into checked artifacts.

    Exit status: 0 without an error finding, 1 with one, 2 for wrong usage or a broken environment.

    \b
    Example:
      rigc compile models -o out --preset web
      rigc verify out
    """
