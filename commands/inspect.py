"""rigc inspect"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .compile import asset_root_option
from .compile_flags import compile_flags
from .reporting import PATHS, config_options, emit, format_options, result_file_option, style_for, workers_option

if TYPE_CHECKING:
    from ..jobs.project.config import Config

_FORMATS = {"text": ".txt", "json": ".json", "csv": ".csv", "markdown": ".md", "html": ".html"}
_FOLDER_TABLES = ("files", "repeated-textures", "repeated-clips")
_FILE_TABLES = ("summary", "levels", "joints", "influences", "clips", "materials", "textures", "sections")
_WORLD_TABLES = ("artifacts", "models")


@click.command("inspect")
@PATHS
@click.option("--sort", default="name", metavar="COLUMN", help="Order files by a figure, largest first: gpu_bytes.")
@click.option("--detail", is_flag=True, help="Describe each file of a folder in full, as is done for a single file.")
@click.option(
    "--table",
    type=click.Choice(_FOLDER_TABLES + _FILE_TABLES + _WORLD_TABLES),
    metavar="NAME",
    help=f"Print one table: {', '.join(_FOLDER_TABLES)}; for one file {', '.join(_FILE_TABLES)}; "
    f"for a world summary, {', '.join(_WORLD_TABLES)}.",
)
@format_options(_FORMATS, "-o")
@result_file_option("--html", "page_file", text="Also write one offline page with pictures, budgets and findings.")
@click.option("--clip", metavar="NAME", help="The clip that the page previews.  [default: a walk, run or idle]")
@click.option("--no-pictures", is_flag=True, help="Leave the pictures out of the page.")
@click.option("--no-baseline", is_flag=True, help="On the page, ignore the baseline that rigc.toml names.")
@workers_option
@config_options
@compile_flags
@asset_root_option
def command(
    paths: tuple[str, ...],
    sort: str,
    detail: bool,
    table: str | None,
    format_name: str,
    output_file: Path | None,
    page_file: Path | None,
    clip: str | None,
    no_pictures: bool,
    no_baseline: bool,
    workers: int | None,
    config: "Config",
    flags: dict[str, Any],
    asset_root: str | None,
) -> None:
    """Show what is in artifacts, output folders, sources or worlds.

    One file is described in full: joints, influences, clips with their bounds, materials, textures and bytes by
    section. A folder gets a table with totals, and the textures and clips that its files repeat. A world gets
    its share of each budget, by artifact and by model.

    \b
    Examples:
      rigc inspect out/hero.rig
      rigc inspect out --sort gpu_bytes
      rigc inspect out -o report.html
    """
    from ..formats.findings import has_error
    from ..formats.results import Report
    from ..formats.text import counted, printable
    from ..jobs.review.inspection import Request, adapter_problem, inspect_all, unmatched_clip
    from ..jobs.review.targets import Kind, default_paths, survey
    from ..reports.baseline import read_baseline
    from ..reports.census.output import census_json, census_tables
    from ..reports.census.totals import sort_key, sorted_items
    from ..reports.output.text import findings_text

    sort = sort_key(sort)
    context = click.get_current_context()
    if table and format_name == "html" and not context.params["format_name"]:  # Only the suffix said so.
        click.echo(printable(f"{output_file} gets plain text: --table is not for HTML."), err=True)
        format_name = "text"
    if table and format_name in ("json", "html"):
        raise click.UsageError(f"--table is for text, CSV and Markdown, not for {format_name.upper()}")
    if page_file and page_file == output_file and format_name != "html":
        click.echo(printable(f"No page is written: --output-file names {page_file} too."), err=True)
        page_file = None
    pages: set[Path | None] = {page_file} if page_file else set()  # Where the page goes. None is standard output.
    if format_name == "html":
        pages.add(output_file)
    found = survey(paths or default_paths(config), config, flags, asset_root=asset_root)
    if table in _FILE_TABLES + _WORLD_TABLES and len(found.targets) > 1:
        raise click.UsageError(f"--table {table} is for one file, and the paths hold {len(found.targets):,}")
    kinds = {target.kind is Kind.WORLD for target in found.targets}
    if table and kinds and table != "summary" and (table in _WORLD_TABLES) not in kinds:
        raise click.UsageError(f"--table {table} is {'' if table in _WORLD_TABLES else 'not '}for a world")
    detail = detail or table in _FILE_TABLES or (len(paths) == len(found.targets) == 1 and Path(paths[0]).is_file())
    baseline = read_baseline(config.baseline) if pages and config.baseline and not no_baseline else None
    no_adapter = adapter_problem() if pages and not no_pictures else None
    pictures = bool(pages) and not (no_pictures or no_adapter)
    bounds = detail and format_name != "html" and (table == "clips" or (table is None and format_name != "csv"))
    inspection = inspect_all(found.targets, Request(bounds, bool(pages), pictures, clip), workers)

    notices = [f"This page has no pictures: {no_adapter}"] if no_adapter else []
    if clip and (unmatched := unmatched_clip(inspection.items, clip)):
        notices.append(unmatched)
    elif clip and not (pictures or no_adapter):
        click.echo("--clip has no effect: it picks what the pictures of --html play.", err=True)
    if pages:
        from ..jobs.review.listing import has_budgets, listing_of
        from ..reports.census.page import census_html

        listing = listing_of(found, inspection, config, flags, baseline, project=not paths)
        title = ", ".join(Path(path).resolve().name for path in paths or [(config.path or Path()).parent])
        why = f"{config.path.name} sets none for these files" if config.path else "no rigc.toml was read (`rigc init`)"
        no_budgets = [] if has_budgets(listing, config) else [f"This page has no budgets: {why}."]
        page = census_html(title, listing, [*notices, *no_budgets], sort)
        for file in sorted(pages, key=str):
            emit(page, file)
            if file:
                click.echo(printable(f"Wrote {file}."), err=True)
    for notice in notices:
        click.echo(notice, err=True)

    items = sorted_items(inspection.items, sort)
    findings = (*found.findings, *([] if items else [found.nothing_found()]))
    unread = Report("inspect", tuple(item.asset for item in items if item.asset.status == "failed"), findings)
    if format_name == "json":
        emit(census_json(items, findings, detail=detail), output_file)
    else:
        if format_name != "html":
            style = style_for(output_file)
            emit(census_tables(items, format_name, style, detail=detail, sort=sort, only=table), output_file)
        if errors := findings_text(unread, style_for(None), verbosity=-1):
            # Among plain text they are part of the result; they would spoil a table that a program reads.
            click.echo(f"\n{errors}", nl=False, err=format_name != "text" or output_file is not None)
    if absent := sum(len(output.absent()) for output in found.outputs):
        click.echo(f"Not counted: {counted(absent, 'source')} without an artifact. `rigc validate` says why.", err=True)
    context.exit(1 if unread.assets or has_error(findings) else 0)
