"""Decides, for each source and each earlier entry, whether it is kept, compiled, refused or dropped."""

import functools
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from ...compiler.option_table import FurtherFiles
from ...compiler.options import CompileOptions, changed_options
from ...formats.errors import OptionError
from ...formats.findings import Finding, error
from ...formats.manifest import Entry, Input, artifact_name, glb_beside, relative, resolve
from ...formats.names import composed, on_disk
from ..files.discovery import Discovery, FoundFile, is_inside
from ..files.glb_places import Inputs, over_a_source
from ..files.hashes import signature
from ..files.libraries import BodyFile, LentFile, Libraries, body_options
from .hollow import HollowFolders
from .output_folder import OutputFolder
from .removal import folded
from .task import Place, Site, Task, failed


class Recipe(NamedTuple):
    options: CompileOptions
    further: FurtherFiles = FurtherFiles()
    configured: tuple[str, ...] = ()  # As in an Entry.


class Plan(NamedTuple):
    settled: dict[FoundFile, Entry]  # Unchanged, or refused for its name.
    tasks: list[tuple[FoundFile, Task]]  # Largest first, so that no worker is left with a long task at the end.
    others: list[Entry]  # From earlier builds of sources that this one does not cover.
    hollow: Counter[str]  # Folders that this build covers and finds empty, with the artifacts that are kept of each.
    inputs: Inputs
    stale_libraries: list[Entry]  # Those of `others` that were rounded for other bodies than they now have.


def make_plan(found: Discovery, recipe_for: Callable[[FoundFile], Recipe], folder: OutputFolder, site: Site) -> Plan:
    place = functools.cache(lambda path: Place(os.path.abspath(path), relative(site.output, path)))
    further_place = functools.cache(lambda path: Place(place(path).absolute, require_text(place(path).stored)))
    stored_options = functools.cache(_stored_options)
    claims: dict[str, list[FoundFile]] = {}
    for source in found.sources:
        claims.setdefault(folded(artifact_name(as_text(source.name))), []).append(source)
    earlier = {} if site.force else {composed(entry.source): entry for entry in folder.entries if entry.content}
    asset_root = composed(require_text(site.asset_root.stored)) if site.asset_root else ""

    others, hollow = _others(found, claims, folder, site.force)
    plan = Plan({}, [], others, hollow, Inputs(_input_paths(found, recipe_for, others, site.output)), [])
    recorded = folder.recorded_names()
    recipes = {source: recipe_for(source) for source in found.sources}
    libraries = _libraries(recipes, plan.others, site)
    candidates = []
    for rivals in claims.values():
        for source in rivals:
            recipe = recipes[source]
            name = composed(source.name)
            task = Task(
                site,
                place(source.root),
                source.name,
                recipe.options,
                clips=tuple(map(further_place, recipe.further.clips)),
                named=source.root not in found.folders,
                configured=recipe.configured,
                recorded=artifact_name(name) in recorded,
                recorded_glb=bool(recipe.options.glb) and glb_beside(artifact_name(name)) in recorded,
                add_clips=tuple(map(further_place, recipe.further.add_clips)),
                bodies=libraries.bodies_of(source.location) if recipe.options.tolerance else (),
                lent_clips=libraries.lent_through(recipe.further.clips),
            )
            entry, options = earlier.get(name), stored_options(task.options)
            if refusal := _refuse_name(source, rivals, task) or _refuse_glb(task, plan.inputs):
                plan.settled[source] = refusal
            elif (
                entry
                and (entry.build, entry.options) == (site.build, options)
                and _same_paths(entry.clips, task.clips)
                and _same_paths(entry.add_clips, task.add_clips)
                and _same_bodies(entry, task.bodies, site)
                and _same_lent_clips(entry, task.lent_clips, site)
                and composed(entry.asset_root or "") == asset_root
            ):
                candidates.append((source, task, entry))
            else:
                plan.tasks.append((source, task))

    folder.freshness.prefetch([(entry, source.root) for source, _, entry in candidates])
    for source, task, entry in candidates:
        if (entry.root, entry.named, entry.configured) != (task.root.stored, task.named, task.configured):
            entry = msgspec.structs.replace(entry, root=task.root.stored, named=task.named, configured=task.configured)
        if entry.source != source.name and entry.artifact and folder.spelling(entry.artifact) != entry.artifact:
            entry = msgspec.structs.replace(entry, source=source.name, artifact=artifact_name(source.name))
        if folder.freshness.source_change(entry) or folder.freshness.artifact_change(entry):
            plan.tasks.append((source, task))
        else:
            plan.settled[source] = entry
    for entry in plan.others:
        bodies = libraries.bodies_of(entry.source_path(site.output)) if "tolerance" in entry.options else ()
        if (
            bodies
            and entry.artifact
            and (not _same_bodies(entry, bodies, site) or folder.freshness.source_change(entry))
        ):
            plan.stale_libraries.append(entry)
    plan.tasks.sort(key=lambda pair: -(signature(pair[0].location) or (0,))[0])
    return plan


