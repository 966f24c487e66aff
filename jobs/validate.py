"""Checks artifacts, output folders and sources. Writes nothing."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from ..formats.findings import Finding, error, has_error
from ..formats.manifest import artifact_name
from ..formats.results import AssetResult, Report
from .config import Config
from .gate import check_budgets
from .loading import examine_all, load
from .removal import folded
from .targets import Kind, Survey, Target
from .validate_output import OutputCheck

if TYPE_CHECKING:
    from ..formats.model import Artifact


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


def check_target(target: Target) -> tuple[AssetResult, None]:
    result, artifact = load(target)
    return with_model_findings(result, artifact, target) if artifact else result, None


def with_model_findings(result: AssetResult, artifact: "Artifact", target: Target) -> AssetResult:
    if target.rules is None:
        return result
    from .gate_models import model_findings

    return with_findings(result, model_findings(artifact.model, target.rules))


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
    assets, findings = [], list(found.findings)
    for output in found.outputs:
        check = OutputCheck(output, config, flags, project=project, source_root=source_root)
        assets += check.assets([by_file.pop(file) for file in output.files])
        findings += check.findings
    clashes = _name_clashes(found.targets)
    assets += [with_findings(result, clashes.get(file.location, ())) for file, result in by_file.items()]
    if not (assets or found.excluded or has_error(findings)):
        findings.append(nothing_found())
    report = check_budgets(Report("validate", tuple(assets), tuple(findings)), config, whole=project)
    return replace(report, assets=tuple(with_findings(asset, ()) for asset in report.assets))


def with_findings(asset: AssetResult, added: Sequence[Finding]) -> AssetResult:
    findings = (*asset.findings, *added)
    return (
        replace(asset, findings=findings, status="failed" if has_error(findings) else "passed") if findings else asset
    )


def nothing_found() -> Finding:
    hint = "Check the path and `exclude` in rigc.toml. rigc looks for .rig, .glb, .gltf, .vrm and world files."
    return error("NO_FILES_FOUND", "", "no artifact or source was found", hint)


def _name_clashes(targets: Sequence[Target]) -> dict[str, list[Finding]]:
    claims: dict[tuple[str, str], list[Target]] = {}
    for target in targets:
        if target.kind is Kind.SOURCE:
            claims.setdefault((target.file.root, folded(artifact_name(target.file.name))), []).append(target)
    clashes: dict[str, list[Finding]] = {}
    for rivals in claims.values():
        if len(rivals) > 1:
            names = " and ".join(rival.file.name for rival in rivals)
            message = f"{names} would share the artifact {os.path.basename(artifact_name(rivals[0].file.name))}"
            finding = error("ARTIFACT_NAME_CLASH", "", message, "Rename or exclude all but one.")
            clashes |= {rival.file.location: [finding] for rival in rivals}
    return clashes
