"""Sends presentations as a baseline and then deltas, and receives them whole or not at all."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from ...formats.errors import OptionError
from ...formats.limits import PROFILES, Profile
from .budget import MAX_OBJECTS, palette_buffer_bytes
from .presentation import MeshObject, Presentation, PresentationError, Shape
from .presentation_checks import check_presentation
from .stage import MAX_SHAPES
from .wire import Items, Message, Table, decode_message, encode_message, from_table, invalid, to_table

if TYPE_CHECKING:
    from ...formats.model import Artifact
    from .assets import SceneAsset

Item = TypeVar("Item", MeshObject, Shape)

_KINDS = ("objects", "shapes")


class SceneSender:
    """Turns each presentation into one line of JSON. `stream` names this run of messages; by default it is random."""

    def __init__(self, stream: str | None = None) -> None:
        self.stream = os.urandom(8).hex() if stream is None else stream
        self._sequence = 0
        self._stage: Table = {}
        self._items: dict[str, dict[str, Table]] = {kind: {} for kind in _KINDS}

    def send(self, presentation: Presentation, *, baseline: bool = False) -> bytes:
        """A delta from the last one sent. It is a baseline if it is the first, is asked for, or reorders items."""
        try:
            stage = to_table(presentation, without=_KINDS)
            items = {kind: {item.id: to_table(item) for item in getattr(presentation, kind)} for kind in _KINDS}
        except (TypeError, ValueError) as problem:
            raise invalid(f"the presentation cannot be stored: {problem}") from None
        if len(items["objects"].keys() | items["shapes"]) < len(presentation.objects) + len(presentation.shapes):
            raise invalid("two objects or shapes have the same id")
        baseline = baseline or not self._sequence or not all(_in_order(self._items[k], items[k]) for k in _KINDS)
        message = Message(presentation.format, "baseline" if baseline else "delta", self.stream, self._sequence)
        message.stage = stage if baseline else _changes(self._stage, stage)
        added, updated = [], []
        for kind in _KINDS:
            before, after = {} if baseline else self._items[kind], items[kind]
            message.remove += [name for name in before if name not in after]
            added.append([table for name, table in after.items() if name not in before])
            changes = {name: _changes(before[name], table) for name, table in after.items() if name in before}
            updated.append([{"id": name, **changed} for name, changed in changes.items() if changed])
        if any(added):
            message.add = Items(*added)
        if any(updated):
            message.update = Items(*updated)
        data = encode_message(message)
        self._sequence, self._stage, self._items = self._sequence + 1, stage, items
        return data


def _changes(before: Table, after: Table) -> Table:
    return {key: value for key, value in after.items() if value != before[key]}


def _in_order(before: Mapping[str, Table], after: Mapping[str, Table]) -> bool:
    """Whether a delta, which adds at the end, gives the same order. Order settles ties in depth."""
    kept = [name for name in before if name in after]
    return kept == list(after)[: len(kept)]


class SceneReceiver:
    """Holds the last accepted scene. `artifacts`, or their paths, are the catalog that messages may refer to."""

    def __init__(
        self,
        artifacts: "Iterable[Artifact | str | os.PathLike[str]] | Mapping[str, Artifact]" = (),
        profile: Profile | str = "portable",
    ) -> None:
        if not isinstance(profile, Profile) and profile not in PROFILES:
            raise OptionError(f"a profile is {' or '.join(map(repr, PROFILES))}, not {profile!r}")
        self.profile = profile if isinstance(profile, Profile) else PROFILES[profile]
        self.presentation: Presentation | None = None
        self.stream: str | None = None
        self.sequence: int | None = None
        sources = artifacts.values() if isinstance(artifacts, Mapping) else artifacts
        self._assets = {asset.id: asset for asset in map(_asset_of, sources)}
        self._check_bytes("the catalog", sum(asset.instance_bytes for asset in self._assets.values()))

    @property
    def artifacts(self) -> "dict[str, Artifact]":
        """By content id, which is how objects name them."""
        return {name: asset.artifact for name, asset in self._assets.items()}

    def receive(self, data: bytes | str) -> Presentation:
        """Apply one message, and return the new scene. On PresentationError nothing has changed."""
        message = decode_message(data)
        self._check_order(message)
        scene = _applied(message, self.presentation if message.kind == "delta" else None)
        check_presentation(scene, {name: asset.needs for name, asset in self._assets.items()}, self.profile)
        if scene.format != message.format:
            cause = "has palettes" if scene.format > message.format else "has nothing skinned"
            raise invalid(f"the message is of format {message.format}, but its scene {cause}: that is {scene.format}")
        self._check_bytes("the scene", sum(self._assets[item.asset].object_bytes[item.draw] for item in scene.objects))
        self.presentation, self.stream, self.sequence = scene, message.stream, message.sequence
        return scene

    def _check_order(self, message: Message) -> None:
        what = f"{message.kind} {message.sequence}"
        if self.sequence is None or message.stream != self.stream:
            if message.kind == "baseline":
                return
            fault = f"{what} belongs to the stream {message.stream!r}, of which no baseline was accepted"
        elif message.sequence <= self.sequence:
            fault = f"{what} is old: message {self.sequence} was already accepted"
        elif message.kind == "delta" and message.sequence > self.sequence + 1:
            fault = f"{what} came, and delta {self.sequence + 1} or a baseline is needed"
        else:
            return
        raise PresentationError("DELTA_OUT_OF_ORDER", fault)

    def _check_bytes(self, what: str, object_bytes: int) -> None:
        assets, profile = self._assets.values(), self.profile
        skinned = any(asset.artifact.census.palette_matrices for asset in assets)
        needed = object_bytes + sum(asset.shared_bytes for asset in assets) + palette_buffer_bytes(profile, skinned)
        if needed > profile.gpu_bytes:
            message = f"{what} needs {needed:,} GPU bytes and the {profile.name} profile allows {profile.gpu_bytes:,}"
            raise PresentationError("GPU_BUDGET", message)


def _asset_of(source: "Artifact | str | os.PathLike[str]") -> "SceneAsset":
    from ...formats.model import Artifact
    from ...formats.reader import read_artifact
    from .assets import SceneAsset

    return SceneAsset(source if isinstance(source, Artifact) else read_artifact(source))


def _applied(message: Message, before: Presentation | None) -> Presentation:
    """Removals come first, then additions, then updates."""
    scene = from_table(Presentation, message.stage, "the stage", before)
    objects, shapes = {item.id: item for item in scene.objects}, {shape.id: shape for shape in scene.shapes}
    for name in message.remove:
        if objects.pop(name, None) is None and shapes.pop(name, None) is None:
            raise invalid(f"{name!r:.200} is removed, but is not in the scene")
    return replace(
        scene,
        objects=_edited(MeshObject, "object", objects, message.add.objects, message.update.objects, MAX_OBJECTS),
        shapes=_edited(Shape, "shape", shapes, message.add.shapes, message.update.shapes, MAX_SHAPES),
    )


def _edited(
    kind: type[Item], noun: str, items: dict[str, Item], added: Sequence[Table], updated: Sequence[Table], most: int
) -> tuple[Item, ...]:
    if (count := len(items) + len(added)) > most:
        raise PresentationError("RESOURCE_LIMIT", f"the scene has {count:,} {noun}s, and the limit is {most:,}")
    for tables, known in ((added, False), (updated, True)):
        for table in tables:
            name = table.get("id")
            if not isinstance(name, str):
                raise invalid(f"each {noun} needs an id, as text")
            where = f"{noun} {name!r:.200}"
            if (name in items) != known:
                raise invalid(f"{where} is {'updated, but is not' if known else 'added, but is already'} in the scene")
            items[name] = from_table(kind, table, where, items.get(name))
    return tuple(items.values())
