"""JSON output. schemas/report.json describes a report."""

import json
import re

import msgspec

from .. import __version__
from ..formats.results import Report
from .summary import summarise

REPORT_FORMAT = "rigc-report.1"


def json_text(document: object) -> str:
    """Indented and all ASCII, so that it reads the same in any console encoding and cannot act on a terminal."""
    try:
        text = msgspec.json.format(msgspec.json.encode(document), indent=2).decode()
    except UnicodeEncodeError:  # A file name that is not valid UTF-8.
        text = json.dumps(msgspec.to_builtins(document), indent=2)
    if not text.isascii() or "\x7f" in text:
        text = re.sub(r"[^\x00-\x7e]+", lambda match: json.dumps(match[0])[1:-1], text)
    return text.replace("##", "#\\u0023") + "\n"  # CI runners obey "##[" anywhere in a log.


def report_json(report: Report) -> str:
    summary = summarise(report)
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
