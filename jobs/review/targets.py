"""Turns the paths that validate, inspect and diff are given into files to look at. Imports nothing heavy.

`kind_of` is the one place that decides what a path is, and `loading.load` the one that acts on a file's kind.
"""

import os
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import cache, partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...compiler.option_table import FurtherFiles
from ...compiler.options import CompileOptions, changed_options
from ...formats import manifest
from ...formats.errors import OptionError
from ...formats.findings import Finding, error
from ...formats.limits import MAX_JSON_BYTES, SOURCE_SUFFIXES
from ...formats.manifest import ARTIFACT_SUFFIX, MANIFEST_FAMILY, MANIFEST_NAME, Entry, ManifestError
from ...formats.names import on_disk
from ..builds.build import nothing_found, unreadable_folders
from ..files.discovery import FoundFile, discover, is_inside
from ..files.hashes import WORK_FOLDER
from ..files.libraries import BodyFile, Libraries, body_options
from ..files.ownership import is_artifact, start_of
from ..project.config import Config, ModelRules

WORLD_SUFFIXES = (".world.toml", ".world.json")  # What a search takes for a world. A named one may have any stem.


class Kind(Enum):
    ARTIFACT = auto()
    SOURCE = auto()
    WORLD = auto()  # A world file or a checkpoint.
    OUTPUT = auto()  # A folder that a build wrote, or its manifest.
    FOLDER = auto()  # Any other folder, which is searched.


class Target(NamedTuple):
    """One file, with all that a worker needs to look at it."""

    kind: Kind
    file: FoundFile
    source: str | None  # The names that a report gives it.
    artifact: str | None
    options: CompileOptions = CompileOptions()  # These three are for a source.
    asset_root: str | None = None
    further: FurtherFiles = FurtherFiles()
    rules: ModelRules | None = None
    bodies: tuple[BodyFile, ...] = ()  # For a lossy source that others name with --clips.


class Output(NamedTuple):
    """The part of an output folder that the paths cover."""

    path: str  # From the working folder.
    entries: list[Entry]
    files: list[FoundFile]  # The artifacts that are there, named relative to the output folder.
    searched: list[str]  # Prefixes of the names that were searched: "" for the whole folder.
    problem: Finding | None  # Why there are no entries.

    def absent(self) -> list[Entry]:
        """The entries without an artifact: refused by the build, or lost since."""
        names = {file.name for file in self.files}
        return [entry for entry in self.entries if entry.artifact not in names]


class Survey(NamedTuple):
    targets: list[Target]
    outputs: list[Output]
    findings: list[Finding]  # About the search itself.
    excluded: int  # Files that were named one by one, as a commit hook does, and that rigc.toml excludes.
    paths: Sequence[str]
    unconverted: list[FoundFile]

    def nothing_found(self) -> Finding:
        return nothing_found(self.paths, (ARTIFACT_SUFFIX, *SOURCE_SUFFIXES, *WORLD_SUFFIXES))


def kind_of(path: str) -> Kind:
    name = os.path.basename(path).lower()
    if os.path.isdir(path):
        return Kind.OUTPUT if _is_output(path) or _has_damaged_manifest(path) else Kind.FOLDER
    if name == MANIFEST_NAME and _is_output(os.path.dirname(path)):
        return Kind.OUTPUT
    if name.endswith((ARTIFACT_SUFFIX, *SOURCE_SUFFIXES)):
        return Kind.ARTIFACT if name.endswith(ARTIFACT_SUFFIX) else Kind.SOURCE
    if name.endswith((".toml", ".json")):
        return Kind.WORLD
    # For anything else the compiler has the better explanations.
    return Kind.ARTIFACT if is_artifact(path) else Kind.SOURCE


def file_target(path: str) -> Target:
    """A file taken by itself, without any manifest or rigc.toml."""
    folder, name = os.path.split(path)
    return _loose_target(FoundFile(os.path.realpath(folder), name, path))


def default_paths(config: Config) -> list[str]:
    """What a bare command looks at: the project's output folder once it is built, and its sources until then."""
    if config.output and (kind_of(str(config.output)) is Kind.OUTPUT or not config.sources):
        return [str(config.output)]
    if not config.sources:
        cause = f"{config.path} names no sources or output" if config.path else "there is no rigc.toml (`rigc init`)"
        raise OptionError(f"name a file or folder: {cause}")
    return list(map(str, config.sources))


