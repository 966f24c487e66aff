"""A report's counts, and the line that ends its text."""

from collections import Counter
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from ...formats.findings import Finding, Severity
from ...formats.results import AssetResult, Gain, Report
from ...formats.text import counted
from ...formats.units import format_distance
from .sizes import format_size

_STATUS_ORDER = ("compiled", "cached", "refused", "passed", "failed")


class Summary(msgspec.Struct, frozen=True):
    assets: int
    statuses: dict[str, int]
    errors: int
    warnings: int
    infos: int
    rescued_by: dict[str, int]  # Refused sources that compile with each set of flags.


def all_findings(report: Report) -> Iterator[tuple[AssetResult | None, Finding]]:
    """Each finding with its asset; None for one about the run as a whole."""
    yield from ((asset, finding) for asset in report.assets for finding in asset.findings)
    yield from ((None, finding) for finding in report.findings)


def worst_first(report: Report) -> list[tuple[AssetResult | None, Finding]]:
    """For a reader that stops early: by severity, and each file's first finding before any file's second."""
    ranks, seen = list(Severity), Counter[tuple[int, Severity]]()

    def rank(found: tuple[AssetResult | None, Finding]) -> tuple[int, int]:
        group = id(found[0]), found[1].severity
        seen[group] += 1
        return ranks.index(found[1].severity), seen[group]

    return sorted(all_findings(report), key=rank)


def without_notes(report: Report) -> Report:
    def kept(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(finding for finding in findings if finding.severity is not Severity.INFO)

    assets = tuple(replace(asset, findings=kept(asset.findings)) for asset in report.assets)
    return replace(report, assets=assets, findings=kept(report.findings))


def sentence(finding: Finding) -> str:
    place = f" (at {finding.pointer})" if finding.pointer else ""
    return f"{finding.message.removesuffix('.')}{place}. {finding.hint}".rstrip()


def shown_path(asset: AssetResult) -> str:
    return asset.path or shown_name(asset)


def shown_name(asset: AssetResult) -> str:
    return asset.source or asset.artifact or asset.path or ""


def summarise(report: Report) -> Summary:
    statuses: Counter[str] = Counter(asset.status for asset in report.assets)
    severities = Counter(finding.severity for _, finding in all_findings(report))
    rescues = Counter(flags for asset in report.assets for flags in asset.rescued_by)
    return Summary(
        len(report.assets),
        {status: statuses[status] for status in _STATUS_ORDER if statuses[status]},
        severities[Severity.ERROR],
        severities[Severity.WARNING],
        severities[Severity.INFO],
        {flags: rescues[flags] for flags in sorted(rescues, key=len)},
    )


def summary_line(summary: Summary, note: str = "") -> str:
    """As in "48 files: 36 compiled, 12 refused; 14 errors, 3 warnings; --fit would rescue 11"."""
    statuses = ", ".join(f"{count:,} {status}" for status, count in summary.statuses.items())
    rescues = [f"{flags} would rescue {count:,}" for flags, count in summary.rescued_by.items()]
    parts = [
        counted(summary.assets, "file") + (f": {statuses}" if statuses else ""),
        f"{counted(summary.errors, 'error')}, {counted(summary.warnings, 'warning')}",
        ", ".join(rescues),
        note,
    ]
    return "; ".join(filter(None, parts))


def gain_note(gain: Gain) -> str:
    """As in "1.0 MiB of sources became 102.4 KiB of .rig (10%); worst error 0.9 mm by rounding in a.glb"."""
    outputs = {".rig": gain.artifact_bytes, ".glb": gain.glb_bytes, "images": gain.image_bytes}
    sizes = [
        f"{format_size(size)} of {kind} ({size / gain.source_bytes:.0%})" for kind, size in outputs.items() if size
    ]
    largest_first = sorted(gain.worst_errors.items(), key=lambda item: item[1], reverse=True)
    errors = [f"{format_distance(metres)} by {cause} in {source}" for cause, (metres, source) in largest_first]
    worst = f"worst error {', '.join(errors) or 0}"
    return f"{format_size(gain.source_bytes)} of sources became {', '.join(sizes)}; {worst}"
