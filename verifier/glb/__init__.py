"""Verifies the GLB of --glb against the source.

The reference reads the GLB as it does any glTF file. What it finds is put into a model, and that goes through every
comparison that an artifact does. The artifact only says which part of the source each part stands for.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from ...formats.findings import Finding, error
from ...formats.model import Model
from ..compare.hints import REPORT
from ..reference.donor import Donor
from ..reference.errors import SourceError
from ..reference.primitives import Primitive, no_deltas
from ..reference.source import Source
from ..verification import Verdict, verify_model
from .reading import read_glb

if TYPE_CHECKING:
    from ..renderer import Renderer


def verify_glb(
    source: Source,
    artifact: Model,
    path: Path,
    *,
    roots: Sequence[Path] = (),
    measured: float | None = None,
    renderer: "Renderer | None" = None,
    clips: Sequence[Donor] = (),
) -> Verdict:
    """`roots` hold its external images. `measured` is the worst error, in metres, that the build recorded for it."""
    try:
        model, flat = read_glb(path, artifact, roots)
    except SourceError as fault:
        place = f" at {fault.pointer}" if fault.pointer else ""
        return Verdict((error("VERIFY_GLB", "", f"the GLB is wrong{place}: {fault.message}", REPORT),), {}, {})
    if accuracy := model.provenance.accuracy:
        accuracy = msgspec.structs.replace(accuracy, measured=accuracy.tolerance if measured is None else measured)
        model = replace(model, provenance=msgspec.structs.replace(model.provenance, accuracy=accuracy))
    verdict = verify_model(_as_gltf_allows(source, flat), model, renderer=renderer, clips=clips, loosely=True)
    return verdict._replace(findings=tuple(map(_of_the_glb, verdict.findings)))


def _as_gltf_allows(source: Source, flat: set[tuple[int, int]]) -> Source:
    """`flat` has the meshes and places of the primitives that have no normals in the GLB."""
    conceded: dict[Primitive, Primitive] = {}
    for draw in source.draws:
        if (primitive := draw.primitive) not in conceded:
            colors = None if primitive.colors is None else primitive.colors.clip(0, 1)
            conceded[primitive] = replace(primitive, colors=colors)
            if primitive.is_flat and (draw.mesh, draw.place) in flat:  # A loader shades both by their positions.
                normals, deltas = np.full_like(primitive.normals, np.nan), no_deltas(*primitive.morph_normals.shape[:2])
                conceded[primitive] = replace(conceded[primitive], normals=normals, morph_normals=deltas)
    return replace(source, draws=[replace(draw, primitive=conceded[draw.primitive]) for draw in source.draws])


def _of_the_glb(finding: Finding) -> Finding:
    message = finding.message.replace("the artifact", "the GLB")
    return msgspec.structs.replace(finding, message=message if "the GLB" in message else f"in the GLB: {message}")
