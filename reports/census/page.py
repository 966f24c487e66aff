"""The census as one offline page. Every row is in the markup; its script only sorts, filters and unfolds them."""

import base64
import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

from ... import __version__
from ...formats.findings import Severity
from ...formats.text import counted
from ..budgets import MEASURES
from .byte_shares import summed
from .listing import Listed, Listing
from .markup import budget_bar, escaped, findings_list, plain_table, shares_chart
from .page_rows import BUDGET_OF, PAGE_COLUMNS, SOURCE_BYTES, figure_cell, marks_of, row_of
from .tables import repeat_tables, shown_figures
from .totals import totals

_MARK_TILES = {"refused": ("refused", "error"), "over": ("over budget", "error"), "repaired": ("repaired", "repaired")}


def census_html(title: str, listing: Listing, notices: Sequence[str] = (), sort: str = "name") -> str:
    files = listing.files
    items = [file.item for file in files]
    sources = [file.source for file in files if file.source]
    total = totals([item.asset for item in items]) | {SOURCE_BYTES: summed(sources).total}
    keys = _figure_keys(files, sort)
    script = _template("report.js")
    pictured = any(item.pictures.still for item in items)
    repeats = [table for table in repeat_tables(items, in_full=True) if table.rows]
    return Template(_template("report.html")).substitute(
        title=escaped(title),
        version=__version__,
        style=_template("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        notices="".join(f'<p class="notice">{escaped(notice.replace(chr(10), " "))}</p>' for notice in notices),
        tiles=_count_tiles(listing) + _figure_tiles(listing, total),
        findings=findings_list(listing.findings, listing.accepted),
        shares=_shares(files),
        repeats="".join(f"<details><summary>{escaped(t.title)}</summary>{plain_table(t)}</details>" for t in repeats),
        play="" if any(item.pictures.moving for item in items) else "hidden",
        sort=sort,
        headings="".join(f'<th data-key="{key}"><button>{PAGE_COLUMNS[key].heading}</button></th>' for key in keys),
        rows="\n".join(row_of(file, keys, pictured=pictured) for file in files),
        totals="".join(figure_cell(key, total[key]) for key in keys),
    )


def _template(name: str) -> str:
    return (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")


def _figure_keys(files: Sequence[Listed], sort: str) -> list[str]:
    budgeted = [name for name, key in BUDGET_OF.items() if any(key in file.limits for file in files)]
    keys = shown_figures([file.item.asset for file in files], [*budgeted, sort])
    if any(file.source for file in files):
        keys.insert(keys.index("file_bytes"), SOURCE_BYTES)
    return keys


def _count_tiles(listing: Listing) -> str:
    """Each is a link to the files that it counts."""
    findings = [*listing.findings, *(finding for file in listing.files for finding in file.item.asset.findings)]
    severities = Counter(finding.severity for finding in findings)
    marks = Counter(mark for file in listing.files for mark in marks_of(file))
    tiles = [
        ("all", "files", "", len(listing.files)),
        ("errors", "errors", "error", severities[Severity.ERROR]),
        ("warnings", "warnings", "warning", severities[Severity.WARNING]),
        *((mark, label, look, marks[mark]) for mark, (label, look) in _MARK_TILES.items() if marks[mark]),
    ]
    return "".join(
        f'<a class="tile {look if count else ""}" data-show="{show}"><span>{label}</span><b>{count:,}</b></a>'
        for show, label, look, count in tiles
    )


def _figure_tiles(listing: Listing, total: Mapping[str, float | None]) -> str:
    tiles, limits = [], listing.limits
    glb = ["glb_bytes"] if total["glb_bytes"] else []
    for key in dict.fromkeys(["triangles", "file_bytes", *glb, "gpu_bytes", "engine_bytes", *limits]):
        measure = MEASURES[key]
        value = total[measure.field.removeprefix("census.")] or 0
        budget = f"<small>of {measure.show(limits[key])}</small>" if key in limits else ""
        figures = f"<b>{measure.show(value)}</b>{budget}{budget_bar(key, value, limits)}"
        tiles.append(f'<div class="tile"><span>{measure.label}</span>{figures}</div>')
    return "".join(tiles)


def _shares(files: Sequence[Listed]) -> str:
    """Both sides are of the same files."""
    built = [(file.source, output) for file in files if (output := file.output)]
    compared = [(source, output) for source, output in built if source]
    if not built:
        return ""
    before = summed([source for source, _ in compared]) if compared else None
    after = summed([output for _, output in compared or built])
    scope = f", in the {counted(len(compared), 'file')} with a source at hand" if 0 < len(compared) < len(built) else ""
    return f"<details open><summary>Where the bytes go{scope}</summary>{shares_chart(before, after)}</details>"
