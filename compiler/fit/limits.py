"""Brings a model inside its profile's limits on joints and skins, with the mildest plan that is enough."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...formats.findings import info
from ...formats.limits import WIDE
from ...formats.model import Model
from ...formats.replacing import replace
from ...formats.text import counted
from ..draft import Draft
from ..passes.vertex_order import is_blended
from ..rules.poses import weighted_joints
from .log import RepairLog
from .merging import drop_unweighted, equal_skins, matrix_ids, merge_skins, overlapping_skins
from .partition import Partition
from .split import split_skins

NOT_MET = "LIMITS_NOT_MET"
_MODEL_CODES = ("MODEL_SKIN_LIMIT", "MODEL_JOINT_LIMIT")


class _Plan(NamedTuple):
    draft: Draft  # Pruned and merged, but not yet split.
    heirs: dict[int, int]  # By source index: the skin into which each merged one went.


def meet_limits(draft: Draft, log: RepairLog) -> Draft:
    """If no plan is enough, the model is left as it is, so that its errors give the source's own numbers."""
    if not any(log.faults(code) for code in ("SKIN_JOINT_LIMIT", *_MODEL_CODES)):
        return draft
    for plan in _plans(draft):
        for frugal in (False, True) if _inside_model_limits(plan.draft.model) else ():
            if (result := split_skins(plan.draft, frugal=frugal)) is None:
                break
            if _inside_model_limits(result[0].model):
                _report(draft, plan, *result, log)
                return result[0]
    profile = draft.model.profile
    message = (
        f"vertices follow {_needed_matrices(draft):,} distinct joint matrices, and no dropping, merging or splitting "
        f"was found that holds them in {profile.skins} skins of {profile.skin_joints} joints, "
        f"{profile.model_joints} in all"
    )
    log.add(info(NOT_MET, "/skins", message, "Weight the mesh to fewer bones, or split the model."))
    return draft


def _needed_matrices(draft: Draft) -> int:
    return len(set(matrix_ids(draft)[weighted_joints(draft.model)].tolist()))


def _inside_model_limits(model: Model) -> bool:
    return len(model.skins) <= model.profile.skins and len(model.skins.joints) <= model.profile.model_joints


def _plans(draft: Draft) -> Iterator[_Plan]:
    model = draft.model
    yield _Plan(drop_unweighted(draft, np.diff(model.skins.offsets) > model.profile.skin_joints), {})
    if _needed_matrices(draft) > model.profile.model_joints:
        return
    heirs: dict[int, int] = {}
    # Skins may be equal only before their idle joints are dropped, or only after.
    for find_groups in (equal_skins, equal_skins, overlapping_skins):
        groups, sources = find_groups(draft), [skin.source_index for skin in draft.model.skins.records]
        merged = {sources[skin]: sources[group[0]] for group in groups for skin in group[1:]}
        heirs = {skin: merged.get(heir, heir) for skin, heir in heirs.items()} | merged
        pruned = drop_unweighted(merge_skins(draft, groups), np.ones(len(groups), np.bool_))
        if pruned is not draft:
            yield _Plan(draft := pruned, heirs)


