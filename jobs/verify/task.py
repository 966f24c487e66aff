"""Verifies one artifact, in a worker process or in the caller's."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...compiler.options import CompileOptions
from ...formats.errors import ArtifactError
from ...formats.findings import Finding, error
from .glb import Glb, with_glb_verdict

if TYPE_CHECKING:
    from ...formats.model import Model
    from ...verifier.reference.source import Source
    from ...verifier.renderer import Renderer

_SOURCE_HINT = "Check that this is the source of the artifact, and what `rigc validate` says about it."
_RETARGETING = ("add_clips", "joint_map")  # Edits that are made before the others.


class Task(NamedTuple):
    artifact: str  # Paths.
    source: str
    root: str  # The source folder, which its URIs must stay inside unless they are in `asset_root`.
    asset_root: str | None
    clips: tuple[str, ...]
    render: bool
    options: CompileOptions | None = None  # Those of the build, if the artifact is to answer for them.
    add_clips: tuple[str, ...] = ()  # The build's files of --add-clips.
    libraries: tuple["Task", ...] = ()  # For those of `clips` that the build has made lossy artifacts of.
    glb: Glb | None = None


class Outcome(NamedTuple):
    findings: tuple[Finding, ...]
    content_id: str | None = None
    details: dict[str, Any] = {}  # noqa: RUF012
    images: dict[str, bytes] = {}  # noqa: RUF012


@cache
def _renderer() -> "Renderer":
    """One for the life of the process, since compiling its shaders costs more than most models do."""
    from ...verifier.compare.frames import verifying_renderer

    return verifying_renderer()


class _Loaded(NamedTuple):
    """An artifact as its build asked for it, and its reference with the same edits."""

    source: "Source"
    model: "Model"
    outcome: Outcome  # So far.


def run_task(task: Task) -> Outcome:
    from ...verifier.reference.donor import read_donor
    from ...verifier.reference.errors import SourceError
    from ...verifier.verification import verify_model

    loaded = _load(task)
    if isinstance(loaded, Outcome):
        return loaded
    source, model, (departures, content_id, details, _) = loaded
    clips = []
    for path in map(Path, task.clips):
        try:
            clips.append(read_donor(path, roots=[path.parent, *_wider_roots(task)]))
        except SourceError as fault:
            message = f"the clips file {path.name} cannot be used: {fault}"
            return Outcome((error(fault.code, "", message, "Check the files given to --clips."),), content_id)
    renderer = _renderer() if task.render else None
    verdict = verify_model(source, model, renderer=renderer, clips=clips)
    if task.glb:
        verdict = with_glb_verdict(verdict, task.glb, source, model, renderer, clips)
    pairs = _verify_pairs(source, model, task.libraries) if verdict.passed else Outcome(())
    findings = (*departures, *verdict.findings, *pairs.findings)
    return Outcome(findings, content_id, verdict.details | details | pairs.details, verdict.images)


def _verify_pairs(source: "Source", model: "Model", libraries: Sequence[Task]) -> Outcome:
    from ...verifier.libraries import verify_pair
    from ...verifier.reference.donor import Donor

    findings: list[Finding] = []
    pairs = []
    for task in libraries:
        name, library = Path(task.artifact).name, _load(task)
        if isinstance(library, Outcome):
            message = f"it was not played with the clips of {name}: {library.findings[-1].message}"
            findings.append(error("VERIFY_PAIR", "", message, "Run `rigc compile` again.", name=name))
            continue
        donor = Donor(name, library.source.hierarchy, library.source.clips)
        faults, metres = verify_pair(source, model, donor, library.model)
        findings += faults
        if metres is not None:
            pairs.append({"library": name, "distance": metres})
    return Outcome(tuple(findings), details={"pairs": pairs} if pairs else {})


def _wider_roots(task: Task) -> list[Path]:
    return [Path(task.asset_root)] if task.asset_root else []


def _load(task: Task) -> _Loaded | Outcome:
    from ...formats.reader import read_artifact
    from ...verifier.reference.edits import apply_edits
    from ...verifier.reference.errors import SourceError
    from ...verifier.reference.source import read_reference
    from .options import as_asked

    try:
        artifact = read_artifact(task.artifact)
    except ArtifactError as fault:
        return Outcome((error(fault.code, "", fault.message, "Compile it again."),))
    model, departures = artifact.model, list[Finding]()
    if task.options:
        model, departures = as_asked(model, task.options, adds_clips=bool(task.add_clips))
    details: dict[str, Any] = {}
    provenance = model.provenance
    try:
        roots = [Path(task.root), *_wider_roots(task)]
        source = read_reference(
            Path(task.source), roots=roots, scene=provenance.scene, unit_scale=provenance.unit_scale
        )
        if task.add_clips:
            from .added_clips import add_to_reference

            donors = [Path(path) for path in task.add_clips]
            source, faults, worst = add_to_reference(source, Path(task.source), roots, donors, provenance)
            departures, details = [*departures, *faults], {"worst_limb_degrees": worst}
        elif any(edit.option == "add_clips" for edit in provenance.edits):
            message, hint = "the artifact has clips from other files", "Name those files with --add-clips, in order."
            return Outcome((*departures, error("VERIFY_OPTIONS", "", message, hint)), artifact.content_id)
        source = apply_edits(source, [edit for edit in provenance.edits if edit.option not in _RETARGETING])
    except SourceError as fault:
        return Outcome((error(fault.code, fault.pointer, fault.message, _SOURCE_HINT),), artifact.content_id)
    return _Loaded(source, model, Outcome(tuple(departures), artifact.content_id, details))
