"""Joints by name, and how those of two models differ: names, parents and rest pose."""

import math
from typing import NamedTuple

import numpy as np

from ..formats.arrays import Floats
from ..formats.findings import Finding, error
from ..formats.model import Model
from ..formats.units import format_distance
from ..runtime.pruned import own_joints
from ..runtime.transforms import compose, rest_worlds

# Above what exporters' rounding gives, and below what shows on a limb.
ANGLE_SLACK = math.radians(0.1)
SCALE_SLACK = 1e-3


class Skeleton(NamedTuple):
    nodes: dict[str, int]  # Every node by name. A joint wins over another node of its name.
    joints: list[str]
    parents: list[str | None]  # For each node.
    locals: Floats  # (n, 3, 4)
    worlds: Floats  # (n, 3, 4), in source units.
    reach: Floats  # (n,): metres for one unit of a node's translation.
    unit_scale: float


class RestChange(NamedTuple):
    joint: str
    metres: float
    degrees: float
    scale: float  # Relative change.

    def __str__(self) -> str:
        parts = [
            f"moved {format_distance(self.metres)}" if self.metres else "",
            f"turned {self.degrees:.3g}°" if self.degrees else "",
            f"scaled by {self.scale:.1%}" if self.scale else "",
        ]
        return " and ".join(filter(None, parts))


class SkeletonChanges(NamedTuple):
    missing: list[str]
    extra: list[str]
    reparented: list[tuple[str, str | None, str | None]]  # The joint, its expected parent and its actual one.
    rest: list[RestChange]


def node_labels(model: Model) -> list[str]:
    return [name or f"node {index}" for index, name in enumerate(model.nodes.names)]


def joint_nodes(model: Model) -> set[int]:
    """A skin may leave out joints that carry no weight, so every node between two joints counts as one too.

    A model without a mesh, such as a bare rig or a file of clips, has for joints the nodes below its roots.
    """
    parents = model.nodes.parents.tolist()
    if len(model.draws):
        return _with_links(set(own_joints(model).tolist()), parents)
    tops = {-1, *range(model.provenance.source_nodes, len(parents))}
    return {node for node, parent in enumerate(parents) if parent not in tops}


def skeleton_of(model: Model) -> Skeleton:
    nodes, labels, joints = model.nodes, node_labels(model), joint_nodes(model)
    parents = nodes.parents.tolist()
    by_rank = sorted(range(len(nodes)), key=lambda node: (node in joints, nodes.meshes[node] < 0, -node))
    worlds = rest_worlds(nodes)
    scales = np.linalg.norm(worlds[..., :3], axis=1).max(axis=1, initial=0)
    return Skeleton(
        {labels[node]: node for node in by_rank},
        list(dict.fromkeys(labels[node] for node in sorted(joints))),
        [labels[parent] if parent >= 0 else None for parent in parents],
        compose(nodes.translations, nodes.rotations, nodes.scales),
        worlds / model.provenance.unit_scale,
        np.append(scales, 1.0)[nodes.parents],
        model.provenance.unit_scale,
    )


def compare_skeletons(expected: Skeleton, actual: Skeleton, tolerance: float) -> SkeletonChanges:
    """Nodes above the joints, such as an armature object, may have any name; only their effect is compared."""
    shared = [name for name in expected.joints if name in actual.nodes]
    joints = {*expected.joints, *actual.joints}
    reparented, inner = [], []
    for name in shared:
        wanted, found = expected.parents[expected.nodes[name]], actual.parents[actual.nodes[name]]
        inner.append(wanted == found and wanted in expected.joints)
        if wanted != found and (wanted in joints or found in joints):
            reparented.append((name, wanted, found))
    return SkeletonChanges(
        [name for name in expected.joints if name not in actual.nodes],
        [name for name in actual.joints if name not in expected.nodes],
        reparented,
        _rest_changes(expected, actual, shared, inner, tolerance),
    )


def skeleton_findings(model: Model, reference: Skeleton, label: str, tolerance: float) -> list[Finding]:
    """The errors of a model against the reference, which `label` names.

    Each has one joint, so that a baseline which accepts it does not accept the next joint too.
    """
    accuracy = model.provenance.accuracy
    changes = compare_skeletons(reference, skeleton_of(model), tolerance + (accuracy.tolerance if accuracy else 0))
    pruned = {*model.provenance.pruned_nodes, *model.provenance.pruned_animated_nodes}
    faults = [
        *(
            ("SKELETON_JOINT_MISSING", joint, f"of {label} is missing")
            for joint in changes.missing
            if joint not in pruned
        ),
        *(("SKELETON_JOINT_EXTRA", joint, f"is not in {label}") for joint in changes.extra),
        *(
            ("SKELETON_PARENT_DIFFERS", joint, f"has {_parent(found)}, but {_parent(wanted)} in {label}")
            for joint, wanted, found in changes.reparented
        ),
        *(("SKELETON_REST_DIFFERS", change.joint, f"is {change} at rest, against {label}") for change in changes.rest),
    ]
    hint = f"Export with the armature of {label}, or give this file another `skeleton` in rigc.toml."
    return [error(code, "", f"joint {joint!r} {fault}", hint, name=joint) for code, joint, fault in faults]


def _parent(name: str | None) -> str:
    return "no parent" if name is None else f"the parent {name!r}"


def _with_links(joints: set[int], parents: list[int]) -> set[int]:
    linked, outside = set(joints), {-1}
    for joint in joints:
        path, node = [], parents[joint]
        while node not in linked and node not in outside:
            path.append(node)
            node = parents[node]
        (linked if node in linked else outside).update(path)
    return linked


def _rest_changes(
    expected: Skeleton, actual: Skeleton, names: list[str], inner: list[bool], tolerance: float
) -> list[RestChange]:
    """A joint is compared in its parent's space, so that one fault is not reported again for every joint below it."""
    relative = np.array(inner, bool)
    rows = [np.array([skeleton.nodes[name] for name in names], np.intp) for skeleton in (expected, actual)]
    a, b = (
        np.where(relative[:, None, None], skeleton.locals[row], skeleton.worlds[row])
        for skeleton, row in zip((expected, actual), rows, strict=True)
    )
    metres = np.linalg.norm(a[..., 3] - b[..., 3], axis=1) * np.where(
        relative, actual.reach[rows[1]], actual.unit_scale
    )
    lengths_a, lengths_b = (np.maximum(np.linalg.norm(m[..., :3], axis=1), 1e-30) for m in (a, b))
    scale = np.abs(lengths_b / lengths_a - 1).max(axis=1, initial=0)
    # Two rotations that are an angle apart differ by sqrt(8) × sin(angle / 2) in the Frobenius norm.
    chord = np.linalg.norm(a[..., :3] / lengths_a[:, None] - b[..., :3] / lengths_b[:, None], axis=(1, 2))
    angle = 2 * np.arcsin(np.minimum(chord / math.sqrt(8), 1))
    table = np.column_stack(
        [metres * (metres > tolerance), np.degrees(angle) * (angle > ANGLE_SLACK), scale * (scale > SCALE_SLACK)]
    )
    return [RestChange(name, *row) for name, row in zip(names, table.tolist(), strict=True) if any(row)]
