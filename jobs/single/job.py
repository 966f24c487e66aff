"""asset-job.6: the hashes of a compile's inputs, and its options. With the bytes, it gives one artifact anywhere."""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import msgspec

from ...compiler.files import FileProblem
from ...compiler.options import DEFAULT_OPTIONS, CompileOptions, changed_options
from ...formats.limits import COMPILER_NAME
from ...formats.manifest import Body, Content, GlbFile, Input, LentClips, Outcome
from ...formats.results import AssetResult

JOB_FORMAT = "asset-job.6"
# The first options are in every job. A later one is there only if it is set, so that earlier releases run the rest.
_ALWAYS_WRITTEN = dict(list(DEFAULT_OPTIONS.items())[: list(DEFAULT_OPTIONS).index("external_images") + 1])
_WRITTEN_IF_SET = ("add_clips", "bodies", "lent_clips")

Blobs = Mapping[str, bytes]  # A job's inputs, by SHA-256.


class Job(msgspec.Struct, frozen=True, kw_only=True):
    format: str = JOB_FORMAT
    compiler: str = COMPILER_NAME
    source: Input
    clips: tuple[Input, ...] = ()
    options: CompileOptions = CompileOptions()
    add_clips: tuple[Input, ...] = ()
    bodies: tuple[Body, ...] = ()
    lent_clips: tuple[LentClips, ...] = ()  # Only a folder build knows of any.

    @property
    def inputs(self) -> tuple[Input, ...]:
        return (self.source, *self.clips, *self.add_clips, *self.bodies, *self.lent_clips)

    def key(self, build: str) -> str:
        """Names the result. Paths are left out, so a renamed model or another checkout has the same key."""
        inputs = [(model.sha256, model.files, model.unreadable) for model in self.inputs]
        lent = [(each.library, each.options) for each in self.lent_clips]
        roles = [len(self.clips), [body.options for body in self.bodies], lent]
        parts = [self.format, self.compiler, build, inputs, roles, self._options()]
        return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()

    def text(self) -> bytes:
        """The job's file. Raises UnicodeError for a path that JSON cannot hold."""
        fields = msgspec.structs.asdict(self) | {"options": self._options()}
        written = {name: value for name, value in fields.items() if value or name not in _WRITTEN_IF_SET}
        return msgspec.json.format(msgspec.json.encode(written)) + b"\n"

    def _options(self) -> dict[str, Any]:
        return _ALWAYS_WRITTEN | changed_options(self.options)


class Product(NamedTuple):
    outcome: Outcome
    artifact: bytes | None
    images: dict[str, bytes]
    glb: bytes | None = None  # Its URIs lead to an images folder beside it.


def as_input(content: Content, path: str) -> Input:
    return Input(path, **msgspec.structs.asdict(content))


def run_job(job: Job, blobs: Blobs) -> Product:
    """Touches no file, so it runs the same in this process, in a worker or on another machine."""
    from ...compiler.api import compile_bytes

    def opened(model: Content) -> tuple[bytes, Callable[[str], bytes]]:
        return blobs[model.sha256], _files_of(model, blobs)

    data, files = opened(job.source)
    clips, added = [*map(opened, job.clips)], [*map(opened, job.add_clips)]
    bodies = [(*opened(body), msgspec.convert(body.options, CompileOptions)) for body in job.bodies]
    lent = [(each.library, *opened(each), msgspec.convert(each.options, CompileOptions)) for each in job.lent_clips]
    result = compile_bytes(data, job.options, files, clips, add_clips=added, bodies=bodies, lent_clips=lent)
    if result.artifact is None:
        return Product(_as_stored(Outcome(findings=result.findings, rescued_by=result.rescued_by)), None, {})
    outcome = Outcome(
        findings=result.findings,
        content_id=result.content_id,
        sha256=hashlib.sha256(result.artifact).hexdigest(),
        file_bytes=len(result.artifact),
        images=tuple(sorted(result.images)),
        measured_error=result.accuracy.measured if result.accuracy else None,
        census=result.census,
        glb=None
        if result.glb is None
        else glb_file(result.glb, result.glb_accuracy.measured if result.glb_accuracy else None),
    )
    return Product(_as_stored(outcome), result.artifact, dict(result.images), result.glb)


def glb_file(data: bytes, measured_error: float | None) -> GlbFile:
    return GlbFile(hashlib.sha256(data).hexdigest(), len(data), measured_error)


def asset_result(outcome: Outcome, source: str, artifact: str | None, path: str, *, cached: bool) -> AssetResult:
    refused = outcome.sha256 is None
    return AssetResult(
        source=source,
        artifact=None if refused else artifact,
        status="refused" if refused else "cached" if cached else "compiled",
        findings=outcome.findings,
        content_id=outcome.content_id,
        file_bytes=outcome.file_bytes,
        census=outcome.census,
        measured_error=outcome.measured_error,
        rescued_by=outcome.rescued_by,
        path=path,
        glb_bytes=outcome.glb.file_bytes if outcome.glb else None,
    )


def _as_stored(outcome: Outcome) -> Outcome:
    """What JSON cannot hold fails this job now, and not the whole manifest later."""
    return msgspec.json.decode(msgspec.json.encode(outcome), type=Outcome)


def _files_of(model: Content, blobs: Blobs) -> Callable[[str], bytes]:
    def files(name: str) -> bytes:
        if name in model.files:
            return blobs[model.files[name]]
        if name in model.unreadable:
            raise FileProblem(model.unreadable[name].code, model.unreadable[name].message)
        raise FileProblem("JOB_INPUT_CHANGED", f"the job does not list {name}")

    return files
