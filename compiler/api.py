"""Compiling one model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import msgspec
import numpy as np

from ..formats.census import Census
from ..formats.digests import hashing_once
from ..formats.errors import ArtifactError, OptionError
from ..formats.findings import Finding, Severity, error
from ..formats.glb_container import pack_glb
from ..formats.layout import IMAGE_SUFFIXES
from ..formats.model import Model
from ..formats.reader import read_artifact
from ..formats.records import Accuracy
from .bodies import Body
from .context import Context
from .draft import Draft
from .errors import EXPORT_AGAIN, Refusal, Stop
from .files import FileProblem, Files, FolderFiles, no_files, read_source
from .options import CompileOptions
from .pipeline import CHECK_DATA, CHECK_RIG, build_artifact, run_stages
from .presets import with_preset
from .rescue import rescuing_flags, with_rescue_hints

if TYPE_CHECKING:
    from pygltflib import GLTF2

GltfInput: TypeAlias = "str | os.PathLike[str] | bytes | bytearray | memoryview | GLTF2"

_ORDER = {Severity.ERROR: 0, Severity.WARNING: 1, Severity.INFO: 2}


@dataclass(frozen=True)
class CompileResult:
    """What `compile_model` gives. Nothing has been written to disk."""

    artifact: bytes | None = field(repr=False)  # The .rig file, already read back; None if the source was refused.
    findings: tuple[Finding, ...]  # Errors first.
    content_id: str | None = None
    census: Census | None = None
    accuracy: Accuracy | None = None
    rescued_by: tuple[str, ...] = ()  # Each entry is a set of flags with which a refused source compiles.
    images: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # External images, by file name.
    glb: bytes | None = field(default=None, repr=False)  # With the option `glb`.
    glb_accuracy: Accuracy | None = None

    @property
    def ok(self) -> bool:
        """Whether there is an artifact, as there is unless a finding is an error."""
        return self.artifact is not None


def compile_model(
    source: GltfInput,
    options: CompileOptions | Mapping[str, object] | None = None,
    *,
    asset_root: str | os.PathLike[str] | None = None,
    clips: Sequence[GltfInput] = (),
    add_clips: Sequence[GltfInput] = (),
    bodies: Sequence[GltfInput] = (),
) -> CompileResult:
    """Compile a glTF file, given as a path, as bytes or as a pygltflib GLTF2. Bad input gives findings, not exceptions.

    External files must lie under the source's folder or under `asset_root`. For bytes they are named from
    `asset_root`. `clips` are more sources, on whose clips repairs and tolerances are measured too. `bodies` are
    sources that will play this one's clips, compiled with the same options and with this one among their `clips`: the
    tolerance then holds for each pair.
    """
    try:
        chosen = (
            options
            if isinstance(options, CompileOptions)
            else msgspec.convert(with_preset(options or {}), CompileOptions)
        )
    except msgspec.ValidationError as problem:
        raise OptionError(f"the options are not valid: {problem}") from None
    try:
        data, files = _open(source, asset_root)
        measured, added, players = ([_open(each, asset_root) for each in group] for group in (clips, add_clips, bodies))
    except FileProblem as problem:
        return CompileResult(None, (problem.finding(),))
    return compile_bytes(data, chosen, files, measured, add_clips=added, bodies=[(*each, chosen) for each in players])


def compile_bytes(
    data: bytes,
    options: CompileOptions,
    files: Files,
    clips: Sequence[tuple[bytes, Files]] = (),
    *,
    add_clips: Sequence[tuple[bytes, Files]] = (),
    bodies: Sequence[tuple[bytes, Files, CompileOptions]] = (),
    lent_clips: Sequence[tuple[int, bytes, Files, CompileOptions]] = (),
) -> CompileResult:
    """Each of `lent_clips` is a file that is added to the one of `clips` with that index, and the latter's options."""
    findings: list[Finding] = []
    clip_models: list[Model] = []
    with hashing_once(), np.errstate(all="ignore"):  # The checks look for NaN and overflow themselves.
        try:
            clip_models = [read_donor("--clips", number, *each, options).model for number, each in enumerate(clips)]
            for number in {each[0] for each in lent_clips}:
                lent = [each[1:] for each in lent_clips if each[0] == number]
                clip_models[number] = _with_added_clips(*clips[number], lent) or clip_models[number]
            added = [read_donor("--add-clips", number, *each, options) for number, each in enumerate(add_clips)]
            players = [body for each in bodies if options.tolerance and (body := _read_body(*each))]
            context = Context(options, clip_models, findings, added_clips=added, bodies=players)
            artifact, images, glb = build_artifact(data, files, context)
            checked = read_artifact(artifact)
        except Refusal as refusal:
            findings.append(refusal.finding)
        except Stop:
            pass
        except MemoryError:
            hint = "Run fewer jobs at once with -j, or split the model."
            findings.append(error("OUT_OF_MEMORY", "", "there is not enough memory to compile the model", hint))
        except ArtifactError as problem:
            findings.append(_read_back_finding(problem))
        else:
            external = images if options.external_images else []
            return CompileResult(
                artifact,
                _ordered(findings),
                checked.content_id,
                checked.census,
                checked.model.provenance.accuracy,
                images={each.info.sha256 + IMAGE_SUFFIXES[each.info.mime_type]: each.data or b"" for each in external},
                glb=glb.data if glb else None,
                glb_accuracy=glb.accuracy if glb else None,
            )
        # What a faulty part would have used is not known.
        findings = [finding for finding in findings if finding.code != "UNUSED_OBJECT"]
        flags = rescuing_flags(data, options, files, clip_models, findings)
    return CompileResult(None, _ordered(with_rescue_hints(list(map(_best_hinted, findings)), flags)), rescued_by=flags)


