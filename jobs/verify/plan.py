"""Finds each artifact's source, and what already rules out or spares a comparison."""

import contextlib
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ...compiler.options import CompileOptions
from ...formats.errors import OptionError
from ...formats.findings import Finding, error, warning
from ...formats.manifest import Entry, artifact_name, read_manifest
from ...formats.names import composed, on_disk
from ..builds.stale import Freshness
from ..files.discovery import FoundFile, discover
from ..files.libraries import identity
from ..files.line_ends import hint_for
from ..review.targets import Kind, Output, Survey, shown_path
from .glb import glb_of
from .task import Task

_COMPILE_AGAIN = "Run `rigc compile` again."


class Request(NamedTuple):
    """The options of `rigc verify`."""

    source: str | None = None  # A folder of sources, or the source of the one artifact.
    asset_root: str | None = None
    clips: tuple[str, ...] = ()
    render: bool = True
    force: bool = False
    images: str | None = None  # The folder for failure images.
    workers: int | None = None
    add_clips: tuple[str, ...] = ()  # For artifacts that no manifest lists.


class Item(NamedTuple):
    """An artifact, or the lack of one."""

    folder: str  # The output folder; for an artifact outside any, the folder that it was found in.
    artifact: str  # Relative to that.
    source: str | None
    path: str  # The file to annotate.
    findings: tuple[Finding, ...] = ()
    task: Task | None = None  # None if there is nothing to compare.
    entry: Entry | None = None  # Only if the manifest describes both files as they are, so that a pass may be kept.
    libraries: tuple[Entry, ...] = ()  # Those that it is played with, on which a pass depends too.


def _followed(path: str, old_root: str, root: str) -> str:
    """Where a file or folder of the build is, now that the sources have moved from `old_root` to `root`."""
    with contextlib.suppress(ValueError):  # Across Windows drives.
        relative = os.path.relpath(path, old_root)
        moved = on_disk(os.path.normpath(os.path.join(root, relative)))
        if os.path.exists(moved) and not (relative.startswith(os.pardir + os.sep) and os.path.exists(path)):
            return moved
    return path


def _with_inputs_at(entry: Entry, locate: Callable[[str], str]) -> Entry:
    """`locate` gives the present place of a path of the manifest."""
    return replace(
        entry,
        clips=tuple(replace(model, path=locate(model.path)) for model in entry.clips),
        add_clips=tuple(replace(model, path=locate(model.path)) for model in entry.add_clips),
        lent_clips=tuple(replace(model, path=locate(model.path)) for model in entry.lent_clips),
        bodies=tuple(
            replace(body, path=locate(body.path), root=body.root and locate(body.root)) for body in entry.bodies
        ),
    )


def _options(entry: Entry) -> CompileOptions | None:
    """None for options that this version does not know, which a later one may have written."""
    try:
        return msgspec.convert(entry.options, CompileOptions)
    except (msgspec.ValidationError, OptionError):
        return None


