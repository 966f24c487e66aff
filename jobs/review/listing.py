"""Holds a census to the project's rules, as `rigc validate` would, for the HTML page."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...formats.findings import Finding
from ...formats.manifest import Entry, resolve
from ...formats.results import AssetResult, Report
from ...reports.baseline import Baseline, key_of
from ...reports.census.byte_shares import Shares
from ...reports.census.listing import Listed, Listing
from ...reports.census.totals import Item
from ..files.discovery import FoundFile
from ..project.config import Config
from .gate import grade, settings_of
from .inspection import Inspection
from .source_shares import source_shares
from .targets import Kind, Survey, Target
from .validate import conclude

_BUDGET_CODES = ("BUDGET_", "REQUIRED_")
_REFUSED = "OUTPUT_SOURCE_REFUSED"
_BASELINE_HINT = "They are listed as accepted, here and in each row. --no-baseline counts them as errors and warnings."


class _Built(NamedTuple):
    output: str
    entry: Entry


def listing_of(
    found: Survey,
    inspection: Inspection,
    config: Config,
    flags: Mapping[str, Any],
    baseline: Baseline | None,
    *,
    project: bool,
) -> Listing:
    # Checking an output folder reorders its results and adds some, so each carries its place along.
    tagged = [replace(asset, details={"item": index}) for index, asset in enumerate(inspection.checked)]
    report = _with_refused_sources(conclude(found, tagged, config, flags, project=project), found)
    graded, whole = (
        grade(report, config, baseline=known, warnings_as_errors=config.warnings_as_errors)
        for known in (baseline, None)
    )
    built = _entries_of_artifacts(found)
    files = []
    for plain, asset, unhidden in zip(report.assets, graded.assets, whole.assets, strict=True):
        item, source = Item(asset, None), None
        refused = asset.artifact is None and not any(f.code.startswith("OUTPUT_") for f in plain.findings)
        if asset.details:
            target = found.targets[asset.details["item"]]
            item = inspection.items[asset.details["item"]]._replace(asset=asset)
            refused = target.kind is Kind.SOURCE and item.details is None
            source = _source_of(target, built.get(target.file)) if item.details else None
        over = any(finding.code.startswith(_BUDGET_CODES) for finding in plain.findings)
        files.append(Listed(item, _limits(item, config), _hidden(unhidden, asset), over, refused, source))
    findings = [_for_the_page(finding) for finding in graded.findings if finding.code != _REFUSED]
    return Listing(files, findings, [f for f in _hidden(whole, graded) if f.code != _REFUSED], config.folder_limits)


def has_budgets(listing: Listing, config: Config) -> bool:
    rules = [settings_of(file.item.asset, config).model_rules for file in listing.files]
    required = any(each.required_clips or each.required_joints for each in rules if each)
    return required or bool(listing.limits) or any(file.limits for file in listing.files)


def _with_refused_sources(report: Report, found: Survey) -> Report:
    """Of an output folder by itself, `rigc validate` gives only a warning for each."""
    named = {finding.name for finding in report.findings if finding.code == _REFUSED}
    refused = [
        AssetResult(e.source, None, "failed", e.findings, rescued_by=e.rescued_by, path=e.source_path(output.path))
        for output in found.outputs
        for e in output.entries
        if e.artifact is None and e.source in named
    ]
    return replace(report, assets=(*report.assets, *refused))


def _entries_of_artifacts(found: Survey) -> dict[FoundFile, _Built]:
    built: dict[FoundFile, _Built] = {}
    for output in found.outputs:
        entries = {entry.artifact: entry for entry in output.entries}
        built |= {file: _Built(output.path, entries[file.name]) for file in output.files if file.name in entries}
    return built


def _source_of(target: Target, built: _Built | None) -> Shares | None:
    if target.kind is Kind.SOURCE:
        return source_shares(target.file.location, target.file.root, target.asset_root)
    if built is None or built.entry.content is None:
        return None
    output, entry = built
    asset_root = entry.asset_root and resolve(output, entry.asset_root)
    return source_shares(entry.source_path(output), entry.source_root(output), asset_root, entry.content)


def _limits(item: Item, config: Config) -> Mapping[str, float]:
    """With a budget for the measured error in metres, though it be given as a share of the model's size."""
    settings = settings_of(item.asset, config)
    share = settings.model_rules.relative_error if settings.model_rules else None
    if share is None or item.details is None:
        return settings.limits
    return {**settings.limits, "measured_error": share * item.details.size}


def _hidden(without: AssetResult | Report, with_baseline: AssetResult | Report) -> Sequence[Finding]:
    shown = set(map(key_of, with_baseline.findings))
    return [finding for finding in without.findings if key_of(finding) not in shown]


def _for_the_page(finding: Finding) -> Finding:
    advises_the_flag = finding.code == "BASELINE_APPLIED" and "--no-baseline" in finding.hint
    return replace(finding, hint=_BASELINE_HINT) if advises_the_flag else finding
