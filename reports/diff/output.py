"""A diff as text, Markdown for a pull request, or JSON. schemas/diff.json describes the JSON."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from ... import __version__
from ...formats.findings import Finding, Severity
from ...formats.text import counted
from ...formats.units import format_distance
from ..census.tables import COLUMNS
from ..output.escaping import markdown_text, terminal_text
from ..output.json_output import json_text
from ..output.sizes import listing
from ..output.tables import Table, number, table_markdown, words
from ..output.terminal import Style
from .changes import Change
from .motion import Motion

DIFF_FORMAT = "rigc-diff.1"
_HEADLINE = ("triangles", "joints", "clips", "file_bytes", "gpu_bytes")
_MOST_LINES = 8  # Of one kind of change in one file.
_COMMENT_CHARACTERS = 60_000  # GitHub refuses a comment of more than 65,536.
_LOOKS = {"added": "good", "removed": "error", "changed": "warning", "unreadable": "error"}

Figures = dict[str, tuple[float | None, float | None]]  # Old and new, for the figures that differ.


class AssetDiff(msgspec.Struct):
    name: str
    status: Literal["added", "removed", "renamed", "changed", "unchanged", "unreadable"]
    figures: Figures = {}
    changes: list[Change] = []
    motion: Motion | None = None
    findings: tuple[Finding, ...] = ()
    was: str | None = None  # Its old name, if that was another.


class Diff(msgspec.Struct):
    assets: Sequence[AssetDiff]
    totals: Figures
    findings: Sequence[Finding]

    @property
    def errors(self) -> int:
        findings = (*self.findings, *(finding for asset in self.assets for finding in asset.findings))
        return sum(finding.severity is Severity.ERROR for finding in findings)

    @property
    def notable(self) -> list[AssetDiff]:
        return [asset for asset in self.assets if asset.status != "unchanged" or asset.figures]


def diff_json(diff: Diff) -> str:
    head = {"schema": DIFF_FORMAT, "version": __version__, "ok": not diff.errors}
    return json_text(head | msgspec.structs.asdict(diff))


def diff_text(diff: Diff, style: Style) -> str:
    blocks = []
    for asset in diff.notable:
        status = style.paint(asset.status, _LOOKS.get(asset.status, "dim"))
        lines = [f"{status} {style.paint(terminal_text(asset.name), 'bold')}"]
        facts = list(_facts(asset))
        width = max((len(topic) for topic, _ in facts), default=0)
        for topic, text in facts:
            line = style.wrap(f"{topic:<{width}}  {terminal_text(text)}", 2, hanging=width + 2)
            lines.append(line.replace(topic, style.paint(topic, "error" if topic == "error" else "dim"), 1))
        blocks.append("\n".join(lines))
    blocks += [terminal_text(f"error {finding.code}: {finding.message}") for finding in diff.findings]
    return "\n\n".join([*blocks, style.paint(_summary(diff), "error" if diff.errors else "good")]) + "\n"


def diff_markdown(diff: Diff) -> str:
    """Files with errors come first, and details stop where a comment would become too long to post."""
    assets = sorted(diff.notable, key=lambda asset: not asset.findings)
    text = f"**{markdown_text(_summary(diff))}**\n"
    text += "".join(f"\n- {markdown_text(f'{finding.code}: {finding.message}')}\n" for finding in diff.findings)
    rows = [
        [asset.name, asset.status + (" (error)" if asset.findings else "")]
        + [_figure(key, *asset.figures[key]) if key in asset.figures else None for key in _HEADLINE]
        + [_distance(asset.motion.distance) if asset.motion else None]
        for asset in assets
    ]
    figures = [number(key, COLUMNS[key].heading, str) for key in _HEADLINE]
    table = Table("", "", [words("file"), words("status"), *figures, number("moved", show=str)], rows)
    pieces = ["\n", *table_markdown(table).splitlines(keepends=True)] if rows else []
    for asset in assets:
        if asset.status in ("renamed", "changed", "unreadable"):
            facts = "".join(f"- **{topic}**: {markdown_text(fact)}\n" for topic, fact in _facts(asset) if topic)
            pieces.append(f"\n### {markdown_text(asset.name)}\n\n{facts}")
    for piece in pieces:
        if len(text) + len(piece) > _COMMENT_CHARACTERS:
            return f"{text}\nThe rest is left out. `rigc diff --format json` has it all.\n"
        text += piece
    return text


def motion_text(motion: Motion) -> str:
    if not motion.distance:
        return "nothing"
    subject = " (by joint origins)" if motion.method == "nodes" else ""
    return f"{_distance(motion.distance)} in {motion.pose}{subject}"


def _summary(diff: Diff) -> str:
    statuses = Counter(asset.status for asset in diff.assets)
    parts = [counted(len(diff.assets), "file") + ": " * bool(statuses)]
    parts[0] += ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
    if "file_bytes" in diff.totals:
        parts.append(f"file bytes {_figure('file_bytes', *diff.totals['file_bytes'])}")
    if distances := [asset.motion.distance for asset in diff.assets if asset.motion]:
        parts.append(f"largest move {_distance(max(distances))}")
    return "; ".join([*parts, *([counted(diff.errors, "error")] if diff.errors else [])])


def _facts(asset: AssetDiff) -> Iterator[tuple[str, str]]:
    yield from (("error", f"{finding.code}: {finding.message}") for finding in asset.findings)
    if asset.was:
        yield "was", asset.was
    if asset.status in ("added", "removed"):
        shown = [(COLUMNS[key], old if new is None else new) for key, (old, new) in asset.figures.items()]
        yield (
            "had" if asset.status == "removed" else "has",
            ", ".join(f"{column.heading} {column.text(value)}" for column, value in shown if column.key in _HEADLINE),
        )
        return
    if asset.motion:
        rest = asset.motion.rest
        at_rest = f"; {_distance(rest)} at rest" if rest != asset.motion.distance else ""
        yield "moved", motion_text(asset.motion) + at_rest
    for key, (old, new) in asset.figures.items():
        if not (key.startswith("drawn_") and asset.figures.get(key.removeprefix("drawn_")) == (old, new)):
            yield COLUMNS[key].heading, _figure(key, old, new)
    groups: dict[tuple[str, str], list[Change]] = {}
    for change in asset.changes:
        groups.setdefault((change.kind, change.change), []).append(change)
    for (kind, what), group in groups.items():
        yield from _group_facts(f"{kind} {what}", group, asset.motion.clips if asset.motion and kind == "clip" else {})
    if asset.status == "changed" and not (asset.changes or asset.figures or (asset.motion and asset.motion.distance)):
        yield "note", "only names, extras, node order or other metadata differ"


def _group_facts(topic: str, group: list[Change], moves: dict[str, float]) -> Iterator[tuple[str, str]]:
    if not any(change.detail for change in group):
        yield topic, listing([change.name for change in group], _MOST_LINES)
        return
    group = sorted(group, key=lambda change: -moves.get(change.name, 0))
    for change in group[:_MOST_LINES]:
        moved = f"; moved {_distance(moves[change.name])}" if moves.get(change.name) else ""
        yield topic, f"{change.name!r}: {change.detail}{moved}"
    if group[_MOST_LINES:]:
        yield topic, f"and {len(group) - _MOST_LINES:,} more"


def _figure(key: str, old: float | None, new: float | None) -> str:
    text = COLUMNS[key].text
    if old is None or new is None:
        return f"{text(old) or 'none'} → {text(new) or 'none'}"
    return f"{text(old)} → {text(new)} ({'+' if new > old else '-'}{text(abs(new - old))})"


def _distance(metres: float) -> str:
    if 0 < metres < 1e-6:
        return "under 0.001 mm"
    return format_distance(metres) if math.isfinite(metres) else "without bound"
