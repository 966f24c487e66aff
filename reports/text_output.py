"""A report for people: notes and warnings by code, then errors by file, then one summary line."""

from collections.abc import Iterator, Sequence

from ..formats.findings import Finding, Severity
from ..formats.results import AssetResult, Report
from .escaping import terminal_text
from .sizes import counted
from .summary import all_findings, shown_name, summarise, summary_line
from .terminal import PLAIN, Style

# Findings shown under one code without --verbose. Errors are never cut.
SHOWN = {Severity.INFO: 3, Severity.WARNING: 10}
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
    for asset, finding in all_findings(report) if verbosity >= 0 else ():
        if finding.severity is not Severity.ERROR:
            groups.setdefault((finding.severity is Severity.WARNING, finding.code), []).append((asset, finding))
    blocks = [list(_code_block(groups[key], style, verbosity > 0)) for key in sorted(groups)]
    blocks += [list(_file_block(_title(asset), asset.findings, style)) for asset in report.assets if asset.findings]
    blocks.append(list(_file_block(WHOLE_RUN, report.findings, style)))
    return "\n".join("\n".join(block) + "\n" for block in blocks if block)


def _title(asset: AssetResult) -> str:
    return asset.path or shown_name(asset)


def _code_block(group: list[Located], style: Style, everything: bool) -> Iterator[str]:
    first = group[0][1]
    files = len({id(asset) for asset, _ in group if asset})
    spread = style.paint(f" in {counted(files, 'file')}" if files > 1 else "", "dim")
    yield f"{style.paint(first.severity, first.severity)} {style.paint(terminal_text(first.code), 'bold')}{spread}"
    shown = group if everything or len(group) <= SHOWN[first.severity] + 1 else group[: SHOWN[first.severity]]
    for asset, finding in shown:
        name = terminal_text(_title(asset) if asset else WHOLE_RUN)
        place = f" {terminal_text(finding.pointer)}" if finding.pointer else ""
        line = _wrapped(f"{name}{place}: {finding.message}", style, 2, hanging=4)
        yield line.replace(name + place, name + style.paint(place, "dim"), 1)
    if len(shown) < len(group):
        yield style.paint(f"  and {len(group) - len(shown):,} more (--verbose lists them)", "dim")
    for hint in dict.fromkeys(finding.hint for _, finding in shown if finding.hint):
        yield style.paint(_wrapped(f"hint: {hint}", style, 2, hanging=6), "dim")


def _file_block(title: str, findings: Sequence[Finding], style: Style) -> Iterator[str]:
    by_code: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.severity is Severity.ERROR:
            by_code.setdefault(finding.code, []).append(finding)
    if by_code:
        yield style.paint(terminal_text(title), "bold")
    for code, group in by_code.items():
        yield f"  {style.paint('error', 'error')} {style.paint(terminal_text(code), 'bold')}"
        for finding in group:
            place = f"{terminal_text(finding.pointer)}: " if finding.pointer else ""
            yield _wrapped(place + finding.message, style, 4, hanging=2).replace(place, style.paint(place, "dim"), 1)
        for hint in dict.fromkeys(finding.hint for finding in group if finding.hint):
            yield style.paint(_wrapped(f"hint: {hint}", style, 4, hanging=6), "dim")


def _wrapped(text: str, style: Style, indent: int, hanging: int) -> str:
    return style.wrap(terminal_text(text), indent, hanging=hanging)
