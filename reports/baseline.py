"""Findings that a project has accepted for now, keyed on file, code and name, since re-exports shift pointers."""

import json
from collections.abc import Collection, Iterable
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from ..formats.errors import OptionError
from ..formats.findings import Finding, Severity
from ..formats.names import composed
from ..formats.results import AssetResult, Report
from .output.json_output import json_text

if TYPE_CHECKING:
    from ..schemas import Passed

BASELINE_FORMAT = "rigc-baseline.1"
RUN = ""  # The file of a finding about the run as a whole.

Key = tuple[str, str]  # A finding's code and name.


class Accepted(NamedTuple):
    was_error: bool
    figure: float | None  # The most that a measure over its budget may be. None accepts any.


class Known(NamedTuple):
    """What is accepted of one file, and the hashes by which it is found under another name."""

    findings: dict[Key, Accepted]
    content_id: str | None = None
    source_sha256: str | None = None
    is_artifact: bool = False


Baseline = dict[str, Known]  # By file, composed.


class _Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    code: str
    name: str = ""
    severity: Severity = Severity.INFO
    figure: float | None = None


class _Asset(msgspec.Struct, omit_defaults=True, kw_only=True):
    source: str | None = None
    artifact: str | None = None
    content_id: str | None = None
    source_sha256: str | None = None
    findings: list[_Entry]


class _File(msgspec.Struct):
    schema: str
    assets: list[_Asset]
    findings: list[_Entry] = []


def file_of(asset: AssetResult | _Asset) -> str:
    return composed(asset.source or asset.artifact or RUN)


def key_of(finding: Finding | _Entry) -> Key:
    return finding.code, composed(finding.name)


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


def baseline_text(report: Report, earlier: Baseline, replaced: Collection[str] = ()) -> str:
    """A baseline of a report's errors and warnings, in a fixed order.

    What `earlier` lists for files that the report does not cover is kept, but for the `replaced` names.
    """
    checked = {*map(file_of, report.assets), *replaced}
    baseline = {file: deepcopy(known) for file, known in earlier.items() if file not in checked}
    for asset in [*report.assets, AssetResult(None, None, "passed", report.findings)]:
        _accept(baseline, asset, (finding for finding in asset.findings if finding.severity is not Severity.INFO))
    run = _entries(baseline.pop(RUN)) if RUN in baseline else []
    assets = [
        _Asset(
            source=None if known.is_artifact else file,
            artifact=file if known.is_artifact else None,
            content_id=known.content_id,
            source_sha256=known.source_sha256,
            findings=_entries(known),
        )
        for file, known in sorted(baseline.items())
    ]
    return json_text(_File(BASELINE_FORMAT, assets, run))


def _keyed(loaded: _File) -> Baseline:
    baseline: Baseline = {}
    for asset in [*loaded.assets, _Asset(findings=loaded.findings)]:
        _accept(baseline, asset, asset.findings)
    if RUN in baseline:
        baseline[RUN].findings.pop(("NO_FILES_FOUND", ""), None)  # A run that checked nothing must never pass.
    return baseline


def _accept(baseline: Baseline, asset: AssetResult | _Asset, findings: Iterable[Finding | _Entry]) -> None:
    """Of two findings with one key, the worse counts."""
    for finding in findings:
        known = Known({}, asset.content_id, asset.source_sha256, not asset.source)
        accepted = baseline.setdefault(file_of(asset), known).findings
        was_error, figure = accepted.get(key_of(finding), (False, finding.figure))
        figure = None if figure is None or finding.figure is None else max(figure, finding.figure)
        accepted[key_of(finding)] = Accepted(was_error or finding.severity is Severity.ERROR, figure)


def _entries(known: Known) -> list[_Entry]:
    return [
        _Entry(code, name, Severity.ERROR if was_error else Severity.WARNING, figure)
        for (code, name), (was_error, figure) in sorted(known.findings.items())
    ]
