"""A world: placed artifacts, shapes, lights and a camera, counted against a profile's limits and posed on request."""

import os
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...formats.errors import OptionError
from ...formats.findings import Finding, has_error
from ...formats.limits import MAX_MAGNITUDE, PROFILES, Profile
from ...schemas import suggestion
from ..errors import SelectionError
from .budget import Budget, count_budget, overruns
from .layout import Group, lay_out
from .library import load_assets
from .presentation import Presentation, PresentationError
from .presentation_checks import check_presentation
from .stage import stage_faults, stage_of
from .world_file import CHECKPOINT_FORMAT, Document, WorldError, checked_world, fault, read_world_file

if TYPE_CHECKING:
    from ...formats.model import Artifact
    from .assets import SceneAsset
    from .instances import Instance

StrPath = str | os.PathLike[str]

_SECTIONS = ("models", "shapes", "lights")
_UNNAMED = "the world"
_LATEST = 1e9  # Seconds, at which a float64 still tells microseconds apart.


class _State(NamedTuple):
    document: Document
    profile: Profile
    assets: "dict[str, SceneAsset]"  # By path as written.
    groups: dict[str, Group]
    stage: Presentation
    budget: Budget
    findings: tuple[Finding, ...]


def _compile(
    document: Document, folder: str, held: "Mapping[str, SceneAsset]", expected: Mapping[str, str] | None = None
) -> _State:
    profile = PROFILES[document.get("profile", "portable")]
    assets, unread = load_assets(document, folder, held, expected)
    groups, misplaced = lay_out(document, assets, profile)
    stage = stage_of(document)
    budget = count_budget(list(groups.values()), stage, profile)
    findings = (*unread, *misplaced, *stage_faults(document), *overruns(budget, groups.values()))
    return _State(document, profile, assets, groups, stage, budget, findings)


def checked_time(seconds: object) -> float:
    if not (isinstance(seconds, int | float | np.integer | np.floating) and -_LATEST <= seconds <= _LATEST):
        raise OptionError(f"a time must be a number of seconds within ±{_LATEST:g}, not {seconds!r:.60}")
    return float(seconds)


class WorldResult(NamedTuple):
    """What `compile_world` gives."""

    world: "World | None"  # None if a finding is an error.
    findings: tuple[Finding, ...]
    budget: Budget | None  # Also for a world that is over it. None if some model could not be counted.

    @property
    def ok(self) -> bool:
        """Whether there is a world."""
        return self.world is not None


def compile_world(path: StrPath) -> WorldResult:
    """Read a world file or a checkpoint, count it and pose it once. Bad input gives findings, never an exception."""
    try:
        document, expected = read_world_file(path), None
    except WorldError as problem:
        return WorldResult(None, problem.findings, None)
    if document["format"] == CHECKPOINT_FORMAT:
        document, expected = document["world"], document["artifacts"]
    world = World.__new__(World)
    world.name, world.folder = os.fspath(path), os.path.dirname(os.path.realpath(path))
    world._state = state = _compile(document, world.folder, {}, expected)
    findings = state.findings
    if not has_error(findings):
        try:
            world.present()
        except WorldError as problem:
            findings += problem.findings
    counted = len(state.groups) == len(document.get("models", ()))
    return WorldResult(None if has_error(findings) else world, findings, state.budget if counted else None)


