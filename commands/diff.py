"""rigc diff"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .compile import asset_root_option
from .compile_flags import compile_flags
from .reporting import config_options, emit, format_options, style_for, workers_option

if TYPE_CHECKING:
    from ..jobs.project.config import Config


@click.command("diff")
@click.argument("old", type=click.Path(exists=True))
@click.argument("new", type=click.Path(exists=True))
@click.option("--max-move", metavar="DISTANCE", help="Fail if a posed surface moved further: 1mm, or 0.1% of its size.")
@format_options({"text": ".txt", "json": ".json", "markdown": ".md"}, "-o")
@workers_option
@config_options
@compile_flags
@asset_root_option
def command(
    old: str,
    new: str,
    max_move: str | None,
    format_name: str,
    output_file: Path | None,
    workers: int | None,
    config: "Config",
    flags: dict[str, Any],
    asset_root: str | None,
) -> None:
    """Compare two artifacts or two output folders.

    Lists the changes in counts, bytes, joints, clips, materials and meshes, and measures how far the posed surface
    moved. Sources can be compared too, and are compiled in memory with the flags of compile.

    \b
    Examples:
      rigc diff old/hero.rig out/hero.rig
      rigc diff base-out out --max-move 1mm -o comment.md
    """
    from ..formats.units import parse_distance
    from ..jobs.review.diff import diff_paths
    from ..reports.diff.output import diff_json, diff_markdown, diff_text

    limit = None if max_move is None else parse_distance(max_move)
    diff = diff_paths(old, new, config, flags, limit, workers, asset_root)
    if format_name == "text":
        emit(diff_text(diff, style_for(output_file)), output_file)
    else:
        emit(diff_json(diff) if format_name == "json" else diff_markdown(diff), output_file)
    if output_file:
        emit(diff_text(diff, style_for(None)))
    click.get_current_context().exit(1 if diff.errors else 0)
