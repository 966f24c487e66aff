"""Verifies one model against its source, by numbers and then by frames."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ..formats.findings import Finding, error, has_error, warning
from ..formats.materials import extensions_in
from ..formats.model import Model
from ..formats.png_checksums import damaged_chunk
from ..formats.units import format_distance
from ..runtime.errors import PoseError
from ..runtime.scene.presentation import PresentationError
from .compare.hints import REPORT
from .compare.left_meshes import check_left_meshes
from .compare.motion import Worst
from .compare.numeric import NumericComparison, furthest
from .compare.pixels import MOST_PIXELS, failure_images
from .compare.root_motion import with_root_motion
from .compare.surfaces import pose_pairs
from .compare.trials import ClipTrial
from .levels import verify_levels
from .levels.reduction import reduced_like
from .reference.donor import Donor
from .reference.source import Source
from .trimming import follow_trimming
from .trimming.nodes import with_source_pointer

if TYPE_CHECKING:
    from .compare.frames import Shot
    from .renderer import Renderer

_DRAWN_CLIPS = 2
_NOTICEABLE = 1.05
_UNDERSTATED = 1.5  # The compiler measures at other instants, so its figure is only near ours.


class Verdict(NamedTuple):
    findings: tuple[Finding, ...]
    details: dict[str, Any]  # docs/verify.md lists them.
    images: dict[str, bytes]  # After a failure with a renderer: "reference", "result" and "difference", as PNG.

    @property
    def passed(self) -> bool:
        return not has_error(self.findings)


def _located(worst: Worst) -> dict[str, Any]:
    trial, number = worst.instant or (None, 0)
    return {
        "distance": worst.distance,
        "pose": str(worst.instant or "every pose"),
        "clip": trial.clip if isinstance(trial, ClipTrial) else None,
        "seconds": float(trial.seconds[number]) if isinstance(trial, ClipTrial) else None,
    }


def _other_repair(model: Model) -> dict[str, Any]:
    """The reference makes these repairs too, so the distance is the one that the artifact records."""
    repairs = [each for each in model.provenance.repairs if each.code != "EXTRA_INFLUENCE_SET" and each.distance]
    worst = max(repairs, key=lambda each: each.distance, default=None)
    return {"distance": worst.distance if worst else 0.0, "code": worst.code if worst else None}


def _omissions(source: Source, model: Model) -> Iterator[Finding]:
    """One for each kind of thing, at its first place."""
    dropped = tuple(f"/animations/{clip.index}/" for clip in source.dropped_clips)
    places: dict[str, list[str]] = {}
    for pointer, what in source.omissions:
        if not pointer.startswith(dropped):
            places.setdefault(what, []).append(pointer)
    hint = "An artifact cannot hold it. If the game needs it, load it from the source."
    for what, pointers in places.items():
        message = f"the artifact lacks {what}, which can change the picture"
        yield warning("VERIFY_LEFT_OUT", pointers[0], message, hint, count=len(pointers))
    carried = set(extensions_in(model.surfaces.materials)).difference(model.provenance.required_extensions)
    for name in sorted(carried.intersection(source.required_extensions)):
        message = f"the source requires {name}, and the artifact does not say so"
        yield warning("VERIFY_LEFT_OUT", "/extensionsRequired", message, "Compile again.")


def _damaged_images(source: Source, model: Model) -> Iterator[Finding]:
    carried = {image.data for image in model.surfaces.images}
    for index, data in enumerate(source.surfaces.images):
        if data and data in carried and (offset := damaged_chunk(data)) is not None:
            message = f"image {index} is damaged in the chunk at byte {offset:,}, and so is the artifact's copy"
            yield warning("VERIFY_IMAGE_DAMAGED", f"/images/{index}", message, "Copy or save the image again.")


def _details(numeric: NumericComparison) -> dict[str, Any]:
    draws = numeric.subject.source.draws
    influences = [draw.primitive.influences for draw in draws if draw.primitive.influences is not None]
    images = [{"image": pair[0], **each.figures} for pair, each in sorted(numeric.materials.measured.items())]
    return {
        "poses": sum(trial.count for trial in numeric.trials),
        "vertices": sum(len(draw.primitive.positions) for draw in draws),
        "repaired_vertices": sum(int(each.crowded.sum()) for each in influences),
        "undefined_vertices": sum(int(each.undefined.sum()) for each in influences),
        "tolerance": numeric.allowance.tolerance,
        "worst_vertex": _located(furthest([motion.sound for motion in numeric.motions])),
        "worst_repaired_vertex": _located(furthest([motion.repaired for motion in numeric.motions])),
        "other_repair": _other_repair(numeric.subject.model),
        "worst_node": _located(numeric.nodes.worst),
        "worst_normal_degrees": numeric.surfaces.worst_degrees,
    } | ({"encoded_images": images} if images else {})


def _caveats(numeric: NumericComparison, details: dict[str, Any]) -> Iterator[Finding]:
    if count := details["undefined_vertices"]:
        message = (
            f"not measured, for lack of any usable weight in the source: {count:,} of {details['vertices']:,} vertices"
        )
        hint = "Give them weights in the authoring tool; until then, look at where --fit has put them."
        yield warning("VERIFY_UNDEFINED_VERTICES", "", message, hint, count=count)
    accuracy, sound = numeric.subject.model.provenance.accuracy, furthest([each.sound for each in numeric.motions])
    if accuracy and sound.instant and sound.distance <= sound.allowed:
        rounding = sound.allowed - accuracy.tolerance
        if sound.distance > accuracy.measured * _UNDERSTATED + rounding:
            message = (
                f"a vertex is {format_distance(sound.distance)} off in {sound.instant}: within the tolerance, "
                f"but the artifact records {format_distance(accuracy.measured)} as its worst error"
            )
            yield warning("VERIFY_MEASURED_ERROR", "", message, "Compile again, with any --clips that were given here.")
    allowance, worst = numeric.allowance, furthest([motion.repaired for motion in numeric.motions])
    declared = allowance.repair + allowance.tolerance
    if declared * _NOTICEABLE + allowance.slack < worst.distance <= worst.allowed:
        message = (
            f"keeping four joints moves a vertex by {format_distance(worst.distance)} in {worst.instant}, "
            f"where the artifact declares {format_distance(declared)}"
        )
        yield warning("VERIFY_REPAIR_DISTANCE", "", message, "If that is too far, limit the weights to four joints.")


def _shoot(numeric: NumericComparison, renderer: "Renderer") -> tuple[list["Shot"], list[Finding]]:
    from .compare.frames import Stage
    from .compare.statue import Statue

    subject, pairs, allowance = numeric.subject, numeric.pairs, numeric.allowance
    stage = Stage(renderer, subject.model, Statue(subject, pairs, allowance, numeric.materials.shown_images()))
    shots, findings = [], []
    faulty = numeric.worst_fault.instant
    for instant in dict.fromkeys([*([faulty] if faulty else []), *numeric.samples(_DRAWN_CLIPS)]):
        try:
            shots += stage.shoot(instant, pose_pairs(pairs, instant, allowance))
        except (PoseError, PresentationError) as refusal:
            hint = "Its vertices were still compared. Pass --no-render to compare nothing else."
            findings.append(warning("VERIFY_UNDRAWABLE", "", f"{instant} was not drawn: {refusal.message}", hint))
    renderer.admit({})
    return shots, [*findings, *stage.findings]


def _frame_findings(shots: Sequence["Shot"], counts: Sequence[int]) -> Iterator[Finding]:
    if not shots:
        hint = "The warnings say why. Pass --no-render to compare vertices alone."
        yield error("VERIFY_NO_FRAMES", "", "the model has a mesh, but no frame of it could be compared", hint)
    elif failed := sum(count > MOST_PIXELS for count in counts):
        shot = shots[counts.index(max(counts))]
        message = (
            f"{failed} of {len(shots)} frames differ from the source; the worst, {shot.instant} seen from "
            f"{shot.view}, has {max(counts):,} wrong pixels, and {MOST_PIXELS} are allowed"
        )
        yield error("VERIFY_FRAME", "", message, REPORT, count=failed)


def _telling(shots: Sequence["Shot"]) -> "Shot":
    """The first that shows a fair share of the fault, since the worst pose and the plainest views come first."""
    counts = [int(shot.wrong.sum()) for shot in shots]
    if not any(counts):
        counts = [int((shot.reference != shot.result).sum()) for shot in shots]
    return next(shot for shot, count in zip(shots, counts, strict=True) if 3 * count >= max(counts))


def verify_model(
    source: Source,
    model: Model,
    *,
    renderer: "Renderer | None" = None,
    clips: Sequence[Donor] = (),
    loosely: bool = False,
) -> Verdict:
    """Without a renderer no frames are compared. `clips` are further test poses.

    With `loosely`, the clips are also played as by loaders that do not normalise rotations.
    """
    source, findings = with_root_motion(source, model)
    findings += check_left_meshes(source, model)
    source, trimming = follow_trimming(source, model)
    findings += trimming
    reference = reduced_like(source, model) if model.provenance.simplified else source
    numeric = NumericComparison(reference, model, clips, loosely=loosely, full=source)
    findings += [with_source_pointer(finding, source, model) for finding in numeric.findings]
    details = _details(numeric)
    findings += [*_caveats(numeric, details), *_omissions(source, model), *_damaged_images(source, model)]

    shots: list[Shot] = []
    counts, images = [], {}
    if renderer is not None and (source.draws or len(model.draws)):
        shots, warnings = _shoot(numeric, renderer)
        counts = [int(shot.wrong.sum()) for shot in shots]
        findings += [*warnings, *_frame_findings(shots, counts)]
    pictured = shots
    if numeric.trials and (model.provenance.simplified or model.geometry.levels):
        faults, details["levels"], failed = verify_levels(source, numeric, renderer)
        pictured = shots if has_error(findings) else failed
        findings += [with_source_pointer(finding, source, model) for finding in faults]
    if pictured and has_error(findings):
        shot = _telling(pictured)
        images = failure_images(shot.reference, shot.result, shot.wrong)
        details["pictured"] = f"{shot.instant}, seen from {shot.view}"
    return Verdict(
        tuple(findings), details | {"frames": len(shots), "worst_frame_pixels": max(counts, default=0)}, images
    )