class World:
    """Always within its limits: an edit that is refused raises WorldError and changes nothing.

    Keywords, here and in each edit, are the keys of a world file. Artifacts are found from `folder`, and read once.
    """

    def __init__(self, folder: StrPath = os.curdir, **keys: Any) -> None:
        self.name, self.folder = _UNNAMED, os.path.realpath(folder)
        self._adopt(checked_world(_given(keys), self.name), {})

    @staticmethod
    def load(path: StrPath) -> "World":
        """From a world file or a checkpoint. Raises WorldError, which has every finding."""
        world, findings, _ = compile_world(path)
        if world is None:
            raise WorldError(os.fspath(path), *findings)
        return world

    @property
    def document(self) -> Document:
        """A copy of the world as a file would hold it."""
        return deepcopy(self._state.document)

    @property
    def profile(self) -> Profile:
        """The limits that the world is held to."""
        return self._state.profile

    @property
    def budget(self) -> Budget:
        """What it uses of them."""
        return self._state.budget

    @property
    def warnings(self) -> tuple[Finding, ...]:
        """The findings of its present state."""
        return self._state.findings

    @property
    def artifacts(self) -> "dict[str, Artifact]":
        """By path as written."""
        return {written: asset.artifact for written, asset in self._state.assets.items()}

    @property
    def time(self) -> float:
        """The clock, in seconds. Only `set(time=...)` moves it."""
        return float(self._state.document.get("time", 0))

    @property
    def duration(self) -> float:
        """Seconds in one round of an animation: as the world states, else of the slowest clip. 0 if nothing moves."""
        rounds = [
            group.asset.artifact.model.clips.records[group.clip].duration / abs(group.entry.speed)
            for group in self._state.groups.values()
            if group.clip is not None and group.entry.speed
        ]
        return float(self._state.document.get("duration", min(max(rounds, default=0), MAX_MAGNITUDE)))

    def add_model(self, name: str, artifact: StrPath, **keys: Any) -> None:
        """Place an artifact. `keys` are those of a model in a world file."""
        self._add("models", name, {"artifact": artifact, **keys})

    def add_shape(self, name: str, type: str, **keys: Any) -> None:
        """`keys` are those of a shape in a world file."""
        self._add("shapes", name, {"type": type, **keys})

    def add_light(self, name: str, type: str, **keys: Any) -> None:
        """`keys` are those of a light in a world file."""
        self._add("lights", name, {"type": type, **keys})

    def update(self, name: str, **keys: Any) -> None:
        """Change keys of a model, a shape or a light. None puts a key back to its default."""
        section = self._section_of(name)
        self._put(section, name, self._state.document[section][name] | keys)

    def remove(self, name: str) -> None:
        """Take out a model, a shape or a light."""
        section, document = self._section_of(name), self._state.document
        kept = {other: table for other, table in document[section].items() if other != name}
        self._adopt(document | {section: kept}, self._state.assets)

    def set(self, **keys: Any) -> None:
        """Change top-level keys, such as `time` and `camera`. None puts a key back to its default."""
        kept = {key: value for key, value in self._state.document.items() if key not in keys}
        self._adopt(kept | checked_world(_given(keys), self.name), self._state.assets)

    def instances(self, seconds: float | None = None) -> "dict[str, Instance]":
        """Each instance, posed and placed at a time on the world's clock (by default `time`). Raises WorldError."""
        seconds = self.time if seconds is None else checked_time(seconds)
        state = self._state
        if not state.groups:
            return {}
        from .instances import pose_groups

        posed, findings = pose_groups(state.groups, state.profile, seconds)
        if findings:
            raise WorldError(self.name, *findings)
        return {instance.name: instance for name in state.document["models"] for instance in posed[name]}

    def present(self, seconds: float | None = None) -> Presentation:
        """The checked scene at that time. It leaves no trace in the world. Raises WorldError."""
        state = self._state
        objects = tuple(item for instance in self.instances(seconds).values() for item in instance.objects())
        presentation = replace(state.stage, objects=objects)
        try:
            check_presentation(presentation, {asset.id: asset.needs for asset in state.assets.values()}, state.profile)
        except PresentationError as problem:
            raise WorldError(self.name, fault(problem.code, (), problem.message)) from None
        return presentation

    def _add(self, section: str, name: str, table: Document) -> None:
        if not isinstance(name, str):
            raise OptionError(f"a name must be text, not {name!r:.60}")
        if name in self._state.document.get(section, ()):
            raise WorldError(self.name, fault("WORLD_INVALID", (section, name), "this name is taken", "Use `update`."))
        self._put(section, name, table)

    def _put(self, section: str, name: str, table: Document) -> None:
        document = self._state.document
        checked = checked_world({section: {name: _given(table)}}, self.name)[section]
        self._adopt(document | {section: document.get(section, {}) | checked}, self._state.assets)

    def _section_of(self, name: str) -> str:
        sections = {each: section for section in _SECTIONS for each in self._state.document.get(section, ())}
        if not isinstance(name, str) or name not in sections:
            raise SelectionError(f"there is no model, shape or light named {name!r}{suggestion(str(name), sections)}")
        return sections[name]

    def _adopt(self, document: Document, held: "Mapping[str, SceneAsset]") -> None:
        state = _compile(document, self.folder, held)
        if has_error(state.findings):
            raise WorldError(self.name, *state.findings)
        self._state = state


def _given(keys: Mapping[str, Any]) -> Document:
    return {key: value for key, value in keys.items() if value is not None}
