"""The census as text, Markdown, CSV or JSON. schemas/census.json describes the JSON."""

from collections.abc import Sequence

from msgspec.structs import replace

from ... import __version__
from ...formats.findings import Finding
from ..output.json_output import json_text
from ..output.tables import table_csv, table_markdown, table_text
from ..output.terminal import Style
from .tables import detail_tables, files_table, repeat_tables, shown_figures
from .totals import FIGURES, Item, repeated_clips, repeated_textures, totals
from .world_tables import world_tables

CENSUS_FORMAT = "rigc-census.1"


def census_json(items: Sequence[Item], findings: Sequence[Finding], *, detail: bool) -> str:
    assets = [
        replace(asset, details={key: getattr(details, key) for key in details.__struct_fields__})
        if detail and details
        else asset
        for asset, details, _ in items
    ]
    return json_text(
        {
            "schema": CENSUS_FORMAT,
            "version": __version__,
            "assets": assets,
            "totals": totals(assets),
            "repeated_textures": repeated_textures(items),
            "repeated_clips": repeated_clips(items),
            "findings": findings,
        }
    )


def census_tables(
    items: Sequence[Item], format_name: str, style: Style, *, detail: bool, sort: str, only: str | None
) -> str:
    """Files that could not be read are left out. `only` is the key of the one table to print."""
    worlds = [item.asset for item in items if "world" in item.asset.details]
    items = [item for item in items if item.details]
    assets = [item.asset for item in items]
    only = only or (("models" if len(worlds) == 1 and not items else "files") if format_name == "csv" else None)
    tables = []
    for asset, details, _ in items if detail else ():
        tables += detail_tables(asset, details, format_name) if details else []
    if (items or not worlds) and (only or len(items) > 1 or not detail):
        tables.append(files_table(assets, FIGURES if format_name == "csv" else shown_figures(assets, [sort])))
        tables += repeat_tables(items, in_full=bool(only))
    tables += [table for world in worlds for table in world_tables(world)]
    if only:
        tables = [table for table in tables if table.key == only]
    if format_name == "csv":
        return "".join(map(table_csv, tables))
    tables = [table for table in tables if table.rows or only]
    return "\n".join(table_markdown(t) if format_name == "markdown" else table_text(t, style) for t in tables)
