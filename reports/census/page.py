"""The census as one offline page. Every row is in the markup; its script only sorts, filters and unfolds them."""

import base64
import hashlib
import html
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from string import Template

from ... import __version__
from ...formats.findings import Finding, Severity
from ...formats.text import counted, printable
from ..budgets import MEASURES, Limits
from ..output.sizes import format_size
from ..output.summary import shown_name
from ..output.tables import Table
from .tables import COLUMNS, accuracy_text, repeat_tables, shown_figures
from .totals import Item, figure, totals

_NEARLY_FULL = 0.9
_FIRST_FIGURE = 2  # Its column, after those of the file and its findings.
_BUDGET_OF = {measure.field.removeprefix("census."): key for key, measure in MEASURES.items()}


def census_html(
    title: str,
    items: Sequence[Item],
    findings: Sequence[Finding],
    limits: Sequence[Limits],
    folder_limits: Limits,
    notice: str = "",
    sort: str = "name",
) -> str:
    """`limits` holds each item's budget, and `findings` those about the folder as a whole."""
    assets = [item.asset for item in items]
    budgeted = [name for name, key in _BUDGET_OF.items() if any(key in each for each in limits)]
    keys = shown_figures(assets, [*budgeted, sort])
    total = totals(assets)
    script = _template("report.js")
    pictured = any(item.pictures.still for item in items)
    return Template(_template("report.html")).substitute(
        title=_text(title),
        version=__version__,
        style=_template("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        notice=f'<p class="notice">{_text(notice.replace(chr(10), " "))}</p>' if notice else "",
        tiles=_tiles(items, findings, total, folder_limits),
        findings=_findings(findings),
        play="" if any(item.pictures.moving for item in items) else "hidden",
        sort=_FIRST_FIGURE + keys.index(sort) if sort in keys else 0,
        headings="".join(f"<th><button>{COLUMNS[key].heading}</button></th>" for key in keys),
        rows="\n".join(_row(item, keys, each, pictured) for item, each in zip(items, limits, strict=True)),
        totals="".join(f"<td>{COLUMNS[key].text(total[key])}</td>" for key in keys),
        repeats="".join(_table(table) for table in repeat_tables(items, in_full=True) if table.rows),
    )


def _template(name: str) -> str:
    return (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")


def _text(text: str) -> str:
    return html.escape(printable(text))


def _tiles(items: Sequence[Item], run: Sequence[Finding], total: Mapping[str, float | None], limits: Limits) -> str:
    counts = Counter(finding.severity for finding in (*run, *(f for item in items for f in item.asset.findings)))
    tiles = [_tile("files", f"{len(items):,}")]
    for severity in (Severity.ERROR, Severity.WARNING):
        tiles.append(_tile(f"{severity}s", f"{counts[severity]:,}", look=severity if counts[severity] else ""))
    for key in dict.fromkeys(["triangles", "file_bytes", "gpu_bytes", *limits]):
        measure = MEASURES[key]
        value = total[measure.field.removeprefix("census.")] or 0
        budget = f"<small>of {measure.show(limits[key])}</small>{_bar(key, value, limits)}" if key in limits else ""
        tiles.append(_tile(measure.label, measure.show(value), budget))
    return "".join(tiles)


def _tile(label: str, value: str, budget: str = "", look: str = "") -> str:
    return f'<div class="tile {look}"><span>{label}</span><b>{value}</b>{budget}</div>'


def _bar(key: str | None, value: float | None, limits: Limits) -> str:
    if key is None or key not in limits or value is None:
        return ""
    limit = limits[key]
    share = value / limit if limit else float(value > 0)
    look = "over" if value > limit else "near" if share > _NEARLY_FULL else "within"
    label = f"{share:.0%} of the budget of {MEASURES[key].show(limit)}"
    return f'<span class="bar {look}" role="img" title="{label}"><i style="width:{min(share, 1):.0%}"></i></span>'


def _row(item: Item, keys: Sequence[str], limits: Limits, pictured: bool) -> str:
    asset, details, pictures = item
    counts = Counter(finding.severity for finding in asset.findings)
    badges = "".join(
        f'<span class="badge {severity}">{counted(counts[severity], severity)}</span>'
        for severity in (Severity.ERROR, Severity.WARNING)
        if counts[severity]
    )
    cells = []
    for key in keys:
        value = figure(asset, key)
        bar = _bar(_BUDGET_OF.get(key), value, limits)
        cells.append(f'<td data-value="{-1 if value is None else value}">{COLUMNS[key].text(value)}{bar}</td>')
    name = _text(shown_name(asset))
    folder, slash, file = name.rpartition("/")
    images = _image("still", "png", pictures.still) + _image("moving", "webp", pictures.moving)
    frame = f'<span class="frame">{images}</span>' if pictured else ""
    terms = [shown_name(asset), *(f.code for f in asset.findings)]
    for rows in (details.clips, details.materials, details.textures) if details else ():
        terms += [row.name or "" for row in rows]
    return (
        f'<tbody data-terms="{_text(" ".join(dict.fromkeys(terms)))}" data-errors="{counts[Severity.ERROR]}"'
        f' data-warnings="{counts[Severity.WARNING]}">'
        f'<tr class="asset"><th data-value="{name}"><button aria-expanded="false">{frame}'
        f'<span class="name"><small>{folder}{slash}</small>{file}</span></button></th>'
        f'<td class="badges" data-value="{counts[Severity.ERROR] * 1_000_000 + counts[Severity.WARNING]}">{badges}</td>'
        f"{''.join(cells)}</tr>"
        f'<tr class="more" hidden><td colspan="{_FIRST_FIGURE + len(keys)}">{_more(item)}</td></tr></tbody>'
    )


def _image(look: str, kind: str, data: bytes | None) -> str:
    return (
        f'<img class="{look}" alt="" src="data:image/{kind};base64,{base64.b64encode(data).decode()}">' if data else ""
    )


def _more(item: Item) -> str:
    asset, details, pictures = item
    facts = {}
    if details:
        clips = [(clip.name or f"clip {n}", f"{clip.duration:.2f} s") for n, clip in enumerate(details.clips)]
        textures = [(t.name or "", f"{t.width}×{t.height}, {format_size(t.file_bytes)}") for t in details.textures]
        facts = {
            "Artifact": _text(", ".join(filter(None, [asset.artifact, details.format]))),
            "Measured error": _text(accuracy_text(details)),
            "Clips": _chips(clips),
            "Materials": _chips(
                (m.name or f"material {n}", m.alpha_mode.lower()) for n, m in enumerate(details.materials)
            ),
            "Textures": _chips(textures),
            "Unused joints": _chips((name, "") for name in details.unused_joints),
        }
    listed = "".join(f"<dt>{fact}</dt><dd>{value}</dd>" for fact, value in facts.items() if value)
    figure_markup = f"<figure><figcaption>{_text(pictures.caption)}</figcaption></figure>" if any(pictures) else ""
    return f'<div class="panel">{figure_markup}<div>{_findings(asset.findings)}<dl>{listed}</dl></div></div>'


def _chips(chips: Iterable[tuple[str, str]]) -> str:
    return "".join(f'<span class="chip">{_text(name)} <small>{note}</small></span>' for name, note in chips)


def _findings(findings: Sequence[Finding]) -> str:
    entries = "".join(
        f'<li class="{finding.severity}"><code>{_text(finding.code)}</code> {_text(finding.message)}'
        f" <small>{_text(finding.hint)}</small></li>"
        for finding in sorted(findings, key=lambda finding: list(Severity).index(finding.severity))
    )
    return f'<ul class="findings">{entries}</ul>' if entries else ""


def _table(table: Table) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        looks = ("" if column.show else ' class="words"' for column in table.columns)
        markup = (f"<{tag}{look}><div>{_text(cell)}</div></{tag}>" for look, cell in zip(looks, cells, strict=True))
        return f"<tr>{''.join(markup)}</tr>"

    head = line("th", (column.heading for column in table.columns))
    body = "".join(line("td", (c.text(v) for c, v in zip(table.columns, row, strict=True))) for row in table.rows)
    return f'<details><summary>{_text(table.title)}</summary><table class="plain">{head}{body}</table></details>'
