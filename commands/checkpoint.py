"""rigc checkpoint save, rigc checkpoint restore"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..formats.errors import OptionError
from ..formats.text import counted, printable
from .reporting import FILE

if TYPE_CHECKING:
    from ..runtime.scene.world import World

_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group("checkpoint", short_help="Save a world at one instant, or rebuild that instant.")
def command() -> None:
    """Save a world at one instant with its artifacts' content ids, or rebuild that instant.

    rigc render, validate and inspect take a checkpoint as they take a world.

    \b
    Example:
      rigc checkpoint save examples/camp.world.toml --time 1.5 -o camp.checkpoint.json
      rigc render camp.checkpoint.json -o camp.png
    """


@command.command()
@click.argument("file", metavar="WORLD", type=_EXISTING_FILE)
@click.option("-o", "--output", type=FILE, required=True, help="The .json file to write.")
@click.option("--time", "seconds", type=float, metavar="SECONDS", help="[default: the world's own time]")
def save(file: Path, output: Path, seconds: float | None) -> None:
    """Check a world, and write its state with the content id of each artifact.

    \b
    Example:
      rigc checkpoint save examples/camp.world.toml --time 1.5 -o camp.checkpoint.json
    """
    from ..formats.limits import MAX_MAGNITUDE
    from ..jobs.worlds import save_checkpoint
    from ..runtime.scene.world import World

    if seconds is not None and not abs(seconds) <= MAX_MAGNITUDE:
        raise OptionError(f"--time must be a number of seconds within ±{MAX_MAGNITUDE:g}, not {seconds:g}")
    world = World.load(file)
    _keep_inputs(world, output)
    if seconds is not None:
        world.set(time=seconds)
    save_checkpoint(world, output)
    click.echo(printable(f"{output} ({counted(len(world.budget.artifacts), 'artifact')}, at {world.time:g} s)"))


@command.command()
@click.argument("file", metavar="CHECKPOINT", type=_EXISTING_FILE)
@click.option("-o", "--output", type=FILE, help="The file to write.  [default: standard output]")
def restore(file: Path, output: Path | None) -> None:
    """Rebuild the presentation, as a baseline in one line of JSON. A changed or missing artifact is an error.

    \b
    Example:
      rigc checkpoint restore camp.checkpoint.json -o camp.presentation.jsonl
    """
    from ..jobs.files.atomic import write_atomically
    from ..runtime.scene.stream import SceneSender
    from ..runtime.scene.world import World

    world = World.load(file)
    _keep_inputs(world, output)
    scene = world.present()
    baseline = SceneSender("checkpoint").send(scene)  # A fixed name, so that the same checkpoint gives the same bytes.
    if output is None:
        click.echo(baseline, nl=False)
        return
    write_atomically(output, baseline)
    held = f"{counted(len(scene.objects), 'object')}, {counted(len(scene.shapes), 'shape')}"
    click.echo(printable(f"{output} (presentation {scene.format}: {held})"))


def _keep_inputs(world: "World", output: Path | None) -> None:
    from ..runtime.scene.library import locate

    inputs = [world.name, *(locate(world.folder, written) for written in world.artifacts)]
    if output is not None and output.exists() and any(map(output.samefile, inputs)):
        raise OptionError(f"{output} is an input too, and would be lost: choose another output")
