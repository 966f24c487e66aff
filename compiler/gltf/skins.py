"""The skins that are drawn. Their rules are checked later, where a repair can follow."""

import numpy as np

from ...formats.arrays import Floats
from ...formats.findings import Finding, warning
from ...formats.limits import MAX_NODES
from ...formats.model import Draws, Skins
from ...formats.records import Skin
from ...formats.replacing import replace
from ..errors import EXPORT_AGAIN, OverLimit, Refusal, breach, check_reference, label, noting
from .accessors import FLOAT, Accessors
from .document import carried
from .schema import Document
from .unused import report_unused

_IDENTITY = np.eye(4, dtype=np.float32)[None]


def read_skins(
    document: Document, draws: Draws, accessors: Accessors, findings: list[Finding]
) -> tuple[Skins, Draws, Floats]:
    """Return the skins, the draws with their skins renumbered, and the last row of each inverse bind."""
    used = sorted(set(draws.skins.tolist()) - {-1})
    report_unused("skins", [skin.name for skin in document.skins], used, findings)
    if (total := sum(len(document.skins[index].joints) for index in used)) > MAX_NODES:
        raise OverLimit("/skins", "joints are declared", total, MAX_NODES)
    numbers = [-1] * (len(document.skins) + 1)
    records: list[Skin] = []
    joints: list[int] = []
    matrices: list[Floats] = [np.zeros((0, 4, 4), np.float32)]
    for index in used:
        skin, pointer = document.skins[index], f"/skins/{index}"
        with noting(findings):
            if not skin.joints:
                message = f"{label('skin', index, skin.name)} has no joint"
                raise Refusal("SKIN_JOINT_LIMIT", f"{pointer}/joints", message, name=skin.name or "")
            check_reference(max(skin.joints), len(document.nodes), f"{pointer}/joints", "node")
            if skin.skeleton is not None and skin.skeleton >= len(document.nodes):
                message, change = f"there is no node {skin.skeleton}", "`skeleton` is dropped"
                findings.append(breach("UNRESOLVED_REFERENCE", f"{pointer}/skeleton", message, change))
                skin.skeleton = None
            numbers[index] = len(records)
            records.append(
                Skin(index, len(skin.joints), skin.skeleton, skin.name, carried(skin.extras, f"{pointer}/extras"))
            )
            joints += skin.joints
            # The identity also stands in for faulty matrices, so that the skin's other rules are still checked.
            matrices.append(_IDENTITY.repeat(len(skin.joints), axis=0))
            if skin.inverse_bind_matrices >= 0:
                matrices[-1] = _inverse_binds(document, index, accessors, findings)
    binds = np.concatenate(matrices)
    skins = Skins(records, np.array(joints, np.int32), binds[:, :3].copy(), np.zeros((len(joints), 2, 3), np.float32))
    draws = replace(draws, skins=np.array([numbers[skin] for skin in draws.skins.tolist()], np.int32))
    return skins, draws, binds[:, 3].copy()


def read_undrawn_skins(document: Document, accessors: Accessors) -> Skins:
    """Every skin that can be read. Its faults are no findings, since it does not reach the artifact."""
    every = np.arange(len(document.skins), dtype=np.int32)
    return read_skins(document, Draws(every, every, every), accessors, [])[0]


def _inverse_binds(document: Document, index: int, accessors: Accessors, findings: list[Finding]) -> Floats:
    skin, pointer = document.skins[index], f"/skins/{index}/inverseBindMatrices"
    accessor, subject, name = skin.inverse_bind_matrices, label("skin", index, skin.name), skin.name or ""
    accessors.check(accessor, pointer)
    if not accessors.has_format(accessor, ("MAT4",), (FLOAT,)):
        message = f"the inverse binds of {subject} are {accessors.describe(accessor)}, not MAT4 of float"
        raise Refusal("SKIN_IBM_INVALID_FORMAT", pointer, message, name=name)
    if (count := accessors.counts.item(accessor)) < len(skin.joints):
        message = f"{subject} has {len(skin.joints)} joints and only {count} inverse binds"
        raise Refusal("INVALID_IBM_ACCESSOR_COUNT", pointer, message, name=name)
    if accessors.strided[accessor]:
        message = f"the view of the inverse binds of {subject} has a stride, which only vertex data may have"
        findings.append(warning("SKIN_IBM_ACCESSOR_WITH_BYTESTRIDE", pointer, message, EXPORT_AGAIN, name=name))
    return accessors.rows(accessor)[: len(skin.joints)].reshape(-1, 4, 4).transpose(0, 2, 1)
