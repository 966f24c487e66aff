"""Lossy compression within a measured distance. See docs/tolerance.md."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from ...formats.findings import Finding, info, warning
from ...formats.model import Model
from ...formats.records import Accuracy
from ...formats.units import format_distance, parse_distance
from ...runtime.size import working_size
from ..bodies import Body
from .bodies import pairings
from .panels import TooFastError
from .rig import Encoded, RigTarget
from .rounding import round_model
from .target import Part, TargetFor


def compress(
    model: Model, tolerance: str, clips: Sequence[Model], findings: list[Finding], bodies: Sequence[Body] = ()
) -> tuple[Model, dict[str, Encoded]]:
    """Return the lossy model, and payloads that decode to exactly its arrays. `model` must have its rest data."""
    return compress_for(RigTarget, "", model, tolerance, clips, findings, bodies)


def compress_for(
    target: TargetFor[Part],
    output: str,
    model: Model,
    tolerance: str,
    clips: Sequence[Model],
    findings: list[Finding],
    bodies: Sequence[Body] = (),
) -> tuple[Model, dict[str, Part]]:
    """For any format. `output` is what a finding calls it, if it is not the artifact."""
    size = working_size(model)
    metres = parse_distance(tolerance).metres(size)
    pairs = pairings(model, bodies, tolerance, metres)
    cause, hint = "no rounding keeps this model", "A larger --tolerance gives a smaller artifact."
    try:
        # Where everything is in one spot, levers still need some length to compare with.
        roundable = metres > 0 and len(model.nodes)
        found = round_model(model, metres, size or 1.0, clips, target, pairs) if roundable else None
    except TooFastError:
        found, hint = None, "Check the clips for rotations that flip from key to key."
        cause = "the clips turn too far between their keys to check that this model stays"
    if found is None:
        found = model, {}, Accuracy(metres, 0.0, holds_axes=True)
        message = f"{cause} within {format_distance(metres)}, so its exact data was stored"
        message += f" in {output}" if output else ""
        findings.append(info("TOLERANCE_KEPT_EXACT", "", message, hint))
    elif len(model.clips.nodes) and not (len(model.draws) or pairs):
        findings.append(_unmeasured(metres))
    model, encoded, accuracy = found
    model = replace(model, provenance=msgspec.structs.replace(model.provenance, accuracy=accuracy))
    return model, encoded


def _unmeasured(metres: float) -> Finding:
    message = (
        f"these clips were rounded for no body: {format_distance(metres)} is promised for this file's own nodes, "
        "and not for the vertices of a model that plays them"
    )
    hint = "Compile it together with its bodies and name it with --clips, or with `clips` in rigc.toml."
    return warning("LIBRARY_UNMEASURED", "/animations", message, hint)
