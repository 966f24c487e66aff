"""Tables, as aligned text, Markdown or CSV."""

import csv
import io
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .escaping import csv_text, markdown_text, terminal_text
from .terminal import Style

Row = Sequence[Any]  # Plain values, which a column turns into words. None is an empty cell.

_NARROWEST_NAME = 24


class Column(NamedTuple):
    key: str  # The heading in CSV.
    heading: str
    show: Callable[[Any], str] | None = None  # For a number, which is set flush right.

    def text(self, value: Any) -> str:
        return "" if value is None else self.show(value) if self.show else str(value)


class Table(NamedTuple):
    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    total: Row | None = None
    headed: bool = True  # False for a list of facts, whose columns need no headings.


def words(key: str, heading: str | None = None) -> Column:
    return Column(key, key.replace("_", " ") if heading is None else heading)


def number(key: str, heading: str | None = None, show: Callable[[Any], str] = "{:,}".format) -> Column:
    return words(key, heading)._replace(show=show)


def table_text(table: Table, style: Style) -> str:
    from rich.cells import cell_len

    headings = [[column.heading for column in table.columns]] if table.headed else []
    grid = headings + [[terminal_text(cell) for cell in row] for row in _shown_rows(table)]
    widths = [max(map(cell_len, cells)) for cells in zip(*grid, strict=True)]
    if style.width and table.columns[-1].show:
        # On a narrow terminal, a long name gets a line of its own and the figures stay in their columns.
        widths[0] = min(widths[0], max(style.width - sum(widths[1:]) - 2 * len(widths), _NARROWEST_NAME))
    lines = []
    for row in grid:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [
            gap + cell if col.show else cell + gap for col, cell, gap in zip(table.columns, row, gaps, strict=True)
        ]
        if cell_len(row[0]) > widths[0]:
            cells[0] += "\n" + " " * widths[0]
        lines.append("  ".join(cells).rstrip())
    if table.headed:
        lines[0] = style.paint(lines[0], "dim")
    if table.total:
        lines[-1] = style.paint(lines[-1], "bold")
    title = [style.paint(terminal_text(table.title), "bold")] if table.title else []
    return "\n".join(title + lines) + "\n"


def table_markdown(table: Table) -> str:
    rows = [[markdown_text(cell) for cell in row] for row in _shown_rows(table)]
    if table.total:
        rows[-1] = [f"**{cell}**" if cell else "" for cell in rows[-1]]
    headings = [column.heading if table.headed else "" for column in table.columns]
    rule = ["---:" if column.show else "---" for column in table.columns]
    title = f"### {markdown_text(table.title)}\n\n" if table.title else ""
    return title + "".join(f"| {' | '.join(row)} |\n" for row in [headings, rule, *rows])


def table_csv(table: Table) -> str:
    """Plain numbers, and no row of totals, which would be sorted and summed with the rest."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column.key for column in table.columns)
    writer.writerows([csv_text(value) if isinstance(value, str) else value for value in row] for row in table.rows)
    return text.getvalue()


def _shown_rows(table: Table) -> list[list[str]]:
    rows = [*table.rows, table.total] if table.total else table.rows
    return [[column.text(value) for column, value in zip(table.columns, row, strict=True)] for row in rows]
