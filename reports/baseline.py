"""Findings that a project has accepted for now, keyed on file, code and name, since re-exports shift pointers."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ..formats.errors import OptionError
from ..formats.findings import Finding, Severity
from ..formats.results import AssetResult, Report
from .output.json_output import json_text

if TYPE_CHECKING:
    from ..schemas import Passed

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


def read_baseline(path: Path, passed: "Passed | None" = None) -> Baseline:
    """Read a baseline, or the JSON report of an earlier run. Raises OptionError."""
    from ..schemas import DocumentError, load_document

    try:
        loaded = msgspec.convert(load_document(path, "baseline", passed), _File)
    except DocumentError as error:
        raise OptionError(f"{error}. `rigc validate --write-baseline FILE` writes a baseline") from error
    return _keyed(loaded)


def parse_baseline(text: str) -> Baseline:
    """The baseline that `baseline_text` has just made."""
    return _keyed(msgspec.convert(json.loads(text), _File))


def _keyed(loaded: _File) -> Baseline:
    baseline: Baseline = {}
    for asset in [*loaded.assets, _Asset(findings=loaded.findings)]:
        for entry in asset.findings:
            key = (file_of(asset), entry.code, entry.name)
            baseline[key] = baseline.get(key, False) or entry.severity is Severity.ERROR
    baseline.pop((RUN, "NO_FILES_FOUND", ""), None)  # A run that checked nothing must never pass.
    return baseline


def baseline_text(report: Report, earlier: Baseline) -> str:
    """A baseline of a report's errors and warnings, sorted so that it changes only when they do.

    What `earlier` lists for files that the report does not cover is kept.
    """
    checked = set(map(file_of, report.assets))
    loose = {asset.artifact for asset in report.assets if not asset.source}
    files: dict[str, set[_Entry]] = {RUN: _entries(report.findings)}
    for asset in report.assets:
        files.setdefault(file_of(asset), set()).update(_entries(asset.findings))
    for (file, code, name), was_error in earlier.items():
        if file not in checked:
            files.setdefault(file, set()).add(_Entry(code, name, Severity.ERROR if was_error else Severity.WARNING))
    run = sorted(files.pop(RUN))
    assets = [
        _Asset(source=None if file in loose else file, artifact=file if file in loose else None, findings=sorted(found))
        for file, found in sorted(files.items())
        if found
    ]
    return json_text(_File(BASELINE_FORMAT, assets, run))


def _entries(findings: Iterable[Finding]) -> set[_Entry]:
    return {_Entry(f.code, f.name, f.severity) for f in findings if f.severity is not Severity.INFO}
