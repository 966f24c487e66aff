"""Holds an artifact to the options of its build, so that it cannot excuse a fault by declaring it."""

from dataclasses import replace

import msgspec

from ...compiler.options import CompileOptions, requested_edits
from ...formats.findings import Finding, error
from ...formats.model import Model
from ...formats.records import Accuracy
from ...formats.units import format_distance, parse_distance
from ...runtime.size import working_size
from ...verifier.compare.allowance import GROWTH
from .image_options import images_as_asked
from .level_options import level_problems


def _accuracy(model: Model, tolerance: str | None) -> Accuracy | None:
    """What the artifact declares, cut down to what was asked for."""
    if (declared := model.provenance.accuracy) is None or tolerance is None:
        return None
    asked, size = parse_distance(tolerance), working_size(model)
    if declared.tolerance <= asked.metres(size + GROWTH * declared.tolerance):
        return declared
    return msgspec.structs.replace(declared, tolerance=asked.metres(size))


def as_asked(model: Model, options: CompileOptions, *, adds_clips: bool = False) -> tuple[Model, list[Finding]]:
    """The model with no allowance beyond the options, and a finding for each way in which it departs from them."""
    declared, accuracy = model.provenance, _accuracy(model, options.tolerance)
    problems = []
    if declared.accuracy and accuracy != declared.accuracy:
        asked = options.tolerance or "an exact artifact"
        problems.append(
            f"declares a tolerance of {format_distance(declared.accuracy.tolerance)}, but the build asked for {asked}"
        )
    if declared.unit_scale != options.unit_scale:
        problems.append(f"has a unit scale of {declared.unit_scale:g}, but the build asked for {options.unit_scale:g}")
    if options.scene is not None and str(options.scene) not in (str(declared.scene), declared.scene_name):
        problems.append(f"holds scene {declared.scene}, but the build asked for {options.scene!r}")
    if options.collision and model.collision is None and len(model.draws):
        problems.append("has no collision triangles, but the build asked for them")
    edits = requested_edits(options)  # One that changes nothing is not declared.
    if adds_clips:  # The files are inputs of the build, and no option.
        edits = (*(edit for edit in declared.edits if edit.option == "add_clips"), *edits)
    problems += [
        f"declares the edit {edit}, which the build did not ask for" for edit in declared.edits if edit not in edits
    ]
    provenance = msgspec.structs.replace(
        declared,
        accuracy=accuracy,
        scene=None if options.scene is None else declared.scene,  # None is the source's own choice.
        unit_scale=options.unit_scale,
        repairs=declared.repairs if options.fit else (),
        edits=edits,
    )
    images, image_problems = images_as_asked(model.surfaces.images, options)
    problems += [*image_problems, *level_problems(model, options)]
    findings = [
        error("VERIFY_OPTIONS", "", f"the artifact {problem}", "Run `rigc compile` again.") for problem in problems
    ]
    return replace(model, provenance=provenance, surfaces=replace(model.surfaces, images=images)), findings