class Planner:
    def __init__(self, found: Survey, request: Request) -> None:
        self._found, self._request = found, request
        self._artifacts = [target.file for target in found.targets if target.kind is Kind.ARTIFACT]
        self._one_source = request.source is not None and not os.path.isdir(request.source)
        if self._one_source and len(self._artifacts) > 1:
            raise OptionError(f"--source names one file, but there are {len(self._artifacts)} artifacts to verify")

    def items(self) -> Iterator[Item]:
        for output in self._found.outputs:
            yield from self._listed(output)
        in_outputs = {file for output in self._found.outputs for file in output.files}
        yield from (self._unlisted(file) for file in self._artifacts if file not in in_outputs)

    def _task(self, file: FoundFile, source: str, root: str, asset_root: str | None, clips: tuple[str, ...]) -> Task:
        request = self._request
        every = tuple(dict.fromkeys([*clips, *map(os.path.abspath, request.clips)]))
        task = Task(file.location, source, root, request.asset_root or asset_root, every, request.render)
        return task._replace(add_clips=tuple(map(os.path.abspath, request.add_clips)))

    def _listed(self, output: Output) -> Iterator[Item]:
        freshness = Freshness(output.path)
        files = {file.name: file for file in output.files}
        lossy = self._lossy_items(output, freshness)
        for entry in output.entries:
            if entry.artifact is None:
                continue
            if file := files.pop(entry.artifact, None):
                yield self._paired(self._compiled(file, entry, freshness), lossy)
            else:
                missing = error(
                    "OUTPUT_MISSING", "", f"{entry.artifact} is in the manifest, but not there", _COMPILE_AGAIN
                )
                path = shown_path(entry.source_path(output.path))
                yield Item(freshness.output, entry.artifact, entry.source, path, (missing,))
        yield from map(self._unlisted, files.values())

    def _lossy_items(self, output: Output, freshness: Freshness) -> dict[str, Item]:
        """By the identity of their sources: the lossy artifacts that are libraries of any entry, also if not named."""
        wanted = {identity(freshness.resolve(clips.path)) for entry in output.entries for clips in entry.clips}
        items = {}
        for entry in read_manifest(output.path).assets if wanted and not self._one_source else ():
            if entry.artifact and "tolerance" in entry.options and identity(entry.source_path(output.path)) in wanted:
                file = FoundFile(freshness.output, entry.artifact, os.path.join(output.path, entry.artifact))
                # A library whose other bodies have changed can still be played with this one.
                item = self._compiled(file, replace(entry, bodies=()), freshness)
                items[identity(item.path)] = item
        return items

    def _paired(self, item: Item, lossy: dict[str, Item]) -> Item:
        if (task := item.task) is None or not lossy:
            return item
        names = dict.fromkeys(map(identity, task.clips))
        libraries = [lossy[name] for name in names if name in lossy and name != identity(task.source)]
        for library in (library for library in libraries if library.task is None):
            message = f"it was not played with the clips of {library.artifact}: {library.findings[0].message}"
            item = item._replace(findings=(*item.findings, error("VERIFY_PAIR", "", message, _COMPILE_AGAIN)))
        entries = tuple(library.entry for library in libraries if library.entry)
        task = task._replace(libraries=tuple(library.task for library in libraries if library.task))
        return item._replace(task=task, entry=item.entry if len(entries) == len(libraries) else None, libraries=entries)

    def _compiled(self, file: FoundFile, entry: Entry, freshness: Freshness) -> Item:
        given = self._request.source
        root = old_root = freshness.resolve(entry.root)
        if given is not None and not self._one_source:
            root = os.path.realpath(given)
        asset_root = self._request.asset_root
        if asset_root is None and entry.asset_root is not None:
            asset_root = _followed(freshness.resolve(entry.asset_root), old_root, root)
        moved = _with_inputs_at(entry, lambda stored: _followed(freshness.resolve(stored), old_root, root))
        clips, added = (tuple(model.path for model in models) for models in (moved.clips, moved.add_clips))
        glb = glb_of(file.location, freshness.output, entry)
        if given is not None and self._one_source:  # Whatever it is, it is what the user wants compared.
            path = os.path.abspath(given)
            task = self._task(file, path, os.path.dirname(path), asset_root, clips)._replace(add_clips=added, glb=glb)
            return Item(file.root, file.name, os.path.basename(path), given, task=task)

        path = on_disk(os.path.join(root, entry.source))
        item = Item(file.root, file.name, entry.source, shown_path(path))
        if not os.path.exists(path):
            hint = "If the sources have moved, name their folder with --source."
            return item._replace(findings=(error("VERIFY_SOURCE_MISSING", "", "the source is not there", hint),))
        if change := freshness.source_change(replace(moved, asset_root=asset_root), root):
            message = f"{change} since {file.name} was compiled"
            hint = hint_for(change, _COMPILE_AGAIN)
            return item._replace(findings=(error("VERIFY_SOURCE_CHANGED", "", message, hint),))
        task = self._task(file, path, root, asset_root, clips)
        item = item._replace(task=task._replace(options=_options(entry), add_clips=added, glb=glb))
        if change := freshness.artifact_change(entry):
            message = f"{change} since it was compiled; it was compared as it is now"
            return item._replace(findings=(warning("VERIFY_ARTIFACT_CHANGED", "", message, _COMPILE_AGAIN),))
        return item._replace(entry=entry)

    @cached_property
    def _by_artifact(self) -> dict[str, list[FoundFile]]:
        sources: dict[str, list[FoundFile]] = {}
        for source in discover([self._request.source] if self._request.source else []).sources:
            sources.setdefault(composed(artifact_name(source.name)), []).append(source)
        return sources

    def _unlisted(self, file: FoundFile) -> Item:
        by_artifact = self._by_artifact
        sources = next(iter(by_artifact.values())) if self._one_source else by_artifact.get(composed(file.name), [])
        if len(sources) == 1:
            source = sources[0]
            task = self._task(file, source.location, source.root, None, ())
            glb = glb_of(file.location, file.root, None)
            return Item(file.root, file.name, source.name, source.path, task=task._replace(glb=glb))
        if self._request.source is None:
            message = "no manifest lists this artifact, so its source is not known"
        else:
            message = f"{self._request.source} holds {'several sources' if sources else 'no source'} of this name"
        missing = error("VERIFY_SOURCE_MISSING", "", message, "Name the source, or its folder, with --source.")
        return Item(file.root, file.name, None, file.path, (missing,))