def _ordered(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """One finding for each code and place. A fault in a shared accessor is met once for each of its users."""
    merged: dict[tuple[str, str], Finding] = {}
    for finding in sorted(dict.fromkeys(map(_best_hinted, findings)), key=lambda each: _ORDER[each.severity]):
        place = finding.code, finding.pointer
        if (first := merged.setdefault(place, finding)) is not finding:
            message, count = f"{first.message}; {finding.message}", max(first.count, finding.count)
            distance = max((each.distance for each in (first, finding) if each.distance is not None), default=None)
            merged[place] = msgspec.structs.replace(first, message=message, count=count, distance=distance)
    return tuple(merged.values())


def _best_hinted(finding: Finding) -> Finding:
    if finding.hint != EXPORT_AGAIN:
        return finding
    from ..formats.codes import entry_of

    return msgspec.structs.replace(finding, hint=entry_of(finding.code).fix)


def _read_back_finding(problem: ArtifactError) -> Finding:
    if problem.code in ("RESOURCE_LIMIT", "OUT_OF_MEMORY"):
        return error(problem.code, "", f"the artifact would be too large: {problem.message}", "Split the model.")
    hint = "This is a fault in rigc: please report it, with the model."
    return error("READ_BACK_FAILED", "", f"the reader refused the new artifact, which was not kept: {problem}", hint)


def read_donor(flag: str, number: int, data: bytes, files: Files, options: CompileOptions) -> Draft:
    """Only the nodes and clips of such a file are used, so its skins need not pass the rules."""
    findings: list[Finding] = []
    try:
        return run_stages(data, files, Context(CompileOptions(fit=options.fit), (), findings), last=CHECK_DATA)
    except Refusal as refusal:
        findings.append(refusal.finding)
    except Stop:
        pass
    first = _ordered(findings)[0]
    raise Refusal("CLIPS_UNREADABLE", "", f"file {number + 1} of {flag} cannot be read: {first.message}", first.hint)


def _with_added_clips(data: bytes, files: Files, lent: Sequence[tuple[bytes, Files, CompileOptions]]) -> Model | None:
    """A library as its own compile completes it. None if that fails, for which the library itself is refused."""
    from .passes.added_clips import add_clips

    options = lent[0][2]
    try:
        donors = [read_donor("--add-clips", number, *each) for number, each in enumerate(lent)]
        context = Context(options, (), [], added_clips=donors)
        return add_clips(run_stages(data, files, context, last=CHECK_DATA), context).model
    except (Refusal, Stop):
        return None


def _read_body(data: bytes, files: Files, options: CompileOptions) -> Body | None:
    """None if it draws nothing, or is refused: its own compile says why, and leaves no artifact to play the clips."""
    from .passes.only_clips import as_body

    context = Context(options, (), [])
    try:
        draft = run_stages(data, files, context, last=CHECK_RIG)
    except (Refusal, Stop):
        return None
    return Body(as_body(draft, context), options.tolerance) if len(draft.model.draws) else None


def _open(source: GltfInput, asset_root: str | os.PathLike[str] | None) -> tuple[bytes, Files]:
    folder: str | os.PathLike[str] | None = asset_root
    if isinstance(source, str | os.PathLike):
        data, folder = read_source(source), Path(source).parent
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif hasattr(source, "gltf_to_json"):
        data = pack_glb(source.gltf_to_json(indent=None).encode(), source.binary_blob())
        folder = getattr(source, "_path", None) or asset_root  # pygltflib notes there where it loaded the file from.
    else:
        raise OptionError(f"a source is a path, bytes or a pygltflib GLTF2, not {type(source).__name__}")
    return data, no_files if folder is None else FolderFiles(folder, folder, asset_root or folder)
