"""A file's row on the HTML page, and the panel that it unfolds to."""

import base64
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...formats.findings import Severity
from ...formats.records import Repair
from ...formats.text import counted
from ...formats.units import format_distance
from ..budgets import MEASURES
from ..output.sizes import format_size
from ..output.summary import shown_name
from ..output.tables import Table, number
from .listing import Listed
from .markup import budget_bar, escaped, findings_list, plain_table, shares_chart
from .tables import COLUMNS, detail_tables
from .totals import figure

if TYPE_CHECKING:
    from .details import Details

SOURCE_BYTES = "source_bytes"
PAGE_COLUMNS = COLUMNS | {SOURCE_BYTES: number(SOURCE_BYTES, show=format_size)}
BUDGET_OF = {measure.field.removeprefix("census."): key for key, measure in MEASURES.items()}

_LEFT_TO_THE_TERMINAL = ("joints", "influences", "sections")  # Tables.
_UNMEASURED = ("bounds",)  # Columns. The clips' boxes would take longer than all the rest.


def marks_of(file: Listed) -> list[str]:
    """The values of the page's "show" filter that list the file."""
    severities = {finding.severity for finding in file.item.asset.findings}
    marks = {
        "findings": not severities.isdisjoint([Severity.ERROR, Severity.WARNING]),
        "errors": Severity.ERROR in severities,
        "warnings": Severity.WARNING in severities,
        "over": file.over_budget,
        "repaired": bool(file.repairs),
        "refused": file.refused,
    }
    return [mark for mark, holds in marks.items() if holds]


def figure_cell(key: str, value: float | None, bar: str = "") -> str:
    column = PAGE_COLUMNS[key]
    place = -1 if value is None else value
    return f'<td data-label="{column.heading}" data-value="{place}">{column.text(value)}{bar}</td>'


def row_of(file: Listed, keys: Sequence[str], *, pictured: bool) -> str:
    asset, _, pictures = file.item
    cells = []
    for key in keys:
        value = (file.source.total if file.source else None) if key == SOURCE_BYTES else figure(asset, key)
        cells.append(figure_cell(key, value, budget_bar(BUDGET_OF.get(key), value, file.limits)))
    name = escaped(shown_name(asset))
    folder, slash, stem = name.rpartition("/")
    images = _image("still", "png", pictures.still) + _image("moving", "webp", pictures.moving)
    frame = f'<span class="frame">{images}</span>' if pictured else ""
    return (
        f'<tbody data-terms="{escaped(_search_terms(file))}" data-marks="{" ".join(marks_of(file))}">'
        f'<tr class="asset"><th data-value="{name}"><button aria-expanded="false">{frame}'
        f'<span class="name"><small>{folder}{slash}</small>{stem}</span></button></th>'
        f"{_badges(file)}{''.join(cells)}</tr>"
        f'<tr class="more" hidden><td colspan="{2 + len(keys)}">{_panel(file, keys)}</td></tr></tbody>'
    )


def _search_terms(file: Listed) -> str:
    asset, details, _ = file.item
    terms = [shown_name(asset), *(finding.code for finding in (*asset.findings, *file.accepted))]
    terms += [repair.code for repair in file.repairs]
    for rows in (details.clips, details.materials, details.textures) if details else ():
        terms += [row.name or "" for row in rows]
    return " ".join(dict.fromkeys(terms))


def _badges(file: Listed) -> str:
    counts = Counter(finding.severity for finding in file.item.asset.findings)
    errors, warnings, moved = counts[Severity.ERROR], counts[Severity.WARNING], _furthest(file.repairs)
    badges = [
        (file.refused, "error", "refused"),
        (errors, "error", counted(errors, "error")),
        (file.over_budget, "error", "over budget"),
        (warnings, "warning", counted(warnings, "warning")),
        (file.repairs, "repaired", "repaired" + (f", {format_distance(moved)}" if moved else "")),
        (file.accepted, "accepted", f"{len(file.accepted):,} accepted"),
    ]
    markup = "".join(f'<span class="badge {look}">{text}</span>' for shown, look, text in badges if shown)
    gravity = errors * 1_000_000 + warnings + moved / (1 + moved)  # Among equals, the largest repair comes first.
    return f'<td class="badges" data-value="{gravity}">{markup}</td>'


def _image(look: str, kind: str, data: bytes | None) -> str:
    return (
        f'<img class="{look}" alt="" src="data:image/{kind};base64,{base64.b64encode(data).decode()}">' if data else ""
    )


def _panel(file: Listed, keys: Sequence[str]) -> str:
    asset, details, pictures = file.item
    in_the_row = {(COLUMNS[key].heading, COLUMNS[key].text(figure(asset, key))) for key in keys if key in COLUMNS}
    in_the_row |= {("source", shown_name(asset)), ("palette matrices", dict(in_the_row)["palette"])}
    facts = {"compiles with": "; or ".join(asset.rescued_by)}
    sections = []
    if details and (output := file.output):
        summary, *tables = detail_tables(asset, details, "html")
        error = next(value for fact, value in summary.rows if fact == "measured error")
        facts = {"artifact": asset.artifact or "", **_accuracy_facts(details, error)}
        facts |= {fact: value for fact, value in summary.rows if fact not in facts and (fact, value) not in in_the_row}
        facts["unused joints"] = ", ".join(details.unused_joints)
        sections.append(f"<h2>Where the bytes go</h2>{shares_chart(file.source, output)}")
        sections += [_section(table) for table in _worth_showing(tables)]
    listed = "".join(f"<dt>{fact}</dt><dd>{escaped(value)}</dd>" for fact, value in facts.items() if value)
    picture = f"<figure><figcaption>{escaped(pictures.caption)}</figcaption></figure>" if any(pictures) else ""
    findings = findings_list(asset.findings, file.accepted)
    return f'<div class="panel">{picture}<div>{findings}<dl>{listed}</dl>{"".join(sections)}</div></div>'


def _accuracy_facts(details: "Details", error: str) -> dict[str, str]:
    """The measured error is that of rounding alone, so a model that was repaired or simplified is not "exact"."""
    changes = {
        "repairs moved vertices": _furthest(details.repairs),
        "simplifying moved the surface": details.levels[0].error if details.levels else 0,
    }
    if moves := [f"{change} by up to {format_distance(metres)}" for change, metres in changes.items() if metres]:
        error = f"{error if details.accuracy else 'nothing is rounded'}, but {' and '.join(moves)}"
    return {"repairs": "; ".join(map(_repair_text, details.repairs)), "measured error": error}


def _repair_text(repair: Repair) -> str:
    effect = f"vertices moved by up to {format_distance(repair.distance)}" if repair.distance else "no vertex moved"
    return f"{repair.code}: {effect}"


def _furthest(repairs: Sequence[Repair]) -> float:
    return max((repair.distance for repair in repairs), default=0)


def _worth_showing(tables: Sequence[Table]) -> list[Table]:
    """Clips come last, since there may be hundreds."""
    shown = [table for table in tables if table.rows and table.key not in _LEFT_TO_THE_TERMINAL]
    return sorted(shown, key=lambda table: table.key == "clips")


def _section(table: Table) -> str:
    return f"<h2>{escaped(table.title)}</h2>{plain_table(table, _UNMEASURED)}"
