"""A world's models, with their clips and joints looked up, their copies counted and their attachments put in order."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec

from ...formats.findings import Finding, Severity, has_error
from ...formats.limits import Profile
from ...schemas import suggestion
from ..errors import SelectionError
from ..names import Names
from .presentation import Vector
from .stage import geometry_faults
from .world_file import MOST_LOOKUP_FAULTS, Document, fault

if TYPE_CHECKING:
    from .assets import SceneAsset

_COPY = re.compile(r"(.+)\[([0-9]{1,9})\]")
_USUAL_SCALES = (0.2, 5.0)  # A joint outside them belongs to a rig in other units.
_CYCLE_SHOWN = 8


class Attachment(msgspec.Struct, frozen=True):
    to: str
    joint: int | str | None = None
    inherit_scale: bool | None = None  # None inherits it too, but warns if that is likely to surprise.

    @property
    def target(self) -> tuple[str, int | None]:
        """The model's name, and the number of one copy if one is named."""
        match = _COPY.fullmatch(self.to)
        return (match[1], int(match[2])) if match else (self.to, None)


class Grid(msgspec.Struct, frozen=True):
    columns: int = 1
    rows: int = 1
    spacing: tuple[float, float] = (1.0, 1.0)
    stagger: float = 0.0


class Entry(msgspec.Struct, frozen=True):
    """A table under `models`. schemas/world.json describes each key."""

    artifact: str
    position: Vector = (0.0, 0.0, 0.0)
    rotation: float | list[float] = 0.0
    scale: float | Vector = 1.0
    clip: int | str | None = None
    time: float = 0.0
    speed: float = 1.0
    loop: bool = True
    tint: str | Vector = (1.0, 1.0, 1.0)
    emission: str | Vector = (0.0, 0.0, 0.0)
    visible: bool = True
    casts_shadow: bool = True
    attach: Attachment | None = None
    grid: Grid | None = None


@dataclass(frozen=True, eq=False)
class Group:
    """An entry and its copies, which are its instances."""

    name: str
    entry: Entry
    asset: "SceneAsset"
    clip: int | None
    copies: int | None  # None for a single instance, whose name has no number.
    joint: int | None  # The node that it is attached to.

    @property
    def count(self) -> int:
        return self.copies or 1


def lay_out(
    world: Document, assets: "Mapping[str, SceneAsset]", profile: Profile
) -> tuple[dict[str, Group], list[Finding]]:
    """The groups by name, each after its parent. One without an asset or a parent is left out."""
    tables = world.get("models", {})
    # The schema takes 2.0 for a whole number, as JSON does.
    entries = {name: msgspec.convert(table, Entry, strict=False) for name, table in tables.items()}
    findings = [finding for name, table in tables.items() for finding in geometry_faults(table, ("models", name))]
    groups: dict[str, Group] = {}
    for name in _parents_first(entries, findings):
        if len(findings) >= MOST_LOOKUP_FAULTS and has_error(findings[-MOST_LOOKUP_FAULTS:]):
            break
        entry = entries[name]
        asset = assets.get(entry.artifact)
        parent = groups.get(entry.attach.target[0]) if entry.attach else None
        if asset is None or (entry.attach and parent is None):
            continue
        copies, joint = entry.grid.columns * entry.grid.rows if entry.grid else None, None
        if entry.attach and parent:
            copies = parent.copies if entry.attach.target[1] is None else None
            joint = _joint(name, entry.attach, parent, findings)
        findings += _entry_faults(name, entry, asset, profile)
        clip = _find(asset.clip_names, entry.clip, ("models", name, "clip"), entry.artifact, findings)
        groups[name] = Group(name, entry, asset, clip, copies, joint)
    return groups, findings


def _parents_first(entries: Mapping[str, Entry], findings: list[Finding]) -> list[str]:
    ordered: dict[str, None] = {}
    for start in entries:
        trail: dict[str, None] = {}
        name = start
        while name not in ordered:
            trail[name] = None
            attach = entries[name].attach
            if attach is None:
                break
            keys, name = ("models", name, "attach", "to"), attach.target[0]
            if name not in entries:
                near = suggestion(name, entries.keys() - {keys[1]}) if len(findings) < MOST_LOOKUP_FAULTS else ""
                findings.append(fault("WORLD_NAME_UNKNOWN", keys, f"there is no model named {name!r:.200}{near}"))
                break
            if name in trail:
                walked = list(trail)
                findings.append(_cycle(walked[walked.index(name) :]))
                break
        ordered.update(dict.fromkeys(reversed(trail)))
    return list(ordered)


def _cycle(names: Sequence[str]) -> Finding:
    shown = [*names[:_CYCLE_SHOWN], *["…"] * (len(names) > _CYCLE_SHOWN), names[0]]
    message = f"the attachments go round in a circle: {' → '.join(shown)}"
    return fault("ATTACHMENT_CYCLE", ("models", names[0], "attach", "to"), message, "Remove one of them.")


def _entry_faults(name: str, entry: Entry, asset: "SceneAsset", profile: Profile) -> Iterator[Finding]:
    if entry.attach and entry.grid:
        message = "an attached model cannot have a grid"
        yield fault("WORLD_INVALID", ("models", name, "grid"), message, "Attach it to a grid, and each copy gets one.")
    joints = asset.artifact.census.largest_skin
    if joints > profile.skin_joints:
        message = f"{entry.artifact} has a skin of {joints:,} joints; {profile.name} allows {profile.skin_joints}"
        hint = 'Compile it with --fit instead of --profile wide, or set profile = "wide" in the world.'
        yield fault("SKIN_JOINT_LIMIT", ("models", name, "artifact"), message, hint)


def _find(
    names: Names, key: int | str | None, keys: tuple[str, ...], artifact: str, findings: list[Finding]
) -> int | None:
    try:
        return None if key is None else names.find(key)
    except SelectionError as problem:
        near = suggestion(key, names.owners) if isinstance(key, str) and key not in names.owners else ""
        message = f"{artifact} has no {keys[-1]} named {key!r:.200}{near}" if near else str(problem)
        hint = f"`rigc inspect` lists the clips and joints of {artifact}."
        findings.append(fault("WORLD_NAME_UNKNOWN", keys, message, hint))
        return None


def _joint(name: str, attach: Attachment, parent: Group, findings: list[Finding]) -> int | None:
    keys, copy = ("models", name, "attach"), attach.target[1]
    if copy is not None and copy >= (parent.copies or 0):
        known = f"its copies are 0 to {parent.copies - 1}" if parent.copies else "it has no grid"
        findings.append(fault("WORLD_NAME_UNKNOWN", (*keys, "to"), f"{parent.name!r} has no copy {copy}: {known}"))
    joint = _find(parent.asset.node_names, attach.joint, (*keys, "joint"), parent.entry.artifact, findings)
    if joint is None:
        return None
    scale = float(parent.asset.rest_scales[joint])
    if attach.inherit_scale is None and not _USUAL_SCALES[0] <= scale <= _USUAL_SCALES[1]:
        message = f"{parent.asset.node_names.describe(joint)} has a scale of {scale:.3g}, which {name!r} inherits"
        hint = "Set attach.inherit_scale to false to keep the model's own size, or to true if this is meant."
        findings.append(
            msgspec.structs.replace(fault("ATTACHMENT_SCALED", keys, message, hint), severity=Severity.WARNING)
        )
    return joint
