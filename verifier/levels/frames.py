"""Draws each level beside the full source, from as far away as a game would show it."""

from typing import NamedTuple

from ...formats.findings import Finding, error, warning
from ...runtime.errors import PoseError
from ...runtime.scene.presentation import PresentationError
from ..compare.frames import Leeway, Shot, Stage
from ..compare.hints import REPORT
from ..compare.numeric import NumericComparison
from ..compare.statue import Statue
from ..compare.trials import Instant, Subject
from ..reference.source import Source
from ..renderer import Renderer
from .distances import Shown

# Fewer triangles shade differently, and a texture slides a little over them, so some pixels are always wrong.
_LEVELS = 32  # Of 255, in a channel.
_MOST_SHARE = 0.2  # Of the pixels that the model covers. Sound levels of real models reach 7% at rest.


class Seen(NamedTuple):
    shots: list[Shot]
    worst_share: float
    findings: list[Finding]
    failed: list[Shot]


class LevelCamera:
    def __init__(self, renderer: Renderer, full: Source, numeric: NumericComparison) -> None:
        self._renderer, self._numeric = renderer, numeric
        subject = Subject(full, numeric.subject.model)
        self._statue = Statue(subject, [], numeric.allowance, numeric.materials.shown_images())

    def shoot(self, shown: Shown, worst: Instant | None) -> Seen:
        """At rest and in its worst pose, in frames in which its error is a pixel at most."""
        allowance = self._numeric.allowance
        leeway = Leeway(shown.error + allowance.tolerance + allowance.repair, _LEVELS, _MOST_SHARE)
        stage, shots, findings = Stage(self._renderer, shown.model, self._statue), [], []
        for instant in dict.fromkeys([worst or self._numeric.rest, self._numeric.rest]):
            try:
                shots += stage.shoot(instant, [], leeway)
            except (PoseError, PresentationError) as refusal:
                message = f"{shown} was not drawn in {instant}: {refusal.message}"
                findings.append(warning("VERIFY_UNDRAWABLE", "", message, "Its surface was still measured."))
        if failed := [shot for shot in shots if shot.wrong.sum() > shot.allowed(leeway)]:
            shot = max(failed, key=_wrong_share)
            message = (
                f"{shown} differs from the source in {len(failed)} of {len(shots)} frames; in the worst, "
                f"{shot.instant} seen from {shot.view} at {len(shot.wrong)} pixels a side, "
                f"{_wrong_share(shot):.0%} of the model's pixels are wrong, and {_MOST_SHARE:.0%} may be"
            )
            findings.append(error("VERIFY_LEVEL_FRAME", "", message, REPORT, count=len(failed)))
        return Seen(shots, max(map(_wrong_share, shots), default=0.0), findings, failed)


def _wrong_share(shot: Shot) -> float:
    wrong = int(shot.wrong.sum())
    return wrong / max(shot.covered, wrong, 1)