def _libraries(recipes: dict[FoundFile, Recipe], others: list[Entry], site: Site) -> Libraries:
    """A body that an earlier build left in the folder still plays its libraries."""
    libraries = Libraries()
    for source, recipe in recipes.items():
        if recipe.further.clips and as_text(source.location) == source.location:
            body = BodyFile(source.location, source.root, body_options(changed_options(recipe.options)))
            libraries.note(body, recipe.further.clips)
        if recipe.further.add_clips:
            libraries.note_added(source.location, recipe.further.add_clips, changed_options(recipe.options))
    for entry in others:
        if entry.add_clips:
            added = [resolve(site.output, clips.path) for clips in entry.add_clips]
            libraries.note_added(entry.source_path(site.output), added, entry.options)
        if entry.clips and os.path.exists(path := entry.source_path(site.output)):
            body = BodyFile(path, entry.source_root(site.output), body_options(entry.options))
            libraries.note(body, [resolve(site.output, clips.path) for clips in entry.clips])
    return libraries


def _same_bodies(entry: Entry, bodies: Sequence[BodyFile], site: Site) -> bool:
    wanted = [(composed(relative(site.output, body.path)), body.options) for body in bodies]
    return [(composed(body.path), body.options) for body in entry.bodies] == wanted


def _same_lent_clips(entry: Entry, files: Sequence[LentFile], site: Site) -> bool:
    wanted = [(composed(relative(site.output, file.path)), file.library, file.options) for file in files]
    return [(composed(file.path), file.library, file.options) for file in entry.lent_clips] == wanted


def _same_paths(inputs: Sequence[Input], places: Sequence[Place]) -> bool:
    return [composed(model.path) for model in inputs] == [composed(place.stored) for place in places]


def _input_paths(
    found: Discovery, recipe_for: Callable[[FoundFile], Recipe], others: list[Entry], output: str
) -> Iterator[str]:
    for source in found.sources:
        yield source.location
        yield from (path for paths in recipe_for(source).further for path in paths)
    for entry in others:
        yield entry.source_path(output)
        yield from (resolve(output, model.path) for model in entry.further_inputs)


def _refuse_glb(task: Task, inputs: Inputs) -> Entry | None:
    if task.options.glb is None:
        return None
    name = glb_beside(artifact_name(task.name))
    return failed(task, over_a_source(name)).entry if os.path.join(task.site.output, name) in inputs else None


def _stored_options(options: CompileOptions) -> dict[str, Any]:
    require_text(str(options.scene))
    return changed_options(options)


def _others(
    found: Discovery, claims: dict[str, list[FoundFile]], folder: OutputFolder, force: bool
) -> tuple[list[Entry], Counter[str]]:
    others, hollow, folders = [], Counter[str](), HollowFolders(found)
    for entry in folder.entries:
        if folded(artifact_name(entry.source)) in claims:
            continue
        root = folder.freshness.resolve(entry.root)
        if _outlives(entry, root, found, claims):
            others.append(entry)
        elif around := folders.around(root, entry.source):
            if root not in found.folders or not force:
                others.append(entry)
            if root in found.folders and not force and entry.artifact:
                hollow[around] += 1
    return others, hollow


def _outlives(entry: Entry, root: str, found: Discovery, claims: dict[str, list[FoundFile]]) -> bool:
    """A build of single files leaves the rest alone; a build of folders also drops what is gone or now excluded."""
    if not found.folders or found.unreadable:  # A source that cannot be seen has not been removed.
        return True
    path = on_disk(os.path.join(root, entry.source))
    return root not in found.folders and os.path.exists(path) and not _has_longer_name(path, found, claims)


def _has_longer_name(path: str, found: Discovery, claims: dict[str, list[FoundFile]]) -> bool:
    """Whether this build found the file from a folder further up, so that the old artifact would be a stale twin."""
    return any(
        folded(artifact_name(os.path.relpath(path, folder).replace(os.sep, "/"))) in claims
        for folder in found.folders
        if is_inside(path, folder)
    )


def name_problem(source: FoundFile, rivals: list[FoundFile], root: str) -> Finding | None:
    """`rivals` are all the sources that claim its artifact's name, and `root` is its folder as a manifest has it."""
    whole = f"{root}/{source.name}"
    if not whole.isascii() and as_text(whole) != whole:
        message = f"the path {as_text(source.path)} is not valid Unicode, so no manifest can hold it"
        return error("SOURCE_NAME_INVALID", "", message, "Rename the file or its folder.")
    if len(rivals) == 1:
        return None
    # Sources in different folders can share a name, and only then does it take their paths to tell them apart.
    distinct = len({rival.name for rival in rivals}) == len(rivals)
    names = " and ".join(as_text(rival.name if distinct else rival.path) for rival in rivals)
    message = f"{names} would share the artifact {artifact_name(source.name)}"
    hint = "Rename or exclude all but one. Names must differ in more than their suffix and letter case."
    return error("ARTIFACT_NAME_CLASH", "", message, hint)


def _refuse_name(source: FoundFile, rivals: list[FoundFile], task: Task) -> Entry | None:
    if (finding := name_problem(source, rivals, task.root.stored)) is None:
        return None
    root = task.root._replace(stored=as_text(task.root.stored))
    return failed(task._replace(name=as_text(source.name), root=root), finding).entry


def require_text(setting: str) -> str:
    if as_text(setting) != setting:
        raise OptionError(f"{as_text(setting)} is not valid Unicode, so no manifest can hold it")
    return setting


def as_text(path: str) -> str:
    """The path with each byte that is not Unicode replaced."""
    return path.encode(errors="replace").decode()
