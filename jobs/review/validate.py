"""Checks artifacts, output folders and sources. Writes nothing."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ...formats.findings import Finding, has_error
from ...formats.manifest import artifact_name
from ...formats.results import AssetResult, Report
from ..builds.build import not_converted
from ..builds.plan import name_problem
from ..builds.removal import folded
from ..files.discovery import FoundFile
from ..project.config import Config
from .checking import check_target, with_findings
from .gate import check_budgets
from .loading import examine_all
from .targets import Kind, Survey, Target
from .validate_output import OutputCheck


def validate(
    found: Survey,
    config: Config,
    flags: Mapping[str, Any],
    *,
    project: bool = False,
    source_root: str | None = None,
    workers: int | None = None,
) -> Report:
    """The ungraded report on a survey. `project` says that it stands for all of rigc.toml's sources."""
    results = [result for result, _ in examine_all(check_target, found.targets, "Validating", workers)]
    return conclude(found, results, config, flags, project=project, source_root=source_root)


def conclude(
    found: Survey,
    results: Sequence[AssetResult],
    config: Config,
    flags: Mapping[str, Any],
    *,
    project: bool = False,
    source_root: str | None = None,
) -> Report:
    """Add to the result of each target what only the manifests, its neighbours and the budgets can tell."""
    by_file = {target.file: result for target, result in zip(found.targets, results, strict=True)}
    assets, findings = [], [*found.findings, *not_converted(found.unconverted)]
    for output in found.outputs:
        check = OutputCheck(output, config, flags, project=project, source_root=source_root)
        assets += check.assets([by_file.pop(file) for file in output.files])
        findings += check.findings
    refusals = _name_problems(found.targets, config)
    assets += [with_findings(result, refusals.get(file, ())) for file, result in by_file.items()]
    if not (assets or found.excluded or has_error(findings)):
        findings.append(found.nothing_found())
    report = check_budgets(Report("validate", tuple(assets), tuple(findings)), config, whole=project)
    return replace(report, assets=tuple(with_findings(asset, ()) for asset in report.assets))


def _name_problems(targets: Sequence[Target], config: Config) -> dict[FoundFile, list[Finding]]:
    """Two folders are not known to share an output folder, unless both are sources of the project."""
    together = {os.path.realpath(path if path.is_dir() else path.parent) for path in config.sources}
    claims: dict[tuple[str, str], list[FoundFile]] = {}
    for file in (target.file for target in targets if target.kind is Kind.SOURCE):
        root = "" if file.root in together else file.root
        claims.setdefault((root, folded(artifact_name(file.name))), []).append(file)
    return {
        file: [problem] for rivals in claims.values() for file in rivals if (problem := name_problem(file, rivals, ""))
    }
