"""rigc export: artifacts back to glTF."""

from contextlib import closing
from pathlib import Path

import click

from ..formats.text import printable
from .reporting import workers_option


@click.command("export", short_help="Write artifacts back to glTF, as GLB files.")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(),
    help="The .glb file to write, or the folder to write into.",
)
@click.option("--meshopt", is_flag=True, help="Compress geometry and clips without loss, with EXT_meshopt_compression.")
@click.option("--force", is_flag=True, help="Replace files that rigc did not write, and sources.")
@workers_option
def command(path: Path, output: str, meshopt: bool, force: bool, workers: int | None) -> None:
    """Write an artifact, or a folder of them, back to glTF as self-contained GLB files.

    Names, extras, materials, images, morphs and clip order are kept. Each animation's extras gain `clipBounds`, a box
    that holds every vertex at every instant of the clip. PATH/a/b.rig becomes OUTPUT/a/b.glb.

    \b
    Example:
      rigc export out/explorer.rig -o explorer.glb
      rigc export out -o shipped --meshopt
    """
    from ..jobs.export import Exported, export_path

    failed = False
    with closing(export_path(path, output, meshopt=meshopt, workers=workers, force=force)) as results:
        for result in results:
            if isinstance(result, Exported):
                click.echo(printable(f"{result.artifact} -> {result.target} ({result.file_bytes:,} bytes)"))
            else:
                click.echo(printable(f"rigc: {result.message}"), err=True)
                failed = True
    click.get_current_context().exit(1 if failed else 0)
