"""rigc init"""

from pathlib import Path

import click

from ..compiler.presets import PRESETS
from .compile_flags import preset_purposes
from .reporting import emit


@click.command("init")
@click.argument("sources", metavar="[SRC]...", nargs=-1)
@click.option("-o", "--output", metavar="OUT", default="out", show_default=True, help="The folder for artifacts.")
@click.option("--preset", type=click.Choice(list(PRESETS)), help=preset_purposes())
@click.option("--force", is_flag=True, help="Replace an existing rigc.toml.")
def command(sources: tuple[str, ...], output: str, preset: str | None, force: bool) -> None:
    """Write a commented rigc.toml in the working folder.

    Without SRC, the sources are the folders here that hold models.

    \b
    Example:
      rigc init models -o out --preset web
    """
    from ..formats.errors import OptionError
    from ..formats.text import printable
    from ..jobs.project.config import CONFIG_NAME
    from ..jobs.project.template import config_text, guess_sources

    path = Path(CONFIG_NAME)
    if path.exists() and not force:
        raise OptionError(f"{CONFIG_NAME} already exists; --force replaces it")
    chosen = list(sources) or guess_sources(output)
    emit(config_text(chosen, output, preset), path)
    absent = ", ".join(source for source in chosen if not Path(source).exists())
    step = f"Put your models in {absent}, then run" if absent else "Next, run"
    click.echo(printable(f"Wrote {CONFIG_NAME}, from {', '.join(chosen)} to {output}. {step} `rigc compile`."))
    if not preset:
        click.echo(f"That keeps every value exact. To compress, set `preset` in {CONFIG_NAME} to one of:")
        click.echo("\n".join(f"  {name:<8}{each.purpose}" for name, each in PRESETS.items()))
