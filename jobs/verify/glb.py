"""Adds the verdict on an artifact's GLB to that on the artifact."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...formats.findings import error, has_error
from ...formats.manifest import Entry, glb_beside
from ..files.ownership import is_built_glb

if TYPE_CHECKING:
    from ...formats.model import Model
    from ...verifier.reference.donor import Donor
    from ...verifier.reference.source import Source
    from ...verifier.renderer import Renderer
    from ...verifier.verification import Verdict


class Glb(NamedTuple):
    path: str
    folder: str  # Which its external images must be in.
    measured_error: float | None = None


def glb_of(artifact: str, folder: str, entry: Entry | None) -> Glb | None:
    """The one that the manifest lists. For an artifact of a single job, one beside it that --glb wrote."""
    path = glb_beside(artifact)
    if entry is None:
        return Glb(path, folder) if is_built_glb(path) else None
    return Glb(path, folder, entry.glb.measured_error) if entry.glb else None


def with_glb_verdict(
    verdict: "Verdict",
    glb: Glb,
    source: "Source",
    model: "Model",
    renderer: "Renderer | None",
    clips: "Sequence[Donor]",
) -> "Verdict":
    from ...verifier.glb import verify_glb

    if not os.path.isfile(glb.path):
        message = f"{os.path.basename(glb.path)} is in the manifest, but not there"
        missing = error("OUTPUT_MISSING", "", message, "Run `rigc compile` again.")
        return verdict._replace(findings=(*verdict.findings, missing))
    if has_error(verdict.findings):  # The GLB is read by the artifact's structure, which is then in doubt.
        return verdict
    own = verify_glb(
        source,
        model,
        Path(glb.path),
        roots=[Path(glb.folder)],
        measured=glb.measured_error,
        renderer=renderer,
        clips=clips,
    )
    known = {(finding.code, finding.pointer, finding.severity) for finding in verdict.findings}
    news = [each for each in own.findings if (each.code, each.pointer, each.severity) not in known]
    details = {**verdict.details, "glb": own.details} if own.details else dict(verdict.details)
    if own.images:
        details["pictured"] = f"the GLB in {own.details.pop('pictured')}"
    return verdict._replace(findings=(*verdict.findings, *news), details=details, images=own.images)
