"""Poses and places each instance of a world's models at one instant."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...formats.arrays import Floats
from ...formats.findings import Finding
from ...formats.limits import MAX_MAGNITUDE, Profile
from ..errors import PoseError
from ..pose import Pose
from ..transforms import compose, multiply
from .layout import Entry, Grid, Group
from .objects import pose_objects
from .presentation import MeshObject
from .stage import linear_color, quaternion
from .world_file import fault


@dataclass(frozen=True, eq=False)
class Instance:
    name: str  # The model's, with a number if it is one of several copies: "crowd[3]".
    group: Group
    pose: Pose  # In the model's own space. Instances at the same moment of a clip share one.
    placement: Floats  # (3, 4), from there to the world.

    def node_worlds(self) -> Floats:
        """(nodes, 3, 4), in the world."""
        return multiply(self.placement, self.pose.node_worlds[:, :3])

    def node_world(self, node: int | str) -> Floats:
        return multiply(self.placement, self.pose.node_world(node)[:3])

    def objects(self) -> Iterator[MeshObject]:
        entry, asset = self.group.entry, self.group.asset
        tint, emission = linear_color(entry.tint), linear_color(entry.emission)
        for item in pose_objects(asset.artifact.model, self.pose, asset.id, name=self.name, placement=self.placement):
            yield replace(item, tint=tint, emission=emission, visible=entry.visible, casts_shadow=entry.casts_shadow)


def pose_groups(
    groups: Mapping[str, Group], profile: Profile, seconds: float
) -> tuple[dict[str, list[Instance]], list[Finding]]:
    """The instances of each group, and an error for each group that cannot be drawn. Parents must come first."""
    posed: dict[str, list[Instance]] = {}
    findings = []
    poses: dict[tuple[str, int | None, float, bool], Pose] = {}
    for name, group in groups.items():
        entry = group.entry
        if entry.attach and entry.attach.target[0] not in posed:
            continue
        placements = _placements(group, posed)
        if not (np.abs(placements) <= MAX_MAGNITUDE).all():
            message = f"its transform in the world has an entry above {MAX_MAGNITUDE:g}"
            findings.append(fault("NUMERIC_BUDGET", ("models", name), message, "Check its scale and its parents'."))
            continue
        instances = []
        for copy, placement in enumerate(placements):
            own_name = name if group.copies is None else f"{name}[{copy}]"
            moment = entry.time + entry.speed * seconds + copy * (entry.grid.stagger if entry.grid else 0)
            key = (group.asset.id, group.clip, 0.0 if group.clip is None else moment, entry.loop)
            try:
                if key not in poses:
                    poses[key] = group.asset.player(profile).sample(*key[1:])
            except PoseError as problem:
                findings.append(_refusal(name, own_name, seconds, problem))
                break
            instances.append(Instance(own_name, group, poses[key], placement))
        else:
            posed[name] = instances
    return posed, findings


def _refusal(name: str, instance: str, seconds: float, problem: PoseError) -> Finding:
    cause, remedy, _ = problem.message.partition("; compile with")  # Here the world's profile decides, not a flag.
    hint = "Choose another clip or time" + (', or set profile = "wide" in the world.' if remedy else ".")
    return fault(problem.code, ("models", name), f"{instance!r} cannot be drawn at {seconds:.6g} s: {cause}", hint)


def _placements(group: Group, posed: Mapping[str, list[Instance]]) -> Floats:
    """(copies, 3, 4)"""
    local, attach = _local_placements(group.entry), group.entry.attach
    if attach is None:
        return local
    name, copy = attach.target
    parents = posed[name] if copy is None else posed[name][copy : copy + 1]
    anchors = np.array([parent.placement for parent in parents])
    if group.joint is not None:
        joints = np.array([parent.pose.node_worlds[group.joint, :3] for parent in parents])
        with np.errstate(all="ignore"):  # A node that moves no vertex may be of any size; the caller checks the result.
            if attach.inherit_scale is False:
                lengths = np.linalg.norm(joints[..., :3], axis=1, keepdims=True)
                joints[..., :3] /= np.where(lengths > 0, lengths, 1)
            return multiply(multiply(anchors, joints), local)
    return multiply(anchors, local)


def _local_placements(entry: Entry) -> Floats:
    grid = entry.grid or Grid()
    rotation = np.array(quaternion(entry.rotation))
    rows, columns = np.divmod(np.arange(grid.columns * grid.rows), grid.columns)
    cells = np.tile(np.eye(3, 4) * np.append(np.broadcast_to(entry.scale, 3), 0), (len(rows), 1, 1))
    cells[:, 0, 3] = (columns - (grid.columns - 1) / 2) * grid.spacing[0]
    cells[:, 2, 3] = (rows - (grid.rows - 1) / 2) * grid.spacing[1]
    return multiply(compose(np.array(entry.position), rotation, np.ones(3)), cells)
