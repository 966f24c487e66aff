"""The skin rules that concern joints, inverse binds and limits."""

from collections.abc import Iterator

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, any_in_row
from ...formats.findings import Finding, error
from ...formats.limits import AFFINE_SLACK, MAX_MAGNITUDE, SINGULAR_RATIO
from ...native.compiler import joint_rules
from ...native.runtime.tree import Tree
from ..draft import Draft
from ..errors import label
from .vertices import SHRINK_HINT

_BIND_AGAIN = "Bind the mesh to its armature again, and export."
_TRANSPOSED = "The matrices are transposed: they were written row by row, and glTF stores columns."
_BINDS = "inverseBindMatrices"
# A mark of the kernel, then the arguments of `joint_findings`.
_JOINT_FAULTS = (
    (joint_rules.REPEATED, "DUPLICATE_ELEMENTS", "joints", "listed more than once", _BIND_AGAIN),
    (
        joint_rules.NO_SCENE,
        "NODE_SKIN_NO_SCENE",
        "joints",
        "outside the selected scene",
        "Export the armature together with its mesh.",
    ),
    (
        joint_rules.APART,
        "SKIN_NO_COMMON_ROOT",
        "joints",
        "with no ancestor in common with its first",
        "Parent all bones to one root bone.",
    ),
    (
        joint_rules.STRAY,
        "SKIN_SKELETON_INVALID",
        "skeleton",
        "not below its `skeleton` node",
        "Remove the skin's `skeleton` property, or make it name a node above all the joints.",
    ),
    (
        joint_rules.BIND_NOT_FINITE,
        "ACCESSOR_INVALID_FLOAT",
        _BINDS,
        "with NaN or infinity in the inverse bind",
        _BIND_AGAIN,
    ),
    (
        joint_rules.BIND_HUGE,
        "NUMERIC_BUDGET",
        _BINDS,
        f"with an inverse bind entry beyond {MAX_MAGNITUDE:g}",
        SHRINK_HINT,
    ),
    (
        joint_rules.BIND_PROJECTIVE,
        "ACCESSOR_INVALID_IBM",
        _BINDS,
        "whose inverse bind does not end in the row 0 0 0 1",
        _BIND_AGAIN,
    ),
    (
        joint_rules.BIND_SINGULAR,
        "IBM_SINGULAR",
        _BINDS,
        "whose inverse bind has no volume",
        "Give the bone a non-zero scale in the bind pose, and bind the mesh again.",
    ),
)


def check_skins(draft: Draft) -> list[Finding]:
    if not len(draft.model.skins):
        return []
    nodes, skins = draft.model.nodes, draft.model.skins
    marks, all_marks = joint_rules.mark_joints(
        joint_nodes=skins.joints,
        inverse_binds=skins.inverse_binds,
        last_rows=draft.bind_rows,
        skin_offsets=skins.offsets,
        skeletons=np.array([-1 if skin.skeleton is None else skin.skeleton for skin in skins.records], np.int32),
        parents=nodes.parents,
        scene_roots=nodes.roots,
        unit_root=-1 if draft.unit_root is None else draft.unit_root,
        max_magnitude=MAX_MAGNITUDE,
        affine_slack=AFFINE_SLACK,
        singular_ratio=SINGULAR_RATIO,
    )
    if all_marks < 0:
        raise MemoryError
    findings = list(_check_limits(draft))
    for mark, code, key, fault, hint in _JOINT_FAULTS:
        if all_marks & mark:
            bad = marks & mark != 0
            if mark == joint_rules.BIND_PROJECTIVE:
                transposed = _in_transposed_skin(draft, marks & joint_rules.BIND_NOT_FINITE != 0)
                findings += joint_findings(draft, bad & transposed, code, key, fault, _TRANSPOSED)
                bad &= ~transposed
            findings += joint_findings(draft, bad, code, key, fault, hint)
    return findings


def joint_findings(draft: Draft, bad: Bools, code: str, key: str, fault: str, hint: str) -> Iterator[Finding]:
    """One error for each skin with marked joints. `fault` follows "joints"; `key` is the skin's property."""
    if not np.count_nonzero(bad):
        return
    skins = draft.model.skins
    for number in np.flatnonzero(np.logical_or.reduceat(bad, skins.offsets[:-1])).tolist():
        skin, span = skins.records[number], skins.span(number)
        nodes = skins.joints[span][bad[span]].tolist()
        message = (
            f"{label('skin', skin.source_index, skin.name)} has {len(nodes)} joint{'s' * (len(nodes) > 1)} "
            f"{fault}: {'' if len(nodes) == 1 else 'the first is '}{draft.node_label(nodes[0])}"
        )
        name = draft.model.nodes.names[nodes[0]] or skin.name or ""
        yield error(code, f"/skins/{skin.source_index}/{key}", message, hint, count=len(nodes), name=name)


def joint_tops(draft: Draft) -> Ints:
    """The topmost ancestor of each joint, not counting the node that holds the unit scale."""
    parents = draft.model.nodes.parents
    if draft.unit_root is not None:
        parents = np.where(parents == draft.unit_root, -1, parents)
    return Tree(parents).roots()[draft.model.skins.joints]


def is_affine(last_rows: Floats) -> Bools:
    return ~any_in_row(~(np.abs(last_rows.astype(np.float64) - (0, 0, 0, 1)) <= AFFINE_SLACK))


def _check_limits(draft: Draft) -> Iterator[Finding]:
    profile, skins = draft.model.profile, draft.model.skins
    hint = "Export deforming bones only, or split the mesh between armatures."
    for skin in skins.records:
        if skin.joint_count > profile.skin_joints:
            subject = label("skin", skin.source_index, skin.name)
            message = f"{subject} has {skin.joint_count} joints; the {profile.name} limit is {profile.skin_joints}"
            yield error("SKIN_JOINT_LIMIT", f"/skins/{skin.source_index}/joints", message, hint, name=skin.name or "")
    hint = "Join meshes that share an armature, or split the model over several files."
    if len(skins) > profile.skins:
        message = f"the model draws {len(skins)} skins; the {profile.name} limit is {profile.skins}"
        yield error("MODEL_SKIN_LIMIT", "/skins", message, hint)
    if len(skins.joints) > profile.model_joints:
        message = f"the skins declare {len(skins.joints)} joints; the {profile.name} limit is {profile.model_joints}"
        yield error("MODEL_JOINT_LIMIT", "/skins", message, hint)


def _in_transposed_skin(draft: Draft, not_finite: Bools) -> Bools:
    """A skin looks transposed if the last column of each of its matrices would make a proper last row."""
    skins = draft.model.skins
    columns = np.concatenate([skins.inverse_binds[:, :, 3], draft.bind_rows[:, 3:]], axis=1)
    transposed: Bools = np.logical_and.reduceat(is_affine(columns) | not_finite, skins.offsets[:-1])
    return transposed.repeat(np.diff(skins.offsets))
