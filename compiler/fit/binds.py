"""Repairs to a skin's inverse binds and to its list of joints."""

from collections.abc import Sequence

import numpy as np

from ...formats.arrays import Floats, Ints, run_indices
from ...formats.model import Model
from ...formats.replacing import replace
from ...native.fit.merged_lanes import merge_lanes
from ...runtime.transforms import is_singular
from ..draft import Draft
from ..rules.poses import weighted_joints
from ..rules.skins import is_affine, joint_findings
from ..rules.weights import find_weight_faults, joint_limits
from .drafts import full_binds, influences, primitives_of, with_influences
from .log import RepairLog
from .motion import Gauge, Moves
from .rebind import rebind

_AGREEMENT = 1e-6  # Of a column's largest entry: two inverse binds this near differ by float32 rounding alone.
_KEY = "inverseBindMatrices"


def transpose_binds(draft: Draft, clips: Sequence[Model], log: RepairLog) -> Draft:
    """Transpose the inverse binds of each skin in which that makes all of them affine."""
    if not (faults := {fault.pointer: fault for fault in log.faults("ACCESSOR_INVALID_IBM")}):
        return draft
    skins, before = draft.model.skins, full_binds(draft)
    after, mended = before.copy(), {}
    # Those that are to become the identity say nothing about the order of the others.
    telling = np.isfinite(before).all(axis=(1, 2)) & (weighted_joints(draft.model) | ~is_singular(before))
    for number, skin in enumerate(skins.records):
        own, fault = before[skins.span(number)], faults.get(f"/skins/{skin.source_index}/{_KEY}")
        sound = own[telling[skins.span(number)]]
        if fault and is_affine(sound[:, :, 3]).all() and not is_affine(sound[:, 3]).all():
            after[skins.span(number)], mended[number] = own.transpose(0, 2, 1), fault
    if not mended:
        return draft
    gauge, moves, vertices = _moves_between(draft, clips, list(mended), before, after)
    draws, table = draft.model.draws, draft.model.geometry.primitives
    for number, fault in mended.items():
        drawn = np.unique(draws.primitives[draws.skins == number])
        rows = run_indices(vertices.searchsorted(table.vertex_offsets[drawn]), table.vertex_counts[drawn])
        metres, move = gauge.furthest(moves, rows)
        log.mended(fault, f"the skin's inverse binds are transposed; {move}", metres)
    return _with_binds(draft, after)


def reset_idle_binds(draft: Draft, log: RepairLog) -> Draft:
    """An inverse bind that is not finite or is singular becomes the identity, if no vertex follows its joint."""
    if not (log.faults("ACCESSOR_INVALID_FLOAT", "/skins") or log.faults("IBM_SINGULAR")):
        return draft
    binds, idle = full_binds(draft), ~weighted_joints(draft.model)
    broken = idle & ~np.isfinite(binds).all(axis=(1, 2))
    flat = idle & ~broken & is_singular(binds)
    for code, bad, fault in (
        ("ACCESSOR_INVALID_FLOAT", broken, "without weight and with NaN or infinity in the inverse bind"),
        ("IBM_SINGULAR", flat, "without weight whose inverse bind has no volume"),
    ):
        for found in joint_findings(draft, bad, code, _KEY, fault, ""):
            message = f"{found.message}; the identity takes its place, and nothing moves"
            log.note(code, found.pointer, message, found.count, found.name)
    binds[broken | flat] = np.eye(4)
    return _with_binds(draft, binds)


def merge_repeated_joints(draft: Draft, log: RepairLog) -> Draft:
    """A joint that a skin lists again, with the same inverse bind, gives its weights to its first listing."""
    if not log.faults("DUPLICATE_ELEMENTS"):
        return draft
    skins, binds = draft.model.skins, full_binds(draft)
    owners = np.arange(len(skins)).repeat(np.diff(skins.offsets))
    _, firsts, groups = np.unique(
        owners * len(draft.model.nodes) + skins.joints, return_index=True, return_inverse=True
    )
    rows, twins = np.arange(len(owners)), firsts[groups]
    alike = np.abs(binds - binds[twins]) <= _AGREEMENT * np.abs(binds).max(axis=1, keepdims=True)
    merged = (twins != rows) & alike.all(axis=(1, 2))
    if not merged.any():
        return draft
    for found in joint_findings(draft, merged, "DUPLICATE_ELEMENTS", "joints", "listed more than once", ""):
        message = f"{found.message}; the listings have one inverse bind and are merged, and nothing moves"
        log.note(found.code, found.pointer, message, found.count, found.name)
    before = np.cumsum(~merged) - ~merged
    places = (before - before[skins.offsets[owners]])[np.where(merged, twins, rows)]
    kept = [rows[skins.span(skin)][~merged[skins.span(skin)]] for skin in range(len(skins))]
    return _with_merged_lanes(rebind(draft, skins.records, kept, np.arange(len(skins)), places), log)


def _with_merged_lanes(draft: Draft, log: RepairLog) -> Draft:
    """A vertex that followed both listings of a joint now names it twice."""
    if log.faults("ACCESSOR_JOINTS_INDEX_DUPLICATE"):
        return draft  # The repair of the weights will add them up.
    joints, weights = (lanes.copy() for lanes in influences(draft.model))
    faults = find_weight_faults(draft, joints, weights)
    rows = faults.duplicate & ~(faults.non_finite | faults.negative | faults.outside)
    joints[rows], weights[rows] = merge_lanes(joints[rows], weights[rows])
    return with_influences(draft, joints, weights)


def _moves_between(
    draft: Draft, clips: Sequence[Model], skins: list[int], before: Floats, after: Floats
) -> tuple[Gauge, Moves, Ints]:
    """Measure the vertices of some skins under two versions of the inverse binds. Also returns those vertices."""
    model, table = draft.model, draft.model.geometry.primitives
    drawn = np.unique(model.draws.primitives[np.isin(model.draws.skins, skins)])
    vertices = run_indices(table.vertex_offsets[drawn], table.vertex_counts[drawn])
    joints, weights = (lanes[vertices] for lanes in influences(model))
    usable = (joints < joint_limits(draft)[primitives_of(model, vertices), None]) & np.isfinite(weights)
    joints, weights = (joints * usable).astype(np.intp), np.where(usable, weights, 0).astype(np.float64)
    gauge = Gauge(draft, clips, vertices, np.hstack([joints, joints + len(after)]), np.concatenate([after, before]))
    return gauge, gauge.measure(np.hstack([weights, -weights])[None])[0], vertices


def _with_binds(draft: Draft, binds: Floats) -> Draft:
    skins = replace(draft.model.skins, inverse_binds=binds[:, :3].copy())
    return replace(draft.with_model(skins=skins), bind_rows=binds[:, 3].copy())
