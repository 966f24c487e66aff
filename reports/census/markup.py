"""Small pieces of the HTML page. Whatever a user wrote goes through `escaped`."""

import html
from collections.abc import Sequence

from ...formats.findings import Finding, Severity
from ...formats.text import printable
from ..budgets import MEASURES, Limits
from ..output.sizes import format_size
from ..output.tables import Column, Table
from .byte_shares import PARTS, Shares

_NEARLY_FULL = 0.9


def escaped(text: str) -> str:
    return html.escape(printable(text))


def budget_bar(key: str | None, value: float | None, limits: Limits) -> str:
    """With the amount by which the value is over."""
    if key is None or key not in limits or value is None:
        return ""
    limit, show = limits[key], MEASURES[key].show
    share = value / limit if limit else float(value > 0)
    look = "over" if value > limit else "near" if share > _NEARLY_FULL else "within"
    label = f"{share:.0%} of the budget of {show(limit)}"
    bar = f'<span class="bar {look}" role="img" title="{label}"><i style="width:{min(share, 1):.0%}"></i></span>'
    return bar + (f'<small class="excess">{show(value - limit)} over</small>' if value > limit else "")


def findings_list(findings: Sequence[Finding], accepted: Sequence[Finding]) -> str:
    def entry(finding: Finding, look: str, note: str = "") -> str:
        place = f" <small>at {escaped(finding.pointer)}</small>" if finding.pointer else ""
        return (
            f'<li class="{look}">{note}<code>{escaped(finding.code)}</code> {escaped(finding.message)}{place}'
            f' <small class="hint">{escaped(finding.hint)}</small></li>'
        )

    entries = [entry(f, f.severity) for f in sorted(findings, key=lambda f: list(Severity).index(f.severity))]
    entries += [entry(finding, "accepted", "Accepted by the baseline: ") for finding in accepted]
    return f'<ul class="findings">{"".join(entries)}</ul>' if entries else ""


def plain_table(table: Table, left_out: Sequence[str] = ()) -> str:
    """Without its empty columns. A cell carries its heading, for a screen too narrow for columns."""
    grid = [[column.text(value) for column, value in zip(table.columns, row, strict=True)] for row in table.rows]
    kept = [(at, column) for at, column in enumerate(table.columns) if column.key not in left_out]
    kept = [(at, column) for at, column in kept if any(row[at] for row in grid)]

    def cell(tag: str, column: Column, text: str) -> str:
        look = "" if column.show else ' class="words"'
        return f'<{tag}{look} data-label="{escaped(column.heading)}">{escaped(text)}</{tag}>'

    head = "".join(cell("th", column, column.heading) for _, column in kept)
    body = "".join(f"<tr>{''.join(cell('td', column, row[at]) for at, column in kept)}</tr>" for row in grid)
    return f'<table class="plain"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def shares_chart(source: Shares | None, output: Shares) -> str:
    """A bar for each side, on one scale, over a table of the same figures."""
    sides = {"source": source, "output": output} if source else {"output": output}
    longest = max(shares.total for shares in sides.values()) or 1
    bars = "".join(
        f'<span>{side}</span><span class="stack">'
        + "".join(f'<i class="{p}" style="width:{n / longest:.2%}"></i>' for p, n in zip(PARTS, s.parts, strict=True))
        + "</span>"
        for side, s in sides.items()
    )
    columns = [(*shares.parts, shares.total) for shares in sides.values()]
    rows = []
    for part, sizes in zip((*PARTS, "total"), zip(*columns, strict=True), strict=True):
        kept = [f"{sizes[1] / sizes[0]:.0%}" if sizes[0] else ""] if source else []
        cells = "".join(f"<td>{text}</td>" for text in (*map(format_size, sizes), *kept))
        label = "JSON, other" if part == "other" else part
        rows.append(f'<tr><th class="{part}">{label}</th>{cells}</tr>' if any(sizes) else "")
    head = "".join(f"<th>{heading}</th>" for heading in ("", *sides, *(["of source"] if source else [])))
    table = f"<table><tr>{head}</tr>{''.join(rows)}</table>"
    return f'<div class="shares"><div class="stacks" aria-hidden="true">{bars}</div>{table}</div>'