def covers_a_part(paths: Sequence[str], config: Config) -> bool:
    """Whether the paths are single files, or less than all of the project."""
    named = [os.path.realpath(path) for path in paths]
    sources = [os.path.realpath(path) for path in config.sources]
    output = [os.path.realpath(config.output)] if config.output else []
    if any(whole and all(any(is_inside(top, path) for path in named) for top in whole) for whole in (sources, output)):
        return False
    return any(
        kind_of(path) not in (Kind.OUTPUT, Kind.FOLDER) or any(is_inside(path, top) for top in sources + output)
        for path in named
    )


def survey(
    paths: Sequence[str],
    config: Config,
    flags: Mapping[str, Any],
    *,
    asset_root: str | None = None,
    files: Mapping[str, tuple[str, ...]] = {},
) -> Survey:
    """Find every artifact and source in the paths, and the manifests that list the artifacts."""
    search = _Search(config)
    for path in paths:
        search.add(path)
    outputs = [_read_output(path, *part) for path, part in search.outputs.items()]
    targets = []
    for output in outputs:
        entries = {entry.artifact: entry for entry in output.entries}
        resolve = cache(partial(manifest.resolve, output.path))
        for file in output.files:
            entry = entries.get(file.name)
            place = (entry.source, os.path.join(resolve(entry.root), entry.source)) if entry else (file.name, file.path)
            rules = config.settings_for(*place).model_rules
            targets.append(Target(Kind.ARTIFACT, file, entry.source if entry else None, file.name, rules=rules))
    root = os.path.abspath(folder) if (folder := asset_root or config.asset_root) else None
    libraries = cache(lambda: _libraries(list(search.loose.values()), config, flags, files))
    for target in map(_loose_target, search.loose.values()):
        if target.source is not None:
            options = config.options_for(target.source, flags, target.file.location).options
            further = config.files_for(target.source, files, target.file.location).further
            bodies = libraries().bodies_of(target.file.location) if options.tolerance else ()
            target = target._replace(options=options, asset_root=root, further=further, bodies=bodies)
        targets.append(target._replace(rules=config.settings_for(target.file.name, target.file.location).model_rules))
    return Survey(targets, outputs, search.findings, search.excluded, paths, search.unconverted)


def _libraries(
    named: list[FoundFile], config: Config, flags: Mapping[str, Any], files: Mapping[str, tuple[str, ...]]
) -> Libraries:
    """A library that is checked alone still has the bodies that the project gives it."""
    libraries, folders = Libraries(), [str(path) for path in config.sources if config.further_files() and path.exists()]
    project = discover(folders, excluded=lambda file: config.excludes(file.name, file.path)).sources if folders else []
    for file in (*named, *project):
        clips = config.files_for(file.name, files, file.location).further.clips
        if clips and kind_of(file.location) is Kind.SOURCE:
            options = changed_options(config.options_for(file.name, flags, file.location).options)
            libraries.note(BodyFile(file.location, file.root, body_options(options)), clips)
    return libraries


class _Search:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.source_folders = [os.path.realpath(path) for path in config.sources if path.is_dir()]
        self.outputs: dict[str, tuple[dict[str, FoundFile], list[str]]] = {}  # Files and searched prefixes.
        self.loose: dict[str, FoundFile] = {}
        self.findings: list[Finding] = []
        self.excluded = 0
        self.unconverted: list[FoundFile] = []
        self.output_above = cache(self._output_above)

    def add(self, path: str) -> None:
        kind = kind_of(path)
        if kind is Kind.OUTPUT and not os.path.isdir(path):
            path = os.path.dirname(path) or os.curdir
        if kind is Kind.OUTPUT:
            self._part(os.path.realpath(path))
        searched = kind in (Kind.OUTPUT, Kind.FOLDER)
        output = self.output_above(os.path.realpath(path)) if searched else None
        # An output folder may hold its own sources, and then its artifacts speak for them.
        suffixes = (ARTIFACT_SUFFIX, MANIFEST_NAME, *(() if kind is Kind.OUTPUT else SOURCE_SUFFIXES + WORLD_SUFFIXES))
        found = discover([path], suffixes=suffixes)
        self.findings += unreadable_folders(found)
        if kind is Kind.FOLDER:
            self.unconverted += [file for file in found.unconverted if not self.config.excludes(file.name, file.path)]
        if output:
            self._part(output)[1].append(_name_in(output, found.folders[0], "/"))
        for file in found.sources:
            if searched and file.name.lower().endswith(MANIFEST_NAME):
                if kind_of(file.location) is Kind.OUTPUT:
                    self._part(os.path.dirname(file.location))[1].append("")
            else:
                self._add_file(file, searched)

    def _add_file(self, file: FoundFile, searched: bool) -> None:
        if kind_of(file.location) is not Kind.ARTIFACT:
            typed_name = file.name
            # A source has one name, and so the same overrides and baseline, however it was reached.
            if root := next((folder for folder in self.source_folders if is_inside(file.location, folder)), None):
                file = FoundFile(root, _name_in(root, file.location), file.path)
            name = typed_name if searched else file.name
            if not ((searched or root) and self.config.excludes(name, file.location)):
                self.loose[file.location] = file
            elif not searched:
                self.excluded += 1
        elif output := self.output_above(os.path.dirname(file.location)):
            self._part(output)[0][file.location] = FoundFile(output, _name_in(output, file.location), file.path)
        else:
            self.loose[file.location] = file

    def _part(self, output: str) -> tuple[dict[str, FoundFile], list[str]]:
        return self.outputs.setdefault(output, ({}, []))

    def _output_above(self, folder: str) -> str | None:
        if folder in self.outputs or _is_output(folder):
            return folder
        parent = os.path.dirname(folder)
        return None if parent == folder else self.output_above(parent)


