"""A report for people: notes and warnings by code, then errors by file, then one summary line."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...formats.findings import Finding, Severity
from ...formats.results import AssetResult, Report
from ...formats.text import counted
from .escaping import terminal_text
from .summary import all_findings, shown_name, shown_path, summarise, summary_line
from .terminal import PLAIN, Style

# Lines under one heading without --verbose. Errors have a heading for each file, so no failed file goes unnamed.
SHOWN = {Severity.INFO: 3, Severity.WARNING: 20, Severity.ERROR: 5}
WHOLE_RUN = "(all files)"

Located = tuple[AssetResult | None, Finding]


def report_text(report: Report, style: Style = PLAIN, *, verbosity: int = 0, note: str = "") -> str:
    """`verbosity` is -1 for errors alone and 1 for everything; `note` joins the summary line."""
    summary = summarise(report)
    look = "error" if summary.errors else "warning" if summary.warnings else "good"
    last = style.paint(terminal_text(summary_line(summary, note)), look)
    return "\n".join(filter(None, [findings_text(report, style, verbosity=verbosity), f"{last}\n"]))


def findings_text(report: Report, style: Style, *, verbosity: int) -> str:
    groups: dict[tuple[bool, str], list[Located]] = {}
    earlier: Counter[Severity] = Counter()
    for asset, finding in all_findings(report) if verbosity >= 0 else ():
        if finding.severity is Severity.ERROR:
            continue
        if asset and asset.status == "cached" and not verbosity:
            earlier[finding.severity] += 1
        else:
            groups.setdefault((finding.severity is Severity.WARNING, finding.code), []).append((asset, finding))
    blocks = [list(_code_block(groups[key], style, verbosity > 0)) for key in sorted(groups)]
    blocks.append([style.paint(_earlier_line(earlier), "dim")] if earlier else [])
    files = [(shown_path(asset), asset.findings) for asset in report.assets if asset.findings]
    blocks += [list(_file_block(*file, style, verbosity > 0)) for file in [*files, (WHOLE_RUN, report.findings)]]
    return "\n".join("\n".join(block) + "\n" for block in blocks if block)


def _earlier_line(counts: Counter[Severity]) -> str:
    kinds = [(counts[Severity.WARNING], "warning"), (counts[Severity.INFO], "note")]
    return f"{' and '.join(counted(*kind) for kind in kinds if kind[0])} in cached files (--verbose lists them)"


def _code_block(group: list[Located], style: Style, everything: bool) -> Iterator[str]:
    first = group[0][1]
    files = len({id(asset) for asset, _ in group if asset})
    yield _heading(first, style) + style.paint(f" in {counted(files, 'file')}" if files > 1 else "", "dim")
    if not everything and files > 1:  # A line for each file says more than many lines for the first few.
        firsts: dict[int, Located] = {}
        for asset, finding in group:
            firsts.setdefault(id(asset or finding), (asset, finding))
        shown = list(firsts.values())[: SHOWN[first.severity]]
    else:
        shown = group if everything else group[: SHOWN[first.severity]]
    lines = [(f"{shown_name(asset)}: " if asset else "", finding) for asset, finding in shown]
    yield from _lines(lines, len(group) - len(shown), style, 2)


def _file_block(title: str, findings: Sequence[Finding], style: Style, everything: bool) -> Iterator[str]:
    by_code: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.severity is Severity.ERROR:
            by_code.setdefault(finding.code, []).append(finding)
    if by_code:
        yield style.paint(terminal_text(title), "bold")
    for group in by_code.values():
        shown = group if everything else group[: SHOWN[Severity.ERROR]]
        yield f"  {_heading(group[0], style)}"
        yield from _lines([("", finding) for finding in shown], len(group) - len(shown), style, 4)


def _heading(finding: Finding, style: Style) -> str:
    return f"{style.paint(finding.severity, finding.severity)} {style.paint(terminal_text(finding.code), 'bold')}"


def _lines(shown: Sequence[tuple[str, Finding]], left_out: int, style: Style, indent: int) -> Iterator[str]:
    for lead, finding in shown:
        place = terminal_text(f"[{finding.pointer}]") if finding.pointer else ""
        line = style.wrap(f"{terminal_text(lead + finding.message)} {place}".rstrip(), indent, hanging=2)
        yield line.removesuffix(place) + style.paint(place, "dim") if line.endswith(place) else line
    if left_out:
        yield style.paint(style.wrap(f"and {left_out:,} more (--verbose lists them)", indent), "dim")
    for hint in dict.fromkeys(finding.hint for _, finding in shown if finding.hint):
        advice, start, table = hint.partition("\n[options.")  # A table for rigc.toml keeps its lines, to be copied.
        yield style.wrap(f"hint: {terminal_text(advice)}", indent, hanging=6).replace(
            "hint:", style.paint("hint:", "info"), 1
        )
        yield from (" " * (indent + 6) + terminal_text(line) for line in (start + table).split("\n")[1:])
