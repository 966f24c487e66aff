"""One source of a folder build, from reading it to publishing its artifact. This is what a local worker runs."""

import os
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple

import msgspec

from ...compiler.files import FileProblem
from ...compiler.options import CompileOptions, changed_options
from ...formats.errors import SetupError
from ...formats.findings import Finding, error
from ...formats.glb_container import moved_down
from ...formats.layout import IMAGE_FOLDER
from ...formats.manifest import Content, Entry, artifact_name, glb_beside, relative
from ..files.atomic import FULL_OR_READ_ONLY, write_atomically
from ..files.glb_places import occupied
from ..files.hashes import WORK_FOLDER, Hashed, Known, signature
from ..files.inputs import InputReader
from ..files.libraries import BodyFile, LentFile, read_bodies, read_lent
from ..files.ownership import is_artifact, is_in_the_way
from ..single.job import Blobs, Job, Product, as_input, glb_file, run_job
from . import journal
from .cache import Cache
from .removal import stays_inside


class Place(NamedTuple):
    absolute: str
    stored: str  # As the manifest has it.


class Site(NamedTuple):
    """What all tasks of a build share. Paths are absolute."""

    output: str
    staging: str
    token: str
    build: str
    cache: str | None
    force: bool
    asset_root: Place | None


class Task(NamedTuple):
    site: Site
    root: Place
    name: str
    options: CompileOptions
    clips: tuple[Place, ...]
    named: bool
    configured: tuple[str, ...] = ()
    recorded: bool = False  # An earlier build has put an artifact under this one's name.
    recorded_glb: bool = False
    add_clips: tuple[Place, ...] = ()
    bodies: tuple[BodyFile, ...] = ()
    lent_clips: tuple[LentFile, ...] = ()
    hashed: Hashed | None = None  # The source, earlier in this build.


class Prepared(NamedTuple):
    job: Job
    content: Content
    blobs: Blobs
    known: Known


class Done(NamedTuple):
    entry: Entry
    known: Known
    cached: bool = False
    cache_problem: str | None = None
    replaced_unlisted: bool = False


def build_source(task: Task) -> Done:
    prepared = prepare(task)
    if isinstance(prepared, Done):
        return prepared
    with _keeping_images(task):
        product = run_job(prepared.job, prepared.blobs)
    return publish(task, prepared, product)


def _keeping_images(task: Task) -> AbstractContextManager[None]:
    if task.options.textures == "keep":
        return nullcontext()
    from ...compiler.images.store import lending
    from .image_cache import ImageCache

    site = task.site
    return lending(ImageCache(task.name, site.output, site.staging, site.build, site.cache, force=site.force))


def prepare(task: Task) -> Prepared | Done:
    """Read the inputs and make the job. The task is done already if they are unreadable, or the cache has it."""
    site = task.site
    reader = InputReader(site.asset_root.absolute if site.asset_root else None)
    try:
        content = reader.read(os.path.join(task.root.absolute, task.name), task.root.absolute, task.hashed)
        clips, added = (
            tuple(as_input(reader.read(path, os.path.dirname(path)), stored) for path, stored in places)
            for places in (task.clips, task.add_clips)
        )
    except FileProblem as problem:
        return failed(task, problem.finding())
    stored_path = partial(relative, site.output)
    job = Job(
        source=as_input(content, task.name),
        clips=clips,
        options=task.options,
        add_clips=added,
        bodies=read_bodies(task.bodies, reader, stored_path),
        lent_clips=read_lent(task.lent_clips, reader, stored_path),
    )
    prepared = Prepared(job, content, reader.blobs, reader.known)
    product = Cache(site.cache).get(job.key(site.build)) if site.cache and not site.force else None
    return publish(task, prepared, product, cached=True) if product else prepared