def shown_path(path: str) -> str:
    """From the working folder if the path is inside it, as CI annotations need."""
    cwd = os.path.realpath(os.curdir)
    return os.path.relpath(path, cwd) if is_inside(path, cwd) else path


def _loose_target(file: FoundFile) -> Target:
    kind = kind_of(file.location)
    return Target(kind, file, None, file.name) if kind is Kind.ARTIFACT else Target(kind, file, file.name, None)


def _name_in(folder: str, path: str, ending: str = "") -> str:
    name = path[len(folder) :].lstrip(os.sep).replace(os.sep, "/")
    return name and name + ending


def _read_output(path: str, files: dict[str, FoundFile], searched: list[str]) -> Output:
    shown = shown_path(path)
    try:
        listed = [_as_on_disk(entry, path) for entry in manifest.read_manifest(path).assets]
    except ManifestError as problem:
        message = str(problem).replace(path, shown) if path in str(problem) else f"{shown}: {problem}"
        finding = error("OUTPUT_MANIFEST_INVALID", "", message, "Run `rigc compile` again.", name=shown)
        return Output(shown, [], list(files.values()), searched, finding)
    names, prefixes = {file.name for file in files.values()}, tuple(searched)
    entries = [entry for entry in listed if entry.artifact in names or entry.source.startswith(prefixes)]
    # A search passes over hidden names and repeated links, but a listed artifact is checked wherever it is.
    for name in {entry.artifact for entry in entries if entry.artifact} - names:
        if os.path.lexists(location := os.path.join(path, name)):
            files[location] = FoundFile(path, name, os.path.join(shown, name))
    return Output(shown, entries, sorted(files.values()), searched, None)


def _as_on_disk(entry: Entry, output: str) -> Entry:
    """With its names in the Unicode form that its artifact has here."""
    if entry.artifact is None or entry.artifact.isascii():
        return entry
    name = _name_in(output, on_disk(os.path.join(output, entry.artifact)))
    stem, now = entry.artifact.removesuffix(ARTIFACT_SUFFIX), name.removesuffix(ARTIFACT_SUFFIX)
    return entry if now == stem else replace(entry, source=now + entry.source.removeprefix(stem), artifact=name)


def _is_output(folder: str) -> bool:
    """Web projects have a manifest.json of their own, so the name alone does not tell."""
    return MANIFEST_FAMILY.encode() in start_of(os.path.join(folder, MANIFEST_NAME), 256)


def _has_damaged_manifest(folder: str) -> bool:
    """Whether it has artifacts, and either a build's own files or a manifest that is not even JSON."""
    path = os.path.join(folder, MANIFEST_NAME)
    unreadable = os.path.isfile(path) and manifest.format_tag(start_of(path, MAX_JSON_BYTES)) is None
    suspect = unreadable or os.path.isdir(os.path.join(folder, WORK_FOLDER))
    artifacts = discover([folder], suffixes=(ARTIFACT_SUFFIX,)).sources if suspect else []
    return any(not _is_output(os.path.join(folder, file.name.partition("/")[0])) for file in artifacts)
