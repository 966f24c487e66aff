"""Findings that a project has accepted for now, keyed on file, code and name, since re-exports shift pointers."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from ..formats.errors import OptionError
from ..formats.findings import Finding, Severity
from ..formats.results import AssetResult, Report
from .json_output import json_text

BASELINE_FORMAT = "rigc-baseline.1"
RUN = ""  # The file of a finding about the run as a whole.

Key = tuple[str, str, str]
Baseline = dict[Key, bool]  # Whether the finding was an error.


class _Entry(msgspec.Struct, frozen=True, order=True, omit_defaults=True):
    code: str
    name: str = ""
    severity: Severity = Severity.INFO


class _Asset(msgspec.Struct, omit_defaults=True, kw_only=True):
    source: str | None = None
    artifact: str | None = None
    findings: list[_Entry]


class _File(msgspec.Struct):
    schema: str
    assets: list[_Asset]
    findings: list[_Entry] = []


def file_of(asset: AssetResult | _Asset) -> str:
    return asset.source or asset.artifact or RUN


def read_baseline(path: Path) -> Baseline:
    """Read a baseline, or the JSON report of an earlier run. Raises OptionError."""
    from ..schemas import DocumentError, load_document

    try:
        loaded = msgspec.convert(load_document(path, "baseline"), _File)
    except DocumentError as error:
        raise OptionError(f"{error}. `rigc validate --write-baseline FILE` writes a baseline") from error
    baseline: Baseline = {}
    for asset in [*loaded.assets, _Asset(findings=loaded.findings)]:
        for entry in asset.findings:
            key = (file_of(asset), entry.code, entry.name)
            baseline[key] = baseline.get(key, False) or entry.severity is Severity.ERROR
    baseline.pop((RUN, "NO_FILES_FOUND", ""), None)  # A run that checked nothing must never pass.
    return baseline


def baseline_text(report: Report) -> str:
    """A baseline of a report's errors and warnings, sorted so that it changes only when they do."""
    assets = [
        _Asset(source=asset.source, artifact=None if asset.source else asset.artifact, findings=entries)
        for asset in sorted(report.assets, key=file_of)
        if (entries := _entries(asset.findings))
    ]
    return json_text(_File(BASELINE_FORMAT, assets, _entries(report.findings)))


def _entries(findings: Iterable[Finding]) -> list[_Entry]:
    return sorted({_Entry(f.code, f.name, f.severity) for f in findings if f.severity is not Severity.INFO})
