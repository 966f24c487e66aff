"""JSON output. schemas/report.json describes a report."""

import codecs
import json

import msgspec

from ... import __version__
from ...formats.results import Report
from .summary import Summary, summarise

REPORT_FORMAT = "rigc-report.1"
_ESCAPE = "rigc.json"


def _escape(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


codecs.register_error(_ESCAPE, _escape)


def json_text(document: object) -> str:
    """Indented and all ASCII, so that it reads the same in any console encoding and cannot act on a terminal."""
    try:
        text = msgspec.json.format(msgspec.json.encode(document), indent=2).decode()
    except UnicodeEncodeError:  # A file name that is not valid UTF-8.
        text = json.dumps(msgspec.to_builtins(document), indent=2)
    text = text.encode("ascii", _ESCAPE).decode().replace("\x7f", "\\u007f")
    if "#" in text:  # CI runners obey "##[" anywhere in a log.
        text = text.replace("##", "#\\u0023")
    return text + "\n"


def report_json(report: Report, summary: Summary | None = None) -> str:
    """`summary` is given if the report leaves findings out."""
    summary = summary or summarise(report)
    return json_text(
        {
            "schema": REPORT_FORMAT,
            "version": __version__,
            "command": report.command,
            "ok": not summary.errors,
            "summary": summary,
            "assets": report.assets,
            "findings": report.findings,
        }
    )
