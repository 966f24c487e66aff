"""Holds a simplified mesh, and each level of detail, to the distance from the source's surface that it declares."""

from typing import TYPE_CHECKING, Any, NamedTuple

from ...formats.edit import at_level
from ...formats.findings import Finding
from ...formats.model import Model
from ..compare.numeric import NumericComparison
from ..reference.source import Source
from .distances import LevelMeter, Shown

if TYPE_CHECKING:
    from ..compare.frames import Shot
    from ..renderer import Renderer


class LevelVerdict(NamedTuple):
    findings: list[Finding]
    details: list[dict[str, Any]]  # docs/verify.md lists them.
    failed_shots: list["Shot"]


def verify_levels(full: Source, numeric: NumericComparison, renderer: "Renderer | None") -> LevelVerdict:
    """`full` has all the source's triangles. `numeric` has compared the vertices, and lends its poses."""
    shown = _shown(numeric.subject.model)
    meter = LevelMeter(full, numeric, shown)
    findings, failed = meter.findings(), []
    details: list[dict[str, Any]] = [
        {
            "level": each.number,
            "triangles": len(each.model.geometry.triangles),
            "declared": each.error,
            "distance": worst.distance,
            "pose": str(worst.instant or "every pose"),
        }
        for each, worst in zip(shown, meter.worst, strict=True)
    ]
    if renderer is not None:
        from .frames import LevelCamera

        camera = LevelCamera(renderer, full, numeric)
        for each, worst, figures in zip(shown, meter.worst, details, strict=True):
            seen = camera.shoot(each, worst.instant)
            figures |= {"frames": len(seen.shots), "wrong_share": seen.worst_share}
            findings += seen.findings
            failed += seen.failed
        renderer.admit({})
    return LevelVerdict(findings, details, failed)


def _shown(model: Model) -> list[Shown]:
    simplified, levels = model.provenance.simplified, enumerate(model.geometry.levels, 1)
    own = [Shown(0, simplified.error, model)] if simplified else []
    return own + [Shown(number, level.error, at_level(model, number)) for number, level in levels]