def _report(source: Draft, plan: _Plan, fitted: Draft, partitions: dict[int, Partition], log: RepairLog) -> None:
    skins, planned = source.model.skins, plan.draft.model.skins
    kept = {
        skin.source_index: set(planned.joints[planned.span(at)].tolist()) for at, skin in enumerate(planned.records)
    }
    faults, dropped = {fault.pointer: fault for fault in log.faults("SKIN_JOINT_LIMIT")}, 0
    for number, skin in enumerate(skins.records):
        heir = plan.heirs.get(skin.source_index, skin.source_index)
        idle = [node for node in skins.joints[skins.span(number)].tolist() if node not in kept[heir]]
        dropped += len(idle)
        if fault := faults.get(f"/skins/{skin.source_index}/joints"):
            changes = [f"it is merged into skin {heir}"] if heir != skin.source_index else []
            if idle:
                subject = counted(len(idle), "joint without weight leaves", "joints without weight leave")
                changes.append(f"{subject} the skin but not the hierarchy (the first is {source.node_label(idle[0])})")
            changes += [_split_words(partitions[heir])] if heir in partitions else []
            if heir in partitions and _splits_blended(fitted.model, heir):
                changes.append("blended triangles keep their order only within each palette")
            skin_count = len(partitions[heir].palettes) if heir in partitions else 1
            seen = _importers_view(len(kept[heir]), len(idle), skin_count)
            message = "; ".join([fault.message, *changes, seen, *_wide_advice(source.model)])
            log.note(fault.code, fault.pointer, message, skin.joint_count, fault.name)

    changes = [counted(dropped, "joint without weight is dropped", "joints without weight are dropped")] * (dropped > 0)
    if plan.heirs:
        first, subject = min(plan.heirs), counted(len(plan.heirs), "skin is", "skins are")
        changes.append(f"{subject} merged into another (the first is skin {first}, into skin {plan.heirs[first]})")
    if partitions:
        changes.append(f"{counted(len(partitions), 'skin is', 'skins are')} split")
    after = fitted.model.skins
    changes.append(f"that leaves {counted(len(after), 'skin')} with {len(after.joints)} joints")
    bones = set(after.joints.tolist())
    boneless = len(set(skins.joints.tolist()) - bones)
    changes += [_importers_view(len(bones), boneless, len(after)), *_wide_advice(source.model)]
    broken = [fault for code in _MODEL_CODES for fault in log.faults(code)]
    for fault in broken:
        count = len(skins) if fault.code == "MODEL_SKIN_LIMIT" else len(skins.joints)
        log.note(fault.code, fault.pointer, "; ".join([fault.message, *changes]), count, "")
    if not broken and (plan.heirs or _changed_small_skin(source, kept)):
        message = "; ".join(["splitting alone would take the model past its limits", *changes])
        log.note("MODEL_JOINT_LIMIT", "/skins", message, len(skins.joints), "")


def _importers_view(bones: int, boneless: int, skins: int) -> str:
    """An importer makes bones of a skin's joints alone, and of the nodes that lie between two of them."""
    seen = f"{counted(bones, 'joint')} in {counted(skins, 'skin')}"
    if boneless:
        seen += f", and may make plain nodes (Blender's empties) of the other {boneless}"
    return f"no vertex moves, but an importer of the GLB or the export will see {seen}"


def _wide_advice(model: Model) -> list[str]:
    longest = max(skin.joint_count for skin in model.skins.records)
    fits = longest <= WIDE.skin_joints and _inside_model_limits(replace(model, profile=WIDE))
    return ["--profile wide keeps the skins as they are"] if fits else []


def _splits_blended(model: Model, source_skin: int) -> bool:
    table, materials = model.geometry.primitives, model.surfaces.materials
    if not any(is_blended(materials, material) for material in range(len(materials))):
        return False
    own = np.array([*(skin.source_index == source_skin for skin in model.skins.records), False])[model.draws.skins]
    further = np.flatnonzero((np.diff(table.meshes) == 0) & (np.diff(table.source_indices) == 0)) + 1
    cut = table.materials[further[np.isin(further, model.draws.primitives[own])]]
    return any(is_blended(materials, material) for material in cut.tolist())


def _changed_small_skin(source: Draft, kept: dict[int, set[int]]) -> bool:
    limit, records = source.model.profile.skin_joints, source.model.skins.records
    return any(len(kept[skin.source_index]) < skin.joint_count <= limit for skin in records)


def _split_words(partition: Partition) -> str:
    *sizes, last = partition.palettes.sum(axis=1).tolist()
    joints = int(partition.palettes.sum() - partition.palettes.any(axis=0).sum())
    return (
        f"its triangles are split over {len(sizes) + 1} palettes of {', '.join(map(str, sizes))} and {last} joints, "
        f"which repeats {counted(joints, 'joint')} and {counted(partition.repeated_vertices, 'vertex', 'vertices')}"
    )
