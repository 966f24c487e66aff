"""Holds a report to a project's rules: budgets, severity overrides and the baseline. Imports nothing heavy."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from ...formats.findings import Finding, Severity, has_error, info, warning
from ...formats.results import AssetResult, Report
from ...formats.text import counted
from ...reports.baseline import RUN, Accepted, Baseline, Key, file_of, key_of
from ...reports.budgets import MEASURES, asset_overruns, folder_overruns
from ...reports.output.sizes import listing
from ..project.config import Config, Settings
from .gate_names import baseline_names

# The errors that say nothing against an artifact's validity, and so the only ones that a project may lower.
POLICY_PREFIXES = ("BUDGET_", "REQUIRED_", "SKELETON_", "OUTPUT_MISSING", "OUTPUT_STALE", "OUTPUT_UNLISTED")
_WORLD_MEASURES = {"PALETTE_LIMIT": "palette_matrices", "GPU_BUDGET": "gpu_bytes"}  # These findings have no name.
_WRITE_AGAIN = "Write it again with `rigc validate --write-baseline FILE`, so that no gain is lost unnoticed."
_KEPT = "It stays an error whatever [severity] says, because the file is not valid."


def check_budgets(report: Report, config: Config, *, output: Path | None = None, whole: bool = False) -> Report:
    """Add a finding for each budget that an asset, or all of them together, exceed.

    With `output`, the folder of a compile, also apply the rules that need the model (required names, the skeleton).
    `whole` says that the report covers the whole project, so that an override which matches nothing is a mistake.
    """
    if config.path is None:
        return report
    settings = [settings_of(asset, config) for asset in report.assets]
    from_models: Mapping[int, Sequence[Finding]] = {}
    if output is not None and any(each.model_rules for each in settings):
        from .gate_memo import remembered_findings

        from_models = remembered_findings(report.assets, [each.model_rules for each in settings], output)
    assets = []
    for index, (asset, each) in enumerate(zip(report.assets, settings, strict=True)):
        added = [*asset_overruns(asset, each.limits), *from_models.get(index, ())] if asset.census else []
        assets.append(replace(asset, findings=(*asset.findings, *added)) if added else asset)
    run = [*folder_overruns(assets, config.folder_limits), *(_idle_overrides(assets, config) if whole else ())]
    return replace(report, assets=tuple(assets), findings=(*report.findings, *run))


def grade(
    report: Report,
    config: Config,
    *,
    baseline: Baseline | None = None,
    warnings_as_errors: bool = False,
    part: bool = False,
) -> Report:
    """Apply the severity overrides, drop what the baseline holds, and settle each asset's status.

    The status of a compile says whether an artifact was written, so grading never changes it. `part` says that
    the report leaves out some of the project, so that a smaller total is no gain.
    """
    grader = _Grader(baseline or {}, warnings_as_errors, part)
    files, renamed = baseline_names(report.assets, config, baseline or {})
    assets = []
    for asset, file in zip(report.assets, files, strict=True):
        if asset.findings:
            findings = grader.graded(file, asset.findings, settings_of(asset, config).severity)
            status = asset.status
            if status in ("passed", "failed"):
                status = "failed" if has_error(findings) else "passed"
            if findings != asset.findings or status != asset.status:
                asset = replace(asset, findings=findings, status=status)
        assets.append(asset)
    run = grader.graded(RUN, report.findings, config.severity)
    return replace(report, assets=tuple(assets), findings=(*run, *grader.baseline_note(set(files), renamed)))


def settings_of(asset: AssetResult, config: Config) -> Settings:
    return config.settings_for(file_of(asset), asset.path)


def _is_binding(finding: Finding) -> bool:
    return finding.severity is Severity.ERROR and not finding.code.startswith(POLICY_PREFIXES)


class _Grader:
    def __init__(self, baseline: Baseline, warnings_as_errors: bool, part: bool) -> None:
        self.baseline = baseline
        self.warnings_as_errors = warnings_as_errors
        self.part = part
        self.hidden = 0
        self.met: set[tuple[str, Key]] = set()
        self.shrunk: list[str] = []

    def graded(self, file: str, findings: Sequence[Finding], overrides: Mapping[str, str]) -> tuple[Finding, ...]:
        kept = []
        known = self.baseline[file].findings if file in self.baseline else {}
        for finding in findings:
            accepted = known.get(key_of(finding))
            # A repair that was accepted as a warning does not excuse a refusal under the same code.
            if accepted and (accepted.was_error or not _is_binding(finding)):
                self.met.add((file, key_of(finding)))
                if (grown := self._ratchet(file, finding, accepted)) is None:
                    self.hidden += 1
                    continue
                finding = grown
            severity = overrides.get(finding.code, finding.severity)
            if severity != Severity.ERROR and _is_binding(finding):
                kept.append(replace(finding, hint=f"{finding.hint} {_KEPT}".lstrip()))
            elif severity != "off":
                severity = Severity.ERROR if self.warnings_as_errors and severity == Severity.WARNING else severity
                kept.append(finding if severity == finding.severity else replace(finding, severity=Severity(severity)))
        return tuple(kept)

    def _ratchet(self, file: str, finding: Finding, accepted: Accepted) -> Finding | None:
        """The finding, if its figure has grown past the accepted one."""
        if finding.figure is None or accepted.figure is None or finding.figure == accepted.figure:
            return None
        measure = MEASURES[_WORLD_MEASURES.get(finding.code, finding.name)]
        was, now = measure.show(accepted.figure), measure.show(finding.figure)
        if finding.figure > accepted.figure:
            how = " slightly" if was == now else ""
            return replace(finding, message=f"{finding.message}; it has grown{how} from the baseline's {was}")
        if file != RUN or not self.part:
            self.shrunk.append(f"{measure.label} of {file or 'all assets'} from {was} to {now}")
        return None

    def baseline_note(self, files: set[str], renamed: Mapping[str, str]) -> list[Finding]:
        listed = [(file, key) for file in files & self.baseline.keys() for key in self.baseline[file].findings]
        gone = len(set(listed) - self.met)
        if not (self.hidden or gone or renamed):
            return []
        outdated = [f", and lists {gone:,} that no longer occur"] if gone else []
        if self.shrunk:
            first, *rest = self.shrunk
            outdated.append(f"; it can be tightened: {first}" + (f", and {len(rest):,} more" if rest else ""))
        if renamed:
            outdated.append(f"; it still has {listing(list(renamed.values()))} as {listing(list(renamed))}")
        message = f"the baseline hides {counted(self.hidden, 'finding')}{''.join(outdated)}"
        return [info("BASELINE_APPLIED", "", message, _WRITE_AGAIN if outdated else "--no-baseline shows them.")]


def _idle_overrides(assets: Sequence[AssetResult], config: Config) -> list[Finding]:
    used = {index for asset in assets for index in config.overrides_for(file_of(asset), asset.path)}
    return [
        warning(
            "CONFIG_OVERRIDE_UNUSED",
            "",
            f"{config.path}: override[{index}] ({', '.join(globs.globs)}) matches no file",
            "Check its spelling. A glob is matched against the path inside the source folder.",
            name=", ".join(globs.globs),
        )
        for index, globs in enumerate(config.override_globs)
        if assets and index not in used
    ]
