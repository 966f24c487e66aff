"""Checks one target, and holds it to the project's rules for models. This is what a worker runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...formats.findings import Finding, has_error
from ...formats.results import AssetResult
from .loading import load
from .targets import Target

if TYPE_CHECKING:
    from ...formats.model import Artifact


def check_target(target: Target) -> tuple[AssetResult, None]:
    result, artifact = load(target)
    return with_model_findings(result, artifact, target) if artifact else result, None


def with_model_findings(result: AssetResult, artifact: "Artifact", target: Target) -> AssetResult:
    if target.rules is None:
        return result
    from .gate_models import model_findings

    return with_findings(result, model_findings(artifact.model, target.rules))


def with_findings(asset: AssetResult, added: Sequence[Finding]) -> AssetResult:
    findings = (*asset.findings, *added)
    return (
        replace(asset, findings=findings, status="failed" if has_error(findings) else "passed") if findings else asset
    )
