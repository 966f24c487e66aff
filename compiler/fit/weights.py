"""Repairs to each vertex's joints and weights."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...formats.arrays import Bools, Floats, Ints
from ...formats.findings import error
from ...formats.limits import INFLUENCES
from ...formats.model import Model
from ...formats.replacing import replace
from ...formats.text import counted
from ...native.fit.merged_lanes import merge_lanes
from ..draft import Culprits, Draft
from ..rules.weights import WeightFaults, find_weight_faults, joint_limits, weight_sums
from .drafts import full_binds, influences, primitives_of, with_influences
from .log import RepairLog
from .motion import Gauge

_OUTSIDE = "ACCESSOR_JOINTS_INDEX_OOB"
_DUPLICATE = "ACCESSOR_JOINTS_INDEX_DUPLICATE"
_EXTRA = "EXTRA_INFLUENCE_SET"
_MOVING = ("ACCESSOR_INVALID_FLOAT", "ACCESSOR_WEIGHTS_NEGATIVE", "ACCESSOR_WEIGHTS_NON_NORMALIZED")


def mend_weights(draft: Draft, clips: Sequence[Model], choice: int, log: RepairLog) -> Draft:
    """Leaves four valid lanes on every vertex, of its `choice` strongest. One without a fault keeps its lanes."""
    if not any(log.faults(code, "/meshes") for code in (_OUTSIDE, _DUPLICATE, _EXTRA, *_MOVING)):
        return draft
    model, (given_joints, given_weights) = draft.model, influences(draft.model)
    faults = find_weight_faults(draft, given_joints, given_weights)
    rows = np.flatnonzero(np.logical_or.reduce([*faults, given_weights[:, INFLUENCES:].any(axis=1)]))
    old_joints = given_joints[rows].astype(np.intp)
    old_weights = np.where(faults.non_finite[rows, None], 0, given_weights[rows]).astype(np.float64)
    outside = old_joints >= joint_limits(draft)[primitives_of(model, rows), None]
    lost = (outside & (old_weights != 0)).any(axis=1)
    old_joints[outside], old_weights[lost] = 0, np.eye(1, old_weights.shape[1])  # So that the other repairs can go on.

    joints, weights = merge_lanes(old_joints, old_weights)
    sums = weight_sums(weights)
    weights /= np.where(sums > 0, sums, 1)[:, None]
    new_joints, new_weights = given_joints[:, :INFLUENCES].copy(), given_weights[:, :INFLUENCES].copy()
    new_joints[rows], new_weights[rows] = joints[:, :INFLUENCES], weights[:, :INFLUENCES]
    if weights.shape[1] > INFLUENCES:
        crowded = weights[:, INFLUENCES] > 0
        kept = _keep_four(draft, clips, rows[crowded], joints[crowded], weights[crowded], choice, log)
        new_joints[rows[crowded]], new_weights[rows[crowded]] = kept
    orphans, rooted = _marked(draft, rows[sums == 0]), {}
    if orphans.any():
        from .orphans import adopt_orphans

        rooted = adopt_orphans(model, new_joints, new_weights, orphans)
        joints[sums == 0, :INFLUENCES], weights[sums == 0, :INFLUENCES] = new_joints[orphans], new_weights[orphans]

    unmendable = _marked(draft, rows[lost])
    _report_lanes(draft, faults, unmendable, log)
    faults = WeightFaults(*(bad & ~unmendable for bad in faults))
    if (moved := (faults.non_finite | faults.negative | faults.unnormalized)[rows]).any():
        places, change = np.hstack([joints, old_joints])[moved], np.hstack([weights, -old_weights])[moved]
        _report_moves(draft, clips, faults, rows[moved], places, change, orphans, rooted, log)
    return replace(with_influences(draft, new_joints, new_weights), influence_sets=np.minimum(draft.influence_sets, 1))


def _keep_four(
    draft: Draft, clips: Sequence[Model], vertices: Ints, joints: Ints, weights: Floats, choice: int, log: RepairLog
) -> tuple[Ints, Floats]:
    """Reduce the vertices that follow more than four joints, and report every primitive that loses a set."""
    quiet = {fault.pointer: fault for fault in log.faults(_EXTRA)}
    if len(vertices):
        from .four_lanes import reduce_to_four

        width = int(np.count_nonzero(weights.any(axis=0)))
        joints, weights = joints[:, :width], weights[:, :width]
        gauge = Gauge(
            draft, clips, vertices, np.where(weights > 0, joints, joints[:, :1]), full_binds(draft), thorough=True
        )
        weights, moves = reduce_to_four(gauge, weights, choice, draft.model.provenance.unit_scale)
        joints, weights = merge_lanes(joints, weights)
        kept = "four are kept" if choice > INFLUENCES else "to meet the joint limits, the largest four are kept"
        for found, own in _by_primitive(draft, _marked(draft, vertices), vertices):
            pointer, (metres, move) = f"{found.pointer}/attributes/JOINTS_1", gauge.furthest(moves, own)
            message = f"{found.sentence('more than four joints')}; {kept} and reweighted; {move}"
            log.note(_EXTRA, pointer, message, found.amount, found.mesh_name, metres)
            quiet.pop(pointer, None)
    for fault in quiet.values():
        log.mended(fault, "its weights fit one set, and nothing moves")
    return joints[:, :INFLUENCES], weights[:, :INFLUENCES]


def _report_lanes(draft: Draft, faults: WeightFaults, unmendable: Bools, log: RepairLog) -> None:
    for found in draft.culprits(unmendable):
        message = found.sentence("weight on a joint past the end of the skin, which no repair can guess")
        pointer, hint = f"{found.pointer}/attributes/JOINTS_0", "Bind the mesh again."
        log.add(error(_OUTSIDE, pointer, message, hint, count=found.amount, name=found.mesh_name))
    table = draft.model.geometry.primitives
    refused = np.logical_or.reduceat(unmendable, table.vertex_offsets[:-1]).repeat(table.vertex_counts)
    for code, bad, fault, change in (
        (_OUTSIDE, faults.outside & ~refused, "a weightless joint past the end of the skin", "that lane is cleared"),
        (_DUPLICATE, faults.duplicate, "one joint twice", "its weights are added up"),
    ):
        for found in draft.culprits(bad):
            message = f"{found.sentence(fault)}; {change}, and nothing moves"
            log.note(code, f"{found.pointer}/attributes/JOINTS_0", message, found.amount, found.mesh_name)


def _report_moves(
    draft: Draft,
    clips: Sequence[Model],
    faults: WeightFaults,
    vertices: Ints,
    places: Ints,
    change: Floats,
    orphans: Bools,
    rooted: dict[int, int],
    log: RepairLog,
) -> None:
    """Moves are counted from where glTF's formula puts a vertex, which for one without weight is the origin."""
    strongest = places[:, :1]
    gauge = Gauge(draft, clips, vertices, np.where(change != 0, places, strongest), full_binds(draft))
    (moves,) = gauge.measure(change[None])
    for code, bad, fault, mending in (
        (_MOVING[0], faults.non_finite, "NaN or infinite weights", ""),
        (_MOVING[1], faults.negative, "a negative weight", "it is set to 0 and the others are normalised"),
        (_MOVING[2], faults.unnormalized, "weights that do not sum to 1", "they are normalised"),
    ):
        for found, own in _by_primitive(draft, bad, vertices):
            adopted = int(orphans[vertices[own]].sum())
            changes = [mending] if adopted < found.amount else []
            if adopted:
                donor = "the influences of the nearest weighted vertex"
                if found.primitive in rooted:
                    donor = f"the root, {draft.node_label(rooted[found.primitive], 'joint')}"
                subject = counted(adopted, "without usable weight leaves", "without usable weight leave")
                changes.append(f"{subject} the origin for {donor}")
            metres, move = gauge.furthest(moves, own)
            message = "; ".join([found.sentence(fault), *changes, move])
            log.note(code, f"{found.pointer}/attributes/WEIGHTS_0", message, found.amount, found.mesh_name, metres)


def _marked(draft: Draft, vertices: Ints) -> Bools:
    marks = np.zeros(len(draft.source_vertices), np.bool_)
    marks[vertices] = True
    return marks


def _by_primitive(draft: Draft, bad: Bools, vertices: Ints) -> Iterator[tuple[Culprits, Ints]]:
    """Each primitive's marked vertices, and their places in the rising list `vertices`."""
    for found in draft.culprits(bad):
        span = draft.model.geometry.primitives.vertices(found.primitive)
        yield found, vertices.searchsorted(np.flatnonzero(bad[span]) + span.start)
