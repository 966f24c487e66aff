"""rigc verify"""

import os

import click

from .reporting import Reporting, emit, report_options, workers_option


@click.command("verify")
@click.argument("paths", metavar="[OUT]...", nargs=-1, type=click.Path(exists=True, readable=False))
@click.option("--source", type=click.Path(exists=True), help="The folder of sources, or the source of one artifact.")
@click.option("--no-render", is_flag=True, help="Compare numbers only, which needs no graphics adapter.")
@click.option("--clips", multiple=True, type=click.Path(exists=True, dir_okay=False), help="More test poses.")
@click.option(
    "--add-clips",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="As given to compile, for an artifact that no manifest lists.",
)
@click.option("--asset-root", type=click.Path(exists=True, file_okay=False), help="Let URIs reach this folder too.")
@click.option("--images", type=click.Path(file_okay=False), help="Failure images.  [default: OUT/verify-failures]")
@click.option("--force", is_flag=True, help="Verify again what has already passed.")
@workers_option
@report_options("-o")
def command(
    paths: tuple[str, ...],
    source: str | None,
    no_render: bool,
    clips: tuple[str, ...],
    add_clips: tuple[str, ...],
    asset_root: str | None,
    images: str | None,
    force: bool,
    workers: int | None,
    reporting: Reporting,
) -> None:
    """Pose and render each artifact against its source.

    OUT is an output folder or an artifact; without one, the output folder of rigc.toml. Each source is found through
    the manifest and evaluated by separate float64 code. Every vertex is compared in every test pose, and frames from
    four sides. With -v, each model's worst distance is listed.

    \b
    Examples:
      rigc verify out
      rigc verify out --no-render --clips moves/run.glb
      rigc verify hero.rig --source hero.glb
    """
    from ..formats.errors import OptionError
    from ..formats.text import printable
    from ..jobs.verify.plan import Request
    from ..jobs.verify.run import closing_note, measurement, verify

    config = reporting.config
    if not paths and not (config.output and config.output.is_dir()):
        raise OptionError("name an output folder or an artifact, or build the project of rigc.toml first")
    root = asset_root or config.asset_root
    request = Request(source, os.path.abspath(root) if root else None, clips, not no_render, force, images, workers)
    report = verify(paths or [str(config.output)], request._replace(add_clips=add_clips))
    if reporting.verbosity > 0 and reporting.format_name == "text":
        emit(
            "".join(printable(f"{asset.path}: {asset.status}; {measurement(asset)}") + "\n" for asset in report.assets)
            + "\n"
        )
    reporting.finish(report, note=closing_note(report))
