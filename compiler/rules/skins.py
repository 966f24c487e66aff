"""The skin rules that concern joints, inverse binds and limits."""

from collections.abc import Iterator

import numpy as np

from ...formats.arrays import Bools, Floats, Ints, any_in_row
from ...formats.findings import Finding, error
from ...formats.limits import AFFINE_SLACK, MAX_MAGNITUDE
from ...native.runtime.tree import Tree
from ...runtime.rest import in_scene
from ...runtime.transforms import is_singular
from ..draft import Draft
from ..errors import label
from .vertices import SHRINK_HINT

_BIND_AGAIN = "Bind the mesh to its armature again, and export."


def check_skins(draft: Draft) -> list[Finding]:
    if not len(draft.model.skins):
        return []
    return [*_check_limits(draft), *_check_joints(draft), *_check_inverse_binds(draft)]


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


def _check_joints(draft: Draft) -> Iterator[Finding]:
    nodes, skins = draft.model.nodes, draft.model.skins
    owners = np.arange(len(skins)).repeat([skin.joint_count for skin in skins.records])
    keys = owners * len(nodes) + skins.joints
    order = keys.argsort(kind="stable")
    repeated = np.zeros(len(keys), np.bool_)
    repeated[order[1:]] = keys[order[1:]] == keys[order[:-1]]
    yield from joint_findings(draft, repeated, "DUPLICATE_ELEMENTS", "joints", "listed more than once", _BIND_AGAIN)
    outside, hint = ~in_scene(nodes)[skins.joints], "Export the armature together with its mesh."
    yield from joint_findings(draft, outside, "NODE_SKIN_NO_SCENE", "joints", "outside the selected scene", hint)
    tops = joint_tops(draft)
    apart, hint = tops != tops[skins.offsets[owners]], "Parent all bones to one root bone."
    yield from joint_findings(
        draft, apart, "SKIN_NO_COMMON_ROOT", "joints", "with no ancestor in common with its first", hint
    )
    below: dict[int, Bools] = {}
    stray = np.zeros(len(keys), np.bool_)
    for number, skin in enumerate(skins.records):
        if skin.skeleton is not None:
            if skin.skeleton not in below:
                below = {skin.skeleton: Tree(nodes.parents).at_or_below(skin.skeleton)}
            stray[skins.span(number)] = ~below[skin.skeleton][skins.joints[skins.span(number)]]
    hint = "Remove the skin's `skeleton` property, or export again with a current exporter."
    yield from joint_findings(draft, stray, "SKIN_SKELETON_INVALID", "skeleton", "not below its `skeleton` node", hint)


def _check_inverse_binds(draft: Draft) -> Iterator[Finding]:
    binds, rows, skins = draft.model.skins.inverse_binds, draft.bind_rows, draft.model.skins
    key = "inverseBindMatrices"
    largest = np.maximum(np.abs(binds).reshape(-1, 12).max(axis=1), np.abs(rows).max(axis=1))
    finite = np.isfinite(largest)
    yield from joint_findings(
        draft, ~finite, "ACCESSOR_INVALID_FLOAT", key, "with NaN or infinity in the inverse bind", _BIND_AGAIN
    )
    huge, fault = finite & (largest > MAX_MAGNITUDE), f"with an inverse bind entry beyond {MAX_MAGNITUDE:g}"
    yield from joint_findings(draft, huge, "NUMERIC_BUDGET", key, fault, SHRINK_HINT)
    if (projective := finite & ~is_affine(rows)).any():
        # A skin looks transposed if the last column of each of its matrices would make a proper last row.
        columns = np.concatenate([binds[:, :, 3], rows[:, 3:]], axis=1)
        transposed = np.logical_and.reduceat(is_affine(columns) | ~finite, skins.offsets[:-1]).repeat(
            np.diff(skins.offsets)
        )
        fault = "whose inverse bind does not end in the row 0 0 0 1"
        hint = "The matrices are transposed: they were written row by row, and glTF stores columns."
        yield from joint_findings(draft, projective & transposed, "ACCESSOR_INVALID_IBM", key, fault, hint)
        yield from joint_findings(draft, projective & ~transposed, "ACCESSOR_INVALID_IBM", key, fault, _BIND_AGAIN)
    hint = "Give the bone a non-zero scale in the bind pose, and bind the mesh again."
    yield from joint_findings(
        draft, finite & is_singular(binds), "IBM_SINGULAR", key, "whose inverse bind has no volume", hint
    )
