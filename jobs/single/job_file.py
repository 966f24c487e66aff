"""Single jobs as files, for build systems that keep track of changes themselves. Paths lead from the job's folder."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from ...compiler.files import FileProblem
from ...compiler.option_table import FurtherFiles
from ...compiler.options import CompileOptions, changed_options
from ...formats.errors import OptionError, RigcError
from ...formats.findings import Finding, error
from ...formats.layout import IMAGE_FOLDER
from ...formats.limits import COMPILER_NAME, SOURCE_SUFFIXES
from ...formats.manifest import Body, Content, Input, Outcome, glb_beside, relative, resolve
from ...formats.names import on_disk
from ...formats.results import AssetResult
from ...schemas import DocumentError, check_document, read_document
from ..files.atomic import write_atomically
from ..files.glb_places import Inputs, occupied, over_a_source
from ..files.inputs import InputReader, locate_external
from ..files.libraries import body_options
from ..files.line_ends import ONLY_LINE_ENDS, differs_in_line_ends, hint_for
from ..files.ownership import is_artifact, is_built_glb
from .depfile import Depfile, depfile_text
from .job import JOB_FORMAT, Job, Product, as_input, asset_result, run_job


class JobError(RigcError):
    """A job file cannot be written, or is not an asset-job.6."""


def write_job(
    source: str,
    job_file: str,
    options: CompileOptions,
    further: FurtherFiles = FurtherFiles(),  # noqa: B008
    asset_root: str | None = None,
    depfile: Depfile | None = None,
    bodies: Sequence[str] = (),
) -> None:
    """Each of the `bodies` is taken to be compiled with the same options."""
    reader = InputReader(asset_root)

    def read(path: str) -> Input:
        try:
            return as_input(reader.read(path, _folder(path)), relative(_folder(job_file), path))
        except FileProblem as problem:
            raise JobError(f"{path}: {problem.message}") from None

    job = Job(
        source=read(source),
        clips=tuple(map(read, further.clips)),
        options=options,
        add_clips=tuple(map(read, further.add_clips)),
        bodies=tuple(Body(**asdict(read(path)), options=body_options(changed_options(options))) for path in bodies),
    )
    try:
        text = job.text()
    except UnicodeError:
        raise JobError(f"{source}: a job cannot hold a path that is not valid Unicode") from None
    paths = [source, *further.clips, *further.add_clips, *bodies]
    _prepare_outputs(job_file, depfile, _dependencies(paths, job.inputs, asset_root))
    write_atomically(job_file, text)


def read_job(job_file: str) -> Job:
    try:
        document = read_document(Path(job_file))
        for key, ours in (("format", JOB_FORMAT), ("compiler", COMPILER_NAME)):
            if isinstance(document, dict) and document.get(key, ours) != ours:
                raise JobError(f"{job_file}: its {key} is {document[key]!r}, and this rigc runs only {ours}")
        check_document(document, "job", job_file)
        job = msgspec.convert(document, Job, strict=False)
        for body in job.bodies:
            msgspec.convert(body.options, CompileOptions)
        return job
    except DocumentError as problem:
        raise JobError(str(problem)) from None
    except (msgspec.ValidationError, OptionError) as problem:
        raise JobError(f"{job_file}: {problem}") from None


def run_job_file(
    job_file: str,
    artifact: str,
    source: str | None = None,
    asset_root: str | None = None,
    depfile: Depfile | None = None,
) -> AssetResult:
    """Check the inputs against the job, compile and publish.

    `source` replaces the job's own path. A refusal removes the artifact and the GLB of an earlier run.
    """
    job = read_job(job_file)
    inputs = job.inputs
    paths = [relative(os.curdir, resolve(_folder(job_file), model.path)) for model in inputs]
    paths[0] = source or paths[0]
    dependencies, glb = [job_file, *_dependencies(paths, inputs, asset_root)], glb_beside(artifact)
    if job.options.glb:
        _check_glb_place(glb, dependencies)
    _prepare_outputs(artifact, depfile, dependencies, [glb] if job.options.glb else [])
    reader = InputReader(asset_root)
    changes = [change for path, model in zip(paths, inputs, strict=True) if (change := _check(reader, path, model))]
    product = Product(Outcome(findings=tuple(changes)), None, {}) if changes else run_job(job, reader.blobs)
    outcome, data, images, glb_data = product
    for name, image in images.items():
        write_atomically(os.path.join(_folder(artifact), IMAGE_FOLDER, name), image)
    if glb_data is not None:  # Before the artifact, which is the target that a build system waits for.
        write_atomically(glb, glb_data)
    elif is_built_glb(glb) and is_artifact(artifact) and not os.path.islink(glb) and glb not in Inputs(dependencies):
        os.unlink(glb)
    if data is not None:
        write_atomically(artifact, data)
    elif is_artifact(artifact) and not os.path.islink(artifact):
        os.unlink(artifact)
    result = asset_result(outcome, paths[0], artifact, paths[0], cached=False)
    return replace(result, source_sha256=job.source.sha256)


def _check_glb_place(path: str, dependencies: Sequence[str]) -> None:
    if taken := over_a_source(path) if path in Inputs(dependencies) else occupied(path, path, recorded=False):
        raise OptionError(taken.message)


def _prepare_outputs(
    target: str, depfile: Depfile | None, dependencies: Sequence[str], beside: Sequence[str] = ()
) -> None:
    """The depfile is written first: without it, Make would hold a new target to be up to date for ever."""
    taken = {os.path.realpath(path): "an input" for path in dependencies}
    for output in filter(None, (target, depfile and depfile.path)):
        if role := taken.get(os.path.realpath(output)):
            raise OptionError(f"the output {output} is also {role}")
        if output.lower().endswith(SOURCE_SUFFIXES):  # As when the value of -o is forgotten.
            raise OptionError(f"the output {output} has the name of a glTF source")
        taken[os.path.realpath(output)] = "the depfile"
    if depfile:
        write_atomically(depfile.path, depfile_text(target, dependencies, depfile.tool, beside))


def _check(reader: InputReader, path: str, expected: Input) -> Finding | None:
    try:
        found = reader.read(path, _folder(path))
    except FileProblem as problem:
        change = f"{path}: {problem.message}"
    else:
        names = [name for name in expected.files if found.files.get(name) != expected.files[name]]
        if found.sha256 != expected.sha256:
            how = f" {ONLY_LINE_ENDS}" if differs_in_line_ends(path, expected.sha256) else ""
            change = f"{path} has changed{how} since the job was written"
        elif not names:
            return None
        elif names[0] in found.unreadable:
            change = f"{path}: {found.unreadable[names[0]].message}"
        else:
            change = f"{names[0]}, which {path} refers to, has changed since the job was written"
    hint = "Write the job again, or give this run the same files and --asset-root."
    return error("JOB_INPUT_CHANGED", "", change, hint_for(change, hint))


def _dependencies(paths: Sequence[str], inputs: Sequence[Content], asset_root: str | None) -> list[str]:
    """Missing files count, since their arrival changes the result. Those out of bounds do not."""
    found = list(paths)
    for path, model in zip(paths, inputs, strict=True):
        found += [
            on_disk(os.path.normpath(os.path.join(os.path.dirname(path), name)))
            for name in (*model.files, *model.unreadable)
            if locate_external(path, name, _folder(path), asset_root)
        ]
    return found


def _folder(path: str) -> str:
    return os.path.dirname(path) or os.curdir