def publish(task: Task, prepared: Prepared, product: Product, *, cached: bool = False) -> Done:
    site = task.site
    cache_problem = None
    for finding in product.outcome.findings:
        if finding.code == "OUT_OF_MEMORY":  # That is about this machine at this moment, and must not be stored.
            return failed(task, finding)
    if site.cache and not cached:
        try:
            Cache(site.cache).put(prepared.job.key(site.build), product)
        except OSError as problem:
            cache_problem = problem.strerror
    product = _with_glb_in_place(product, task.name)
    entry = Entry(
        source=task.name,
        artifact=None if product.artifact is None else artifact_name(task.name),
        root=task.root.stored,
        options=changed_options(task.options),
        content=prepared.content,
        named=task.named,
        configured=task.configured,
        clips=prepared.job.clips,
        add_clips=prepared.job.add_clips,
        bodies=prepared.job.bodies,
        lent_clips=prepared.job.lent_clips,
        asset_root=site.asset_root.stored if site.asset_root else None,
        build=site.build,
        **msgspec.structs.asdict(product.outcome),
    )
    known = dict(prepared.known)
    unlisted = False
    if entry.artifact and entry.sha256 and product.artifact:
        path = os.path.join(site.output, entry.artifact)
        unlisted = not (task.recorded or site.force) and is_in_the_way(path) and not _holds(path, product.artifact)
        if unlisted and not is_artifact(path):
            message = f"the output folder has a file {entry.artifact} that rigc did not write, and it was left alone"
            return failed(task, error("OUTPUT_OCCUPIED", "", message, "Move it away, or pass --force to replace it."))
        if entry.glb_name and not site.force:
            place = os.path.join(site.output, entry.glb_name)
            if taken := occupied(place, entry.glb_name, recorded=task.recorded_glb):
                return failed(task, taken)
        name = entry.artifact
        try:
            journal.append(os.path.join(site.output, WORK_FOLDER), site.token, [entry])
            for file, image in product.images.items():
                known |= _place(site, f"{IMAGE_FOLDER}/{file}", image, file.partition(".")[0])
            known |= _place(site, entry.artifact, product.artifact, entry.sha256)
            if entry.glb and product.glb:
                name = glb_beside(entry.artifact)
                known |= _place(site, name, product.glb, entry.glb.sha256)
        except OSError as problem:
            if problem.errno in FULL_OR_READ_ONLY:
                raise SetupError(f"cannot write to {site.output}: {problem.strerror}") from None
            hint = "Clear what stands in the way in the output folder, and compile again."
            message = f"{name} cannot be written: {problem.strerror}"
            return failed(task, error("WRITE_FAILED", "", message, hint))
    return Done(entry, known, cached, cache_problem, unlisted)


def _with_glb_in_place(product: Product, source: str) -> Product:
    """A job knows no path, so only here does a GLB learn how far up its external images are."""
    if not (product.glb and product.outcome.glb and product.images and "/" in source):
        return product
    data = moved_down(product.glb, source.count("/"))
    record = glb_file(data, product.outcome.glb.measured_error)
    return product._replace(glb=data, outcome=msgspec.structs.replace(product.outcome, glb=record))


def failed(task: Task, finding: Finding) -> Done:
    """A refusal that does not follow from the source's bytes, and so is not remembered."""
    options = changed_options(task.options)
    entry = Entry(
        task.name, None, task.root.stored, options, named=task.named, configured=task.configured, findings=(finding,)
    )
    return Done(entry, {})


def _place(site: Site, name: str, data: bytes, sha256: str) -> Known:
    """A file that is right already keeps its time, so that tools further down the line see no change."""
    if not stays_inside(site.output, name):
        raise OSError(None, "a link leads out of the output folder")
    path = os.path.join(site.output, name)
    if not _holds(path, data):
        write_atomically(path, data, site.staging)
    written = signature(path)
    return {os.fsencode(path): (written, sha256)} if written else {}


def _holds(path: str, data: bytes) -> bool:
    found = signature(path)
    if found is None or found[0] != len(data):
        return False
    try:
        with open(path, "rb") as file:
            return file.read() == data
    except OSError:
        return False
