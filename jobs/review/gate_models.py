"""The project's rules that need the model itself: required names, the skeleton, and error relative to size."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from ...formats.errors import OptionError
from ...formats.findings import Finding, error
from ...formats.model import Model
from ...reports.budgets import overrun
from ...reports.skeleton import Skeleton, skeleton_findings, skeleton_of
from ...schemas import suggestion
from ..files.hashes import Signature, signature
from ..project.config import ModelRules


def model_findings(model: Model, rules: ModelRules) -> list[Finding]:
    """Raises OptionError if the skeleton's file is of no use, since that is a fault of rigc.toml."""
    clips = [clip.name for clip in model.clips.records]
    findings = [
        *_missing("REQUIRED_CLIP_MISSING", "clip", rules.required_clips, clips),
        *_missing("REQUIRED_JOINT_MISSING", "joint", rules.required_joints, model.nodes.names),
    ]
    accuracy = model.provenance.accuracy
    if accuracy and rules.relative_error is not None and accuracy.measured > rules.relative_error * model.size:
        findings.append(overrun("measured_error", accuracy.measured, rules.relative_error * model.size))
    if rules.skeleton:
        reference = _reference(rules.skeleton, signature(str(rules.skeleton)))
        findings += skeleton_findings(model, reference, rules.skeleton.name, rules.skeleton_tolerance)
    return findings


def _missing(code: str, kind: str, required: Sequence[str], names: Iterable[str | None]) -> Iterator[Finding]:
    present = {name for name in names if name}
    for name in required:
        if name not in present:
            near = suggestion(name, sorted(present.difference(required))).replace("did you mean", "is it")
            hint = f"Add or rename the {kind}; names must match exactly."
            yield error(code, "", f"the required {kind} {name!r} is missing{near}", hint, name=name)


@lru_cache(16)
def _reference(path: Path, version: Signature | None) -> Skeleton:
    """`version` is in the cache's key, so that a watching build sees an edit."""
    from ...compiler.options import CompileOptions
    from .loading import load
    from .targets import file_target

    if version is None:
        raise OptionError(f"the skeleton {path} is not a file")
    # Only its joints matter, so it is compiled in the most forgiving way.
    result, artifact = load(file_target(str(path))._replace(options=CompileOptions(fit=True, profile="wide")))
    if artifact is None:
        cause = next(finding for finding in result.findings if finding.severity == "error")
        raise OptionError(f"the skeleton {path} cannot be used: {cause.code}: {cause.message}")
    skeleton = skeleton_of(artifact.model)
    if not skeleton.joints:
        raise OptionError(f"the skeleton {path} has no joints")
    return skeleton
