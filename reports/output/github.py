"""A report for GitHub Actions: annotations, of which a step shows ten of each level, and the step's summary."""

from ...formats.findings import Severity
from ...formats.results import Report
from .escaping import markdown_text, terminal_text
from .summary import Summary, sentence, shown_name, shown_path, summarise, summary_line, worst_first

STEP_SUMMARY_BYTES = 1 << 20  # GitHub drops a step's whole summary if it is larger.

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
_LAST_LINE_BYTES = 200


def report_github(report: Report, note: str = "", summary: Summary | None = None) -> str:
    """`summary` is given if the report leaves findings out."""
    lines = []
    for asset, finding in worst_first(report):
        place = f"file={_property(shown_path(asset))}," if asset else ""
        # The log shows an annotation without its file, so the message names it.
        text = terminal_text((f"{shown_name(asset)}: " if asset else "") + sentence(finding)).replace("%", "%25")
        lines.append(f"::{_LEVELS[finding.severity]} {place}title={_property(finding.code)}::{text}")
    return "\n".join([*lines, terminal_text(summary_line(summary or summarise(report), note))]) + "\n"


def append_step_summary(path: str, report: Report, summary: Summary, note: str) -> None:
    """List every finding that there is room for, after what the step has written so far."""
    found = worst_first(report)
    pieces = [f"\n### rigc {report.command}\n\n{markdown_text(summary_line(summary, note))}\n\n"]
    pieces[0] += "| Level | File | Code | Finding |\n|---|---|---|---|\n" if found else ""
    for asset, finding in found:
        cells = (_LEVELS[finding.severity], shown_path(asset) if asset else "", finding.code, sentence(finding))
        pieces.append(f"| {' | '.join(map(markdown_text, cells))} |\n")
    with open(path, "ab") as file:
        for written, piece in enumerate(text.encode() for text in pieces):
            if file.tell() + len(piece) > STEP_SUMMARY_BYTES - _LAST_LINE_BYTES:
                rest = f"\nThere is no room for {len(pieces) - written:,} more. `--format json` has them all.\n"
                file.write(rest.encode() if written else b"")
                break
            file.write(piece)


def _property(text: str) -> str:
    return terminal_text(text).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
